package measure

import (
	"cmp"
	"context"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Plan is one or more runs on the same cases, of which no call has been made yet.
type Plan struct {
	session *Session

	drawer set.Drawer
	filter result.Filter
	shard  result.Shard
	all    []*set.Case // of every shard
	cases  []*set.Case

	judged bool             // some condition needs a judge or a person
	judge  *system.Instance // nil if no condition or score does, or there is no judge
	grader *check.Grader    // nil if nothing is graded, as in a merge

	// user plays the cases' users, if they have any. userErr matters only if it is to be called.
	user    *system.Instance
	userErr error

	runs    []*result.Run      // to be made or finished
	systems []*system.Instance // one for each run; nil where stored replies are graded
	// copied are the transcripts that the first run starts with; nil if there are none.
	copied transcripts
	// inSteps makes the trials if their number depends on how the first ones go; nil for most plans.
	inSteps func(context.Context, []runner.LoggedRun) error
	passes  int // how often the runner has gone through the logs

	probe   bool         // make sure that the systems answer, even though no look is at stake
	look    *access.Look // nil if the runs cost none
	minRate *float64     // the headline rate that the run is held to, if any
}

// newPlan starts a plan, with no runs yet, for the cases of a drawer that a filter admits.
func (s *Session) newPlan(
	ctx context.Context, drawer set.Drawer, filter result.Filter, shard result.Shard,
) (*Plan, error) {
	all, err := s.selectCases(drawer, filter)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b *set.Case) int { return cmp.Compare(a.ID, b.ID) })
	p := &Plan{session: s, drawer: drawer, filter: filter, shard: shard, all: all}
	p.judged = check.CountJudged(s.set, all) > 0
	p.cases = lists.Keep(all, func(c *set.Case) bool { return shard.Holds(c.ID) })
	if slices.ContainsFunc(all, (*set.Case).HasUser) {
		p.user, p.userErr = s.openUser(ctx)
	}
	if p.judged || s.set.Header.HasJudgedScore() {
		if p.judge, err = s.openJudge(ctx); err != nil {
			return nil, err
		}
	}
	options := check.Options{Judge: p.judge, Remote: s.remote() != nil, AllConditions: s.AllConditions}
	p.grader, err = s.openGrader(p.cases, options)
	return p, err
}

// newRun describes a run of the plan's cases as of today.
func (p *Plan) newRun(sys result.System, repeats int) *result.Run {
	s := p.session.set
	r := result.New(sys, p.drawer)
	r.Who = s.User()
	r.Set, r.SetVersion = s.Header.Name, s.Header.Version
	r.Filter, r.Shard = p.filter, p.shard
	r.Repeats = repeats
	r.Cases = set.DigestOfCases(p.all)
	r.GraderParts = check.GraderParts(s, p.all, p.judge)
	r.Grader = set.SumJSON(r.GraderParts)
	r.SetWide = result.SetWideOf(&s.Header)
	r.Rules = check.RulesVersion
	r.Scores = result.ScoresOf(s, p.judge)
	r.AllConditions = p.session.AllConditions
	if p.judge != nil {
		r.Judge = describe(p.judge)
		r.Judge.Fingerprint = check.JudgeDigest(p.judge, p.session.set.Header.JudgePrompt)
	}
	if p.user != nil && sys.Type != string(set.Replay) {
		user := describe(p.user)
		user.Fingerprint = p.user.UserFingerprint()
		r.SetUser(user)
	}
	return r
}

func describe(sys *system.Instance) result.System {
	return result.System{
		Name: sys.Name, Type: string(sys.Spec.Type), Model: sys.Spec.Model, Version: sys.Spec.Version,
		Fingerprint: sys.Fingerprint, Commit: sys.Commit,
	}
}

func (p *Plan) add(r *result.Run, sys *system.Instance) {
	p.runs = append(p.runs, r)
	p.systems = append(p.systems, sys)
}

