package label

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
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
	Drawer set.Drawer // a protected drawer, which the caller has decrypted and logged; else dev and the inbox
	Runs   []string   // names of runs; none means every run's pending trials, and samples of the latest
	Share  *float64   // of each capability's families, for a second person; nil is DefaultShare
	Sample *int       // nil is DefaultSample

	Stored []*result.Run // all of the set's runs without labels, oldest first; nil has them read
}

// Queue is the work that people could do on one drawer: outputs on this machine to label, second opinions
// to give and disagreements to settle. After a new run or a change to the set, make another.
type Queue struct {
	*Overlay
	options  QueueOptions
	scope    access.Scope
	pending  []trialRef             // each output once
	sample   []trialRef             // in the order drawn
	notHere  []trialRef             // pending too, but their outputs are on another machine
	sources  map[outputKey]trialRef // the newest trial on this machine that gave each output
	imported importedOutputs
	logged   []*result.Run // the dev runs whose outputs are on this machine
}

// OpenQueue reads a set's labels, and its runs' verdicts and digests, but none of their outputs.
func OpenQueue(s *set.Set, o QueueOptions) (*Queue, error) {
	st, err := Open(s)
	if err != nil {
		return nil, err
	}
	o.Drawer = cmp.Or(o.Drawer, set.Dev)
	o.Share = cmp.Or(o.Share, new(DefaultShare))
	o.Sample = cmp.Or(o.Sample, new(DefaultSample))
	q := &Queue{Overlay: st.Over(result.NewStore(s)), options: o, scope: access.WorkOn(o.Drawer)}
	runs, err := q.chosenRuns()
	if err != nil {
		return nil, err
	}
	if err := q.findOutputs(runs); err != nil {
		return nil, err
	}
	q.drawSample(runs)
	return q, q.imported.refresh(s)
}

// Refresh takes in the labels, and the outputs that came with them, that others have stored since.
func (q *Queue) Refresh() error {
	if err := q.labels.Refresh(); err != nil {
		return err
	}
	return q.imported.refresh(q.labels.set)
}

// chosenRuns returns the runs that the options name, or else all, newest first.
func (q *Queue) chosenRuns() (runs []*result.Run, err error) {
	if len(q.options.Runs) == 0 {
		if runs = slices.Clone(q.options.Stored); runs == nil {
			runs, err = q.runs.All()
		}
		slices.Reverse(runs)
		return runs, err
	}
	for _, name := range q.options.Runs {
		r, err := q.runs.Find(name, q.options.Drawer)
		if err != nil {
			if other, otherErr := q.runs.Find(name, ""); otherErr == nil {
				err = fault.Bad("%s is a run on %s", name, other.Drawer).WithHint("give --drawer %s", other.Drawer)
			}
			return nil, err
		}
		runs = append(runs, r)
	}
	return runs, nil
}

// covers reports whether a case, which may be nil, belongs to the queue's work.
func (q *Queue) covers(c *set.Case) bool {
	return q.scope.Shows(q.labels.set, c) && c.Status != set.Retired
}

// current reports whether a label or opinion is of one of the queue's cases, as that is today.
func (q *Queue) current(version CaseVersion) bool {
	return !q.labels.Outdated(version) && q.covers(q.labels.set.Case(version.Case))
}

// canLabel reports whether a row's case is one of the queue's, and is still as the run had it.
func (q *Queue) canLabel(row *result.Row) bool {
	c := q.labels.set.Case(row.ID)
	return q.covers(c) && c.Digest == row.Digest
}

// rewrittenRow returns a trial's row with its case as that is today, if the output waited for people and only
// the conditions have changed, which people must still decide. Otherwise it returns nil. That is for dev alone:
// on a protected drawer such labels would count only after a regrade, which costs a look.
func (q *Queue) rewrittenRow(t trialRef) *result.Row {
	s := q.labels.set
	c := s.Case(t.row.ID)
	sameRequest := q.covers(c) && c.InputDigest == t.row.InputDigest
	if !sameRequest || t.run.Drawer != set.Dev || !t.trial().AwaitsLabel() || check.CountJudged(s, []*set.Case{c}) == 0 {
		return nil
	}
	return &result.Row{Case: result.Snapshot(c), Trials: t.row.Trials}
}

