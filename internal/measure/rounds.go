package measure

import (
	"cmp"
	"context"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
)

// runRounds makes the protected drawer's trials. A gate that may stop early makes one of each case at a
// time, and ends only after a whole round, or the count of calls would tell which case failed.
func (g *GatePlan) runRounds(ctx context.Context, runs []runner.LoggedRun) error {
	round, fixed := g.roundsBegun(runs)
	for ; ; round++ {
		for _, logged := range runs {
			logged.Run.Rounds = round % g.repeats // 0 once they are all made
		}
		if err := g.runAndRecheck(ctx, g.drawer, runs); err != nil || fixed || round == g.repeats {
			return err
		}
		if d, err := gate.Decide(g.session.records, g.runs, g.spec.Margin); err != nil || d.Settled() {
			return err
		}
	}
}

// roundsBegun returns the round to go on with, which is the last that has a trial, so that none is left out
// of the decision. fixed says that there is to be no other, as when the gate has once come to its end.
func (g *GatePlan) roundsBegun(runs []runner.LoggedRun) (round int, fixed bool) {
	for _, r := range []*result.Run{g.runs.Base, g.runs.Cand} {
		ended := !r.Unfinished || r.Resumes != ""
		if r.SameGate(g.runs.Cand) && (ended || !g.spec.StopEarly) {
			return cmp.Or(r.Rounds, g.repeats), true
		}
	}
	round = 1
	firstRound := &result.Run{Repeats: g.repeats, Rounds: 1}
	for _, logged := range runs {
		for _, c := range g.drawer.cases {
			getsAll := firstRound.TrialsOf(c) > 1 || logged.Log.Has(c.ID, g.repeats) // the second is a recheck
			for !getsAll && round < g.repeats && logged.Log.Has(c.ID, round) {
				round++
			}
		}
	}
	return round, false
}

// runAndRecheck makes a plan's trials. If only new critical failures block, it then gives both
// sides more trials of each case that the candidate has failed critically.
func (g *GatePlan) runAndRecheck(ctx context.Context, p *Plan, runs []runner.LoggedRun) error {
	if !g.spec.Recheck {
		return p.runUpTo(ctx, runs, nil)
	}
	cand := runs[len(runs)-1].Run
	isRechecked := func(c *set.Case) bool { return g.awaiting[c.ID] && !c.IsWaived(calendar.Today()) }
	trialsOf := func(c *set.Case) int {
		if isRechecked(c) {
			return g.repeats + result.RecheckTrials
		}
		return cand.TrialsOf(c)
	}
	for again := true; again; {
		if err := p.runUpTo(ctx, runs, trialsOf); err != nil {
			return err
		}
		again = false
		for _, row := range cand.Rows {
			again = again || row.Blocks() && !g.awaiting[row.ID]
			g.awaiting[row.ID] = g.awaiting[row.ID] || row.Blocks()
		}
	}
	rechecks, err := g.baselineRechecks(p, runs, lists.Keep(p.cases, isRechecked))
	candidate := cand.TakeRechecks()
	for i, row := range cand.Rows {
		if tally, ok := candidate[row.ID]; ok {
			recheck := rechecks[row.ID]
			recheck.Candidate = tally
			cand.Rows[i].Recheck = &recheck
		}
	}
	return err
}

// baselineRechecks returns the baseline's part of each recheck: its further trials, or those that are stored.
func (g *GatePlan) baselineRechecks(
	p *Plan, runs []runner.LoggedRun, cases []*set.Case,
) (map[string]result.Recheck, error) {
	rechecks := map[string]result.Recheck{}
	if g.spec.Against == "" {
		for id, tally := range runs[0].Run.TakeRechecks() {
			rechecks[id] = result.Recheck{Baseline: tally}
		}
		return rechecks, nil
	}
	rows := result.ByID(g.runs.Base.Rows)
	if p == g.blockers {
		var err error
		if rows, err = gate.BaselineRows(g.session.records, nil, g.runs.Base.System.Fingerprint, cases); err != nil {
			return nil, err
		}
	}
	for _, c := range cases {
		tally := result.TallyOf(rows[c.ID].Trials)
		if own := rows[c.ID].Recheck; own != nil {
			tally = own.Candidate
		}
		rechecks[c.ID] = result.AgainstStored(tally)
	}
	return rechecks, nil
}
