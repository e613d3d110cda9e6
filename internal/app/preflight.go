package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/ledger"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// LookOptions concern a run on a protected drawer.
type LookOptions struct {
	Reason      string
	Look        string // a reserved look's id
	VerdictOnly bool
	Labeller    string   // who will label the trials of judged conditions, if there is no judge
	Min         *float64 // the least headline rate that the run is held to
}

// look is a look that the rules allow, not yet spent. On dev it costs nothing.
type look struct {
	ledger  *ledger.Ledger
	request ledger.Request
	min     *float64
}

// preflight checks all that is free to check before the first call.
func (x *session) preflight(ctx context.Context, st *stage, systems []*system.Instance, repeats int) error {
	requests := make([]system.Request, len(st.cases))
	for i, c := range st.cases {
		requests[i] = system.NewRequest(x.Set, c, 0)
	}
	for _, sys := range systems {
		if err := sys.Check(requests); err != nil {
			return err
		}
		if err := x.checkRecorded(sys, st.drawer, repeats); err != nil {
			return err
		}
		if judge := st.judge; judge != nil && (judge.Definition == sys.Definition || judge.Spec.Model != "" && judge.Spec.Model == sys.Spec.Model) {
			x.warn("the judge %s is the model under test, and models favour their own answers", judge.Name)
		}
	}
	for _, sys := range st.recipients(systems) {
		if x.MaxCost > 0 && sys.Spec.Model != "" && sys.Spec.Price == nil {
			return fault.Bad("--max-cost cannot count what %s costs", sys.Name).WithHint("give it price: {input: …, output: …}, per million tokens, in %s", set.HeaderFile)
		}
		if names := sys.Tracing(); len(names) > 0 && st.drawer.Protected() {
			x.warn("with %s set, %s may send the %s cases to a tracing service", strings.Join(names, ", "), sys.Name, st.drawer)
		}
	}
	return ctx.Err()
}

// recipients returns all that the stage's cases are sent to.
func (st *stage) recipients(systems []*system.Instance) []*system.Instance {
	if st.judge == nil {
		return systems
	}
	return append(slices.Clone(systems), st.judge)
}

func (x *session) checkRecorded(sys *system.Instance, drawer set.Drawer, repeats int) error {
	switch recorded := sys.Recorded(); {
	case recorded > repeats:
		x.warn("%s has %d recorded repeats of every case, and this run takes %d; --repeats %[2]d takes all", sys.Name, recorded, repeats)
	case recorded > 0 && recorded < repeats && drawer.Protected():
		return fault.Bad("%s has only %s of some case, too few for --repeats %d", sys.Name, phrase.Count(recorded, "recorded reply"), repeats)
	}
	return nil
}

// allow applies the rules of the drawer to a new look, and spends nothing.
func (x *session) allow(ctx context.Context, command string, st *stage, subjects []ledger.Subject, o LookOptions) (*look, error) {
	if !st.drawer.Protected() {
		if o.Look != "" || o.VerdictOnly {
			return nil, fault.Bad("--look and --verdict-only are for heldout and sealed; dev runs freely").WithHint("add --drawer heldout")
		}
		return nil, nil
	}
	book, err := ledger.Open(ctx, x.Set)
	if err != nil {
		return nil, err
	}
	l := &look{book, ledger.Request{
		Drawer: st.drawer, Command: command, Systems: subjects, Reason: o.Reason, VerdictOnly: o.VerdictOnly,
		Look: o.Look, Shard: st.shard.Index, Shards: st.shard.Count, ID: result.NewID(),
	}, o.Min}
	if st.judge != nil {
		l.request.Judge = st.judge.Base
	}
	if err := book.Allow(l.request); err != nil {
		return nil, err
	}
	if err := book.Reachable(); err != nil && !x.DryRun { // before a gate pays for its blockers
		return nil, err
	}
	if st.judged && st.judge == nil && o.Labeller == "" && !x.hasLabeller() {
		return nil, fault.Refused("%s has judged conditions, and nobody to decide them, so a look would be wasted", st.drawer).
			WithHint("name a judge in %s, or a person who will label the outputs with --labeller NAME", set.HeaderFile)
	}
	return l, nil
}

func (x *session) hasLabeller() bool {
	labels, _ := os.ReadDir(x.Set.Path(set.LabelsDir))
	return slices.ContainsFunc(labels, func(e os.DirEntry) bool { return set.IsJSONL(e.Name()) }) ||
		slices.ContainsFunc(x.Set.Header.People, func(p doc.Entry[set.Part]) bool { return p.Value == set.Domain })
}

func subjectsOf(systems []*system.Instance) []ledger.Subject {
	subjects := make([]ledger.Subject, len(systems))
	for i, sys := range systems {
		subjects[i] = ledger.Subject{Name: sys.Name, Base: sys.Base, Fingerprint: sys.Fingerprint, Commit: sys.Commit}
	}
	return subjects
}

// spend records the look, and gives it to the runs.
func (x *session) spend(ctx context.Context, l *look, runs []*result.Run) error {
	spent, err := l.ledger.Spend(ctx, l.request)
	for _, warning := range l.ledger.Warnings() {
		x.warn("%s", warning)
	}
	if err == nil {
		x.attach(l, spent, runs)
	}
	return err
}

func (x *session) attach(l *look, spent ledger.Look, runs []*result.Run) {
	stored := &result.Look{
		ID: spent.ID, Rotation: spent.Rotation, Used: spent.Used, Budget: spent.Budget, VerdictOnly: spent.VerdictOnly,
		Rules: &x.Set.Header.Gate, Min: l.min,
	}
	for _, extension := range spent.Extensions {
		stored.Extensions = append(stored.Extensions, extension.String())
	}
	for _, r := range runs {
		r.Look = stored
	}
}

func noLookSpent(err error) error { return fmt.Errorf("no look was spent: %w", err) }

func probe(ctx context.Context, systems []*system.Instance) error {
	for _, sys := range systems {
		if sys == nil {
			continue
		}
		if err := sys.Probe(ctx); err != nil {
			return err
		}
	}
	return nil
}

// DryRun says what a job would do. It is the error of a job with Controls.DryRun.
type DryRun struct {
	Drawer     set.Drawer `json:"drawer"`
	Cases      int        `json:"cases"`
	Calls      int        `json:"calls"`       // trials; one with turns or tools takes several requests
	JudgeCalls int        `json:"judge_calls"` // at most
	Looks      int        `json:"looks"`
	Request    string     `json:"request"` // the first, or on a protected drawer that of a dev case
}

func (*DryRun) Error() string { return "a dry run makes no calls" }

// add counts a stage's calls.
func (d *DryRun) add(s *set.Set, st *stage, systems, repeats int) {
	d.Drawer = st.drawer
	d.Cases += len(st.cases)
	d.Calls += len(st.cases) * systems * repeats
	if st.judge != nil {
		d.JudgeCalls += check.Judged(s, st.cases) * systems * repeats
	}
}

func (x *session) dryRun(st *stage, systems []*system.Instance, repeats int, l *look) (*DryRun, error) {
	d := new(DryRun)
	d.add(x.Set, st, len(systems), repeats)
	shown := st.cases
	if st.drawer.Protected() {
		shown = x.Set.Runnable(set.Dev)
	}
	if l != nil && l.request.Look == "" {
		d.Looks = 1
	}
	var err error
	if len(shown) > 0 {
		first := slices.MinFunc(shown, func(a, b *set.Case) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
		d.Request, err = systems[len(systems)-1].Preview(system.NewRequest(x.Set, first, 0))
	}
	return d, err
}
