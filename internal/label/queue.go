package label

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// DefaultSample is how many graded outputs are drawn from a run, for calibration.
const DefaultSample = 50

// sampledSystems is how many systems' latest runs are sampled: a baseline and a candidate.
const sampledSystems = 2

// QueueOptions say which outputs are to be labelled.
type QueueOptions struct {
	Drawer set.Drawer // a protected drawer, which the caller has decrypted and logged; else dev
	Runs   []string   // names of runs; none means every run's pending trials, and samples of the latest
	Share  *float64   // of each capability's labelled families, for a second person; nil is DefaultShare
	Sample *int       // nil is DefaultSample
}

// Queue is the outputs on this machine that people could label. It follows its book's
// labels; after a new run or a change to the set, make another.
type Queue struct {
	Elsewhere int // pending trials whose outputs are on another machine

	*Overlay
	options QueueOptions
	pending []trialRef // each output once
	sample  []trialRef // in the order drawn
	sources map[outputKey]trialRef
	kept    map[outputKey]string
}

// Queue reads the runs' marks and digests, but no output.
func (b *Book) Queue(o QueueOptions) (*Queue, error) {
	o.Drawer = cmp.Or(o.Drawer, set.Dev)
	q := &Queue{Overlay: b.Over(result.NewStore(b.set)), options: o, sources: map[outputKey]trialRef{}}
	runs, err := q.runs()
	if err != nil {
		return nil, err
	}
	pending := map[outputKey]trialRef{}
	for _, r := range runs {
		if err := q.takeIn(r, pending); err != nil {
			return nil, err
		}
	}
	for key, waiting := range pending {
		if t, here := q.sources[key]; here {
			q.pending = append(q.pending, t)
		} else if len(q.panelOf(waiting).decided()) == 0 {
			q.Elsewhere++
		}
	}
	q.drawSample(runs)
	q.kept, err = readKept(b.set)
	return q, err
}

// runs returns the runs to label, newest first.
func (q *Queue) runs() ([]*result.Run, error) {
	if len(q.options.Runs) == 0 {
		runs, err := q.store.All()
		slices.Reverse(runs)
		return runs, err
	}
	var runs []*result.Run
	for _, name := range q.options.Runs {
		r, err := q.store.Find(name, q.options.Drawer)
		if err != nil {
			if r, elsewhere := q.store.Find(name, ""); elsewhere == nil {
				err = fault.Bad("%s is a run on %s", name, r.Drawer).WithHint("give --drawer %s", r.Drawer)
			}
			return nil, err
		}
		runs = append(runs, r)
	}
	return runs, nil
}

// open reports whether a row's case can be labelled as the run had it.
func (q *Queue) open(row *result.Row) bool {
	c := q.book.set.Case(row.ID)
	return q.book.covers(q.options.Drawer, c) && c.Digest == row.Digest && !c.Encrypted()
}

func (q *Queue) takeIn(r *result.Run, pending map[outputKey]trialRef) error {
	lookup, err := q.lookup(r)
	for t := range trialsOf(r) {
		key := outputKey{t.row.ID, t.output()}
		if key.output == "" || !q.open(t.row) {
			continue
		}
		if _, known := q.sources[key]; !known && lookup != nil {
			q.sources[key] = t
		}
		if t.trial().Waits() {
			pending[key] = t
		}
	}
	return err
}

// drawSample deals the runs' draws together, so that wherever a person stops, each
// run has a random sample, and the order says nothing about the system.
func (q *Queue) drawSample(runs []*result.Run) {
	var draws [][]trialRef
	systems := map[string]bool{}
	for _, r := range runs {
		unasked := !r.Whole() || r.Blockers() || r.Drawer != q.options.Drawer || systems[r.System.Name] || len(systems) == sampledSystems
		// With trials pending, the graded ones are mostly those that code failed.
		if q.lookups[r.Log] == nil || len(q.options.Runs) == 0 && unasked || r.Counts().Pending > 0 {
			continue
		}
		systems[r.System.Name] = true
		draws = append(draws, slices.DeleteFunc(drawFrom(r), func(t trialRef) bool { return !q.open(t.row) }))
	}
	for rank := range *cmp.Or(q.options.Sample, new(DefaultSample)) {
		var round []trialRef
		for _, draw := range draws {
			if rank < len(draw) {
				round = append(round, draw[rank])
			}
		}
		if len(round) == 0 {
			break
		}
		shuffle(round, func(t trialRef) set.Digest { return lot("round", t.row.ID, t.output()) })
		q.sample = append(q.sample, round...)
	}
}

