package web

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

const resultsOnPage = 20

// withheld stands in for results that would tell a person a verdict on an output that waits for their own label.
type withheld struct {
	Answers int
	Anyway  string // the address that shows them all the same
}

// withhold returns nil if the person may see how a case, or for "" every case, fared in those runs. One who asks
// to see it all the same counts as having seen every such verdict, so that what is left for them to label does
// not depend on the verdicts.
func (rq *request) withhold(caseID string, runs ...*result.Run) *withheld {
	wanted := map[string][]set.Digest{}
	for _, t := range rq.waiting().labels.Tasks {
		if t.Chosen == label.Second && (caseID == "" || t.Case == caseID) {
			wanted[t.Case] = append(wanted[t.Case], t.Output)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	found := map[[2]string]bool{}
	for _, r := range runs {
		for _, row := range access.Rows(rq.set, r) {
			for _, t := range row.Trials {
				switch {
				case !t.Decided() || !slices.Contains(wanted[row.ID], t.Output):
				case rq.field("anyway") != "":
					rq.who.SeeVerdicts(row.ID, row.Trials)
				default:
					found[[2]string{row.ID, string(t.Output)}] = true
				}
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return &withheld{len(found), rq.here("anyway", "1")}
}

// resultGroup is some of the cases of a run, or of two, which a list can be narrowed to.
type resultGroup struct {
	Name, Words string
	IDs         []string
}

// resultList is a part of a group's cases, with their outputs.
type resultList struct {
	Base, Run         string // the runs' ids
	Query, Capability string
	Capabilities      []string
	Groups            []resultGroup
	Shown             resultGroup
	Cases             []caseResult
	Pager             pager
	Withheld          *withheld
}

type caseResult struct {
	ID       string
	Case     *set.Case // nil if it has left the set
	Blocking bool      // its failure in the last run stops a release, by what the case says today
	Changed  bool      // since the last run
	Sides    []side    // one for each run
}

// side is how a case fared in one run.
type side struct {
	Run    decide.Ref
	Trials result.Trials
	Output *output // the one that tells most; nil if it is not on this machine
}

// Verdict returns that of the worst trial.
func (s side) Verdict() check.Verdict { return s.Trials[s.Trials.Worst()].Verdict }

// output is one trial, with its conditions in the page's words.
type output struct {
	decide.Output
	Conditions []label.Condition
}

// outputsOf takes the outputs' case, which may be nil.
func (rq *request) outputsOf(c *set.Case, found []decide.Output) []output {
	var conditions []label.Condition
	if c != nil {
		conditions = rq.conditions(c)
	}
	return lists.Map(found, func(o decide.Output) output {
		return output{o, label.WithOutcomes(conditions, o.Conditions)}
	})
}

// listResults lists the group that the request names, or else the first that has a case.
func (rq *request) listResults(runs []*result.Run, groups []resultGroup) (*resultList, error) {
	last := runs[len(runs)-1]
	list := &resultList{Run: last.ID, Query: rq.typed("q"), Capability: rq.field("capability"), Groups: groups}
	if len(runs) > 1 {
		list.Base = runs[0].ID
	}
	if list.Withheld = rq.withhold("", runs...); list.Withheld != nil {
		return list, nil
	}
	named := slices.IndexFunc(groups, func(g resultGroup) bool { return g.Name == rq.field("show") })
	if named < 0 {
		named = max(0, slices.IndexFunc(groups[:2], func(g resultGroup) bool { return len(g.IDs) > 0 }))
	}
	list.Shown = groups[named]
	rows := result.ByID(last.Rows)
	list.Capabilities = result.Group(last.Rows, func(row result.Row) []string { return []string{row.Capability} }).Names()
	ids := lists.Keep(list.Shown.IDs, func(id string) bool {
		return list.Capability == "" || rows[id].Capability == list.Capability
	})
	ids, err := rq.searchResults(runs, ids, queryOf(list.Query))
	if err != nil {
		return nil, err
	}
	ids, list.Pager = pageOf(rq, ids, resultsOnPage)
	blocking := rq.upkeep.Records.Blocking(last)
	for _, id := range ids {
		c := rq.readable.Case(id)
		changed := c == nil || rows[id].Digest != "" && rows[id].Digest != c.Digest
		list.Cases = append(list.Cases, caseResult{ID: id, Case: c, Blocking: blocking[id], Changed: changed})
	}
	for _, r := range runs {
		if err := rq.addSide(list.Cases, r, ids); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// searchResults keeps the cases whose text, outputs and failures together hold the query.
func (rq *request) searchResults(runs []*result.Run, ids []string, words query) ([]string, error) {
	if len(words) == 0 {
		return ids, nil
	}
	texts := map[string]string{}
	for _, r := range runs {
		found, err := access.Explain(rq.set, r, ids...)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			for _, o := range c.Outputs {
				texts[c.Case] += "\n" + o.Output
			}
			texts[c.Case] += "\n" + strings.Join(c.Why(), "\n")
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool {
		return !words.finds(rq.searchText()[id] + "\n" + fold(id+texts[id]))
	}), nil
}

// addSide adds a run's side to the results of the cases with those ids.
func (rq *request) addSide(results []caseResult, r *result.Run, ids []string) error {
	found, err := access.Explain(rq.set, r, ids...)
	if err != nil {
		return err
	}
	rows := result.ByID(r.Rows)
	for i := range results {
		c := &results[i]
		s := side{Run: decide.RefOf(r), Trials: rows[c.ID].Trials}
		rq.who.SeeVerdicts(c.ID, s.Trials)
		if at := slices.IndexFunc(found, func(o decide.CaseOutputs) bool { return o.Case == c.ID }); at >= 0 {
			s.Output = worstOf(rq.outputsOf(c.Case, found[at].Outputs), s.Trials)
		}
		c.Sides = append(c.Sides, s)
	}
	return nil
}

// worstOf returns the output of the worst trial, with only the conditions that it failed, or nil.
func worstOf(outputs []output, trials result.Trials) *output {
	for _, o := range outputs {
		if o.Repeat == trials.Worst() {
			o.Conditions = slices.DeleteFunc(o.Conditions, func(c label.Condition) bool { return c.Verdict != check.Fail })
			return &o
		}
	}
	return nil
}