// findOutputs fills in sources, pending and notHere.
func (q *Queue) findOutputs(runs []*result.Run) error {
	q.sources = map[outputKey]trialRef{}
	pending := map[outputKey]trialRef{}
	for _, r := range runs {
		log, err := q.lookup(r)
		if err != nil {
			return err
		}
		if log != nil && r.Drawer == set.Dev {
			q.logged = append(q.logged, r)
		}
		for t := range trialsOf(r) {
			if t.output() == "" || log == nil && !t.trial().AwaitsLabel() {
				continue
			}
			if !q.canLabel(t.row) {
				if t.row = q.rewrittenRow(t); t.row == nil || log == nil {
					continue
				}
			}
			if _, known := q.sources[t.key()]; !known && log != nil {
				q.sources[t.key()] = t
			}
			if t.trial().AwaitsLabel() {
				pending[t.key()] = t
			}
		}
	}
	for key, waiting := range pending {
		if t, here := q.sources[key]; here {
			q.pending = append(q.pending, t)
		} else {
			q.notHere = append(q.notHere, waiting)
		}
	}
	return nil
}

// NotHere counts the outputs that wait for a label, but are on another machine.
func (q *Queue) NotHere() int { return len(q.unlabelled(q.notHere, "")) }

// drawSample interleaves the runs' samples, so that wherever a person stops, each
// run has a random sample, and the order says nothing about the system.
func (q *Queue) drawSample(runs []*result.Run) {
	var samples [][]trialRef
	systems := map[string]bool{}
	for _, r := range runs {
		ofDrawer := r.Whole() && !r.IsOfBlockers() && r.Drawer == q.options.Drawer
		latest := ofDrawer && !systems[r.System.Name] && len(systems) < sampledSystems
		// With trials pending, the graded ones are mostly those that code failed.
		if q.lookups[r.Log] == nil || len(q.options.Runs) == 0 && !latest || r.Counts().Pending > 0 {
			continue
		}
		systems[r.System.Name] = true
		samples = append(samples, slices.DeleteFunc(sampleOf(r), func(t trialRef) bool { return !q.canLabel(t.row) }))
	}
	for rank := range *q.options.Sample {
		var round []trialRef
		for _, sample := range samples {
			if rank < len(sample) {
				round = append(round, sample[rank])
			}
		}
		if len(round) == 0 {
			break
		}
		shuffle(round, func(t trialRef) set.Digest { return randomKey("round", t.row.ID, t.output()) })
		q.sample = append(q.sample, round...)
	}
}

// Work is what a person has done, and what is left for them in the order to do it.
type Work struct {
	Tasks                   []Task
	Pending, Second, Sample int      // the tasks, by reason
	Done                    int      // their labels that are not outdated
	Latest                  *Label   // of those, or nil
	Unsure                  []*Label // of those, the ones on outputs that nobody has decided since
}

// Work lists the outputs that want a person's label: those that trials wait for,
// then a share of what one other person has labelled, then the random sample.
// An output whose verdict they have been shown gets no second label from them.
func (q *Queue) Work(p Person) (work Work) {
	who := p.Name
	listed := map[outputKey]bool{}
	offer := func(keys []outputKey, why Reason) (offered int) {
		for _, key := range keys {
			if !listed[key] {
				listed[key] = true
				work.Tasks = append(work.Tasks, Task{key.caseID, key.output, why})
				offered++
			}
		}
		return offered
	}
	// Each person has an order of their own, so that two at once do not do the same work.
	pending := q.unlabelled(q.pending, who)
	seed := person(who)
	shuffle(pending, func(key outputKey) set.Digest { return randomKey(seed, key.caseID, key.output) })
	work.Pending = offer(pending, Pending)
	work.Second = offer(slices.DeleteFunc(q.forSecondLabel(who), p.sawVerdict), Second)
	work.Sample = offer(q.unlabelled(q.sample, who), Sampled)
	for _, l := range q.labels.Labels {
		if SamePerson(l.Who, who) && q.current(l.CaseVersion) {
			work.Done++
			work.Latest = l
			if l.Verdict == Unsure && !q.labels.shared(l) && q.labels.stillDisputable(l.CaseVersion) {
				work.Unsure = append(work.Unsure, l)
			}
		}
	}
	return work
}

// unlabelled returns the outputs that nobody has decided, and that the person has not been unsure of.
func (q *Queue) unlabelled(trials []trialRef, who string) (keys []outputKey) {
	for _, t := range trials {
		if labels := q.labelsOf(t); len(labels.decided()) == 0 && !labels.by(who) {
			keys = append(keys, t.key())
		}
	}
	return keys
}

