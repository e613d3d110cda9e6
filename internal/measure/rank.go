package measure

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/yamledit"
)

// RankOptions say which systems to run side by side on dev.
type RankOptions struct {
	Systems []string
	Vary    []string // KEY=V1,V2: each system runs with every combination
	Repeats int      // 1 if 0
	Filter  result.Filter
	Resume  string // any run of a ranking to finish, which takes no other option
}

// RankPlan is the plan of a ranking.
type RankPlan struct {
	*Plan
	all []*result.Run // the Plan's runs, and those that are finished
}

// PlanRank plans a run of each system, all at the same time.
func (s *Session) PlanRank(ctx context.Context, o RankOptions) (*RankPlan, error) {
	if o.Resume != "" {
		return s.resumeRank(ctx, o.Resume)
	}
	names, err := system.Vary(o.Systems, o.Vary)
	if err != nil {
		return nil, err
	}
	if len(names) < 2 {
		return nil, fault.Bad("a ranking takes two systems or more").WithHint("name them, or add --vary model=a,b")
	}
	repeats, err := checkRepeats(o.Repeats)
	if err != nil {
		return nil, err
	}
	p, err := s.newPlan(ctx, set.Dev, o.Filter, result.Shard{})
	if err != nil {
		return nil, err
	}
	ranking := result.NewID()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fault.Bad("%s is named twice", name)
		}
		sys, err := s.openSystem(ctx, name)
		if err != nil {
			return nil, err
		}
		r := p.newRun(describe(sys), repeats)
		r.Ranking = ranking
		p.add(r, sys)
	}
	s.warnOfStoppedRanking(p.runs)
	result.StartNow(p.runs...)
	p.probe = true // one misspelt model would otherwise stop them all halfway
	return &RankPlan{p, p.runs}, p.authorize(ctx, "rank", access.LookOptions{})
}

// warnOfStoppedRanking points to trials of the same versions that are already paid for.
func (s *Session) warnOfStoppedRanking(planned []*result.Run) {
	stopped, _ := s.records.Store.Unfinished() // a damaged file is told of where it matters
	for _, r := range slices.Backward(stopped) {
		alike := func(other *result.Run) bool {
			return other.System.Fingerprint == r.System.Fingerprint && other.Cases == r.Cases
		}
		if r.Ranking != "" && slices.ContainsFunc(planned, alike) && len(s.records.ChangedSince(r)) == 0 {
			s.warn("a ranking with " + r.System.Name + " has not finished, or has its results on another branch; `" +
				r.ResumeCommand() + "` would go on with it")
			return
		}
	}
}

func (s *Session) resumeRank(ctx context.Context, name string) (*RankPlan, error) {
	named, stored, err := s.findResumable(name)
	if err != nil {
		return nil, err
	}
	if named.Ranking == "" {
		return nil, fault.Bad("%s was not made by rank", named.Name).WithHint("use `%s`", named.ResumeCommand())
	}
	p, err := s.newPlan(ctx, set.Dev, named.Filter, result.Shard{})
	if err != nil {
		return nil, err
	}
	plan := &RankPlan{Plan: p}
	for _, r := range stored {
		if r.Ranking != named.Ranking {
			continue
		}
		sys, err := s.openSystem(ctx, r.System.Name)
		if err != nil {
			return nil, err
		}
		if r, err = p.reopen(ctx, r, sys); err != nil {
			return nil, err
		}
		plan.all = append(plan.all, r)
	}
	return plan, nil
}

// Estimate makes no call.
func (p *RankPlan) Estimate() (Estimate, error) {
	e, err := p.Plan.Estimate()
	e.Systems = lists.Map(p.systems, func(sys *system.Instance) string { return sys.Name })
	return e, err
}

// Execute makes the runs and ranks them.
func (p *RankPlan) Execute(ctx context.Context) (*decide.Ranking, error) {
	if err := p.execute(ctx); err != nil {
		return nil, err
	}
	s := p.session
	ranking, err := s.records.Rank(p.all, false)
	if err != nil {
		return nil, err
	}
	for _, sys := range s.systems {
		if definition, varied := sys.VariedDefinition(); varied && sys.Name == ranking.Pick {
			var named doc.Node
			named.Put([]string{"systems", "picked"}, definition)
			ranking.Definition = yamledit.RenderMapping(&named)
		}
	}
	return ranking, nil
}