func (p *Plan) evaluator() *runner.Evaluator {
	return &runner.Evaluator{
		Set: p.session.set, Systems: p.systems, Judge: p.judge, User: p.calledUser(), Grader: p.grader,
	}
}

// called returns the systems under test that get calls.
func (p *Plan) called() []*system.Instance { return withoutNil(p.systems...) }

// recipients returns all that the cases are sent to.
func (p *Plan) recipients() []*system.Instance {
	return withoutNil(append(p.called(), p.judge, p.calledUser())...)
}

func withoutNil(systems ...*system.Instance) []*system.Instance {
	return lists.Keep(systems, func(sys *system.Instance) bool { return sys != nil })
}

// checkRepeats takes 0 for 1.
func checkRepeats(repeats int) (int, error) {
	if repeats < 0 || repeats > set.MaxRepeats {
		return 0, fault.Bad("repeats must be from 1 to %d", set.MaxRepeats)
	}
	return max(repeats, 1), nil
}

// Estimate says what a plan of new runs would do.
type Estimate struct {
	Drawer     set.Drawer `json:"drawer"`
	Cases      int        `json:"cases"`
	Calls      int        `json:"calls"`               // trials; one with turns or tools takes several requests
	JudgeCalls int        `json:"judge_calls"`         // at most
	UserCalls  int        `json:"user_calls,omitzero"` // at most
	Looks      int        `json:"looks"`
	Systems    []string   `json:"systems,omitempty"` // of a ranking
	Request    string     `json:"request"`           // the first that would be sent
	FromDev    bool       `json:"-"`                 // Request is that of a dev case, since the drawer's may not be shown
}

// Estimate makes no call.
func (p *Plan) Estimate() (Estimate, error) {
	s := p.session.set
	e := Estimate{Drawer: p.drawer}
	e.count(p)
	copies := map[string]int{} // by case
	if p.copied != nil {
		for t, err := range p.copied {
			if err != nil {
				return e, err
			}
			e.Calls--
			copies[t.Case]++
		}
	}
	if p.look != nil && !p.look.Reserved() {
		e.Looks = 1
	}
	examples, fromDev := access.Examples(s, p.drawer, p.cases)
	e.FromDev = fromDev
	examples = lists.Keep(examples, func(c *set.Case) bool { return copies[c.ID] < p.runs[0].Repeats })
	if len(examples) == 0 {
		return e, nil
	}
	byPlace := func(a, b *set.Case) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }
	first := slices.MinFunc(examples, byPlace)
	sys := p.systems[0]
	if p.runs[0].Gate != nil {
		sys = p.systems[len(p.systems)-1] // the candidate
	}
	var err error
	e.Request, err = sys.Preview(system.NewRequest(s, first, 0))
	return e, err
}

func (e *Estimate) count(p *Plan) {
	e.Cases += len(p.cases)
	for _, r := range p.runs {
		e.Calls += len(p.cases) * r.Repeats
		for _, c := range p.cases {
			if c.HasUser() && r.User.Fingerprint != "" {
				e.UserCalls += (c.MostTurns() - len(c.Turns)) * r.Repeats
			}
		}
		if p.judge != nil {
			s := p.session.set
			e.JudgeCalls += (check.CountJudged(s, p.cases) + check.CountJudgedScores(s, p.cases)) * r.Repeats
		}
	}
}

// talks reports whether any of the plan's systems can hold a conversation, as recorded replies cannot.
func (p *Plan) talks() bool {
	return slices.ContainsFunc(p.called(), func(sys *system.Instance) bool { return sys.Spec.Type != set.Replay })
}

// calledUser returns the simulator if it gets calls, and else nil.
func (p *Plan) calledUser() *system.Instance {
	if !p.talks() {
		return nil
	}
	return p.user
}

// checkUser fails if the simulator is needed, and could not be opened.
func (p *Plan) checkUser() error {
	if !p.talks() {
		return nil
	}
	return p.userErr
}