// Work is what a person has done, and what is left for them in the order to do it.
type Work struct {
	Tickets                 []Ticket
	Done                    int // their labels that are not outdated
	Pending, Second, Sample int // the tickets, by reason
}

// Work lists the outputs that want a person's label: those that trials wait for,
// then a share of what one other person has labelled, then the random sample.
func (q *Queue) Work(who string) Work {
	var work Work
	listed := map[outputKey]bool{}
	offer := func(key outputKey, why Reason, count *int) {
		if !listed[key] {
			listed[key] = true
			work.Tickets = append(work.Tickets, Ticket{key.caseID, key.output, why})
			*count++
		}
	}
	unlabelled := func(trials []trialRef) (keys []outputKey) {
		for _, t := range trials {
			if p := q.panelOf(t); len(p.decided()) == 0 && !p.by(who) {
				keys = append(keys, outputKey{t.row.ID, t.output()})
			}
		}
		return keys
	}
	// Each person has an order of their own, so that two at once do not do the same work.
	pending := unlabelled(q.pending)
	shuffle(pending, func(key outputKey) set.Digest { return lot(person(who), key.caseID, key.output) })
	for _, key := range pending {
		offer(key, Pending, &work.Pending)
	}
	for _, key := range q.seconds(who) {
		offer(key, Second, &work.Second)
	}
	for _, key := range unlabelled(q.sample) {
		offer(key, Sampled, &work.Sample)
	}
	for _, l := range q.book.Labels {
		if SamePerson(l.Who, who) && !q.book.Outdated(l.Basis) && q.book.covers(q.options.Drawer, q.book.set.Case(l.Case)) {
			work.Done++
		}
	}
	return work
}

// seconds draws from the outputs that one person has decided, without regard to their verdict.
func (q *Queue) seconds(who string) []outputKey {
	var share quota
	var singles []outputKey
	for _, p := range q.book.panels() {
		c, deciders := q.book.set.Case(p[0].Case), len(p.decided())
		if deciders == 0 || !q.book.covers(q.options.Drawer, c) || c.Encrypted() || !q.book.disputable(p[0].Basis) {
			continue
		}
		share.count(c, deciders > 1)
		if key := (outputKey{c.ID, p.output()}); deciders == 1 && !p.by(who) && q.has(key) {
			singles = append(singles, key)
		}
	}
	share.fix(*cmp.Or(q.options.Share, new(DefaultShare)))
	shuffle(singles, func(key outputKey) set.Digest { return lot("second", key.caseID, key.output) })
	return slices.DeleteFunc(singles, func(key outputKey) bool { return !share.take(q.book.set.Case(key.caseID)) })
}

func (q *Queue) has(key outputKey) bool {
	_, inRun := q.sources[key]
	_, kept := q.kept[key]
	return inRun || kept
}

// Reply returns the part of a reply that a labeller sees, or nil if it is not on this
// machine. Cost, latency and reasoning are left out: they would tell systems apart.
func (q *Queue) Reply(caseID string, output set.Digest) (*system.Reply, error) {
	key := outputKey{caseID, output}
	if t, ok := q.sources[key]; ok {
		r, err := q.reply(t)
		if r == nil {
			return nil, err
		}
		return &system.Reply{
			Output: r.Output, EarlierOutputs: r.EarlierOutputs, Interim: r.Interim, HeldSecret: r.HeldSecret,
			ToolCalls: r.ToolCalls, Context: r.Context, State: r.State,
		}, nil
	}
	if text, ok := q.kept[key]; ok && q.book.covers(q.options.Drawer, q.book.set.Case(caseID)) {
		return &system.Reply{Output: text}, nil
	}
	return nil, nil
}