// forSecondLabel draws from the outputs that one other person has decided, without regard to their verdict.
func (q *Queue) forSecondLabel(who string) (keys []outputKey) {
	s := q.labels.set
	sample := newSecondLookSample(*q.options.Share)
	for _, labels := range q.labels.byOutput() {
		c := s.Case(labels[0].Case)
		deciders := len(labels.decided())
		if deciders == 0 || !q.covers(c) || !q.labels.stillDisputable(labels[0].CaseVersion) {
			continue
		}
		sample.add(c, deciders > 1)
		key := outputKey{c.ID, labels.output()}
		_, inRun := q.sources[key]
		_, imported := q.imported.texts[key]
		if deciders == 1 && !labels.by(who) && (inRun || imported) {
			keys = append(keys, key)
		}
	}
	shuffle(keys, func(key outputKey) set.Digest { return randomKey("second", key.caseID, key.output) })
	return slices.DeleteFunc(keys, func(key outputKey) bool { return !sample.take(s.Case(key.caseID)) })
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
			ToolCalls: r.ToolCalls, Context: r.Context, State: r.State, User: r.User, Events: r.Events,
		}, nil
	}
	if text, ok := q.imported.texts[key]; ok && q.covers(q.labels.set.Case(caseID)) {
		return &system.Reply{Output: text}, nil
	}
	return nil, nil
}

// Task is an output that waits for a person's label.
type Task struct {
	Case   string
	Output set.Digest
	Chosen Reason
}

// Task returns the task that l was given for, to show its output again after an Undo.
func (l *Label) Task() Task { return Task{l.Case, l.output(), l.Chosen} }

// ID names the output in an address, and tells nothing of its case.
func (t Task) ID() string { return set.SumJSON([]any{t.Case, t.Output}).Short() }

// Find returns the task with that ID among a person's work, or else among their labels, with that label.
func (q *Queue) Find(who string, work Work, id string) (task Task, given *Label, ok bool) {
	if i := slices.IndexFunc(work.Tasks, func(t Task) bool { return t.ID() == id }); i >= 0 {
		return work.Tasks[i], nil, true
	}
	for _, l := range slices.Backward(q.labels.Labels) {
		if SamePerson(l.Who, who) && q.current(l.CaseVersion) && l.Task().ID() == id {
			return l.Task(), l, true
		}
	}
	return Task{}, nil, false
}

// Item is the output that a labeller is shown: no system, no automatic verdict, nobody's label.
type Item struct {
	Key   string // opaque; it goes back to Record
	Reply system.Reply
}

// Item reads a task's output.
func (q *Queue) Item(t Task) (*Item, error) {
	reply, err := q.Reply(t.Case, t.Output)
	if err != nil {
		return nil, err
	} else if reply == nil {
		return nil, fault.Bad("that output is no longer on this machine")
	}
	s := q.labels.set
	version := set.SumJSON(versionOf(&s.Header, s.Case(t.Case)))
	key := itemKey{version: version, text: textDigest(reply.Output), chosen: t.Chosen}
	if _, inRun := q.sources[outputKey{t.Case, t.Output}]; inRun {
		key.output = t.Output
	}
	return &Item{key.String(), *reply}, nil
}

// itemKey holds what a label needs of an item, so that a sheet can be imported on any machine.
type itemKey struct {
	version, output, text set.Digest
	chosen                Reason
}

// String starts with a letter, which keeps spreadsheets from reading a number or a formula.
func (k itemKey) String() string {
	plain := strings.Join([]string{string(k.version), string(k.output), string(k.text), string(k.chosen)}, " ")
	return "k" + base64.RawURLEncoding.EncodeToString([]byte(plain))
}

func parseItemKey(text string) (key itemKey, ok bool) {
	plain, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(text), "k"))
	parts := strings.Split(string(plain), " ")
	if err != nil || len(parts) != 4 {
		return key, false
	}
	key = itemKey{set.Digest(parts[0]), set.Digest(parts[1]), set.Digest(parts[2]), Reason(parts[3])}
	return key, key.chosen == Pending || key.chosen == Second || key.chosen == Sampled || key.chosen == Imported
}

// label returns nil if the case is no longer as the person saw it.
func (k itemKey) label(s *set.Set, c *set.Case, who string, j Judgement) *Label {
	l := newLabel(s, c, who, j, k.chosen)
	if set.SumJSON(l.CaseVersion) != k.version {
		return nil
	}
	l.Output, l.Text = k.output, k.text
	return l
}

// Record stores a person's judgement of the item with that case and Key. Sent twice, it is stored once.
func (q *Queue) Record(p Person, caseID, key string, j Judgement) (*Label, error) {
	c := q.labels.set.Case(caseID)
	item, ok := parseItemKey(key)
	switch {
	case !ok || !q.covers(c):
		return nil, fault.Bad("there is no such output to label")
	case !j.Verdict.known():
		return nil, fault.Bad("a verdict is pass, fail or unsure")
	}
	l := item.label(q.labels.set, c, p.Name, j)
	if l == nil {
		return nil, fault.Refused("the case changed while you were reading it, so the label was not saved").
			WithHint("look at it again")
	}
	l.NotBlind = p.sawVerdict(outputKey{c.ID, l.output()})
	return q.labels.add(l)
}

// Store returns the labels that the queue goes by.
func (q *Queue) Store() *Store { return q.labels }
