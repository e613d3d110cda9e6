package label

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// outputLabels is the labels of one output for one version of a case: one from each person, oldest first.
type outputLabels []*Label

// byOutput groups all labels. One that knows only an output's text joins the first reply with that text.
func (st *Store) byOutput() (groups []outputLabels) {
	ofCase := map[string][]int{} // indexes of groups
	for _, l := range st.Labels {
		indexes := ofCase[l.Case]
		at := slices.IndexFunc(indexes, func(i int) bool {
			return !slices.ContainsFunc(groups[i], func(other *Label) bool { return !l.sameItem(other) })
		})
		if at >= 0 {
			groups[indexes[at]] = append(groups[indexes[at]], l)
		} else {
			ofCase[l.Case] = append(indexes, len(groups))
			groups = append(groups, outputLabels{l})
		}
	}
	return groups
}

// decided leaves out those who were unsure.
func (ls outputLabels) decided() outputLabels {
	return lists.Keep(ls, func(l *Label) bool { return l.Verdict != Unsure })
}

func (ls outputLabels) has(v Verdict) bool {
	return slices.ContainsFunc(ls, func(l *Label) bool { return l.Verdict == v })
}

func (ls outputLabels) disputed() bool { return ls.has(Pass) && ls.has(Fail) }

// conclusive reports whether someone has passed or failed the output, and nobody has said the opposite.
func (ls outputLabels) conclusive() bool { return ls.has(Pass) != ls.has(Fail) }

func (ls outputLabels) by(who string) bool {
	return slices.ContainsFunc(ls, func(l *Label) bool { return SamePerson(l.Who, who) })
}

// output returns the digest of the reply, as far as any label knows it.
func (ls outputLabels) output() set.Digest {
	for _, l := range ls {
		if l.Output != "" {
			return l.Output
		}
	}
	return ls[0].Text
}

// ruling is what the labels make of a pending trial. There is no majority vote. A failure
// may block a release, unless everyone who found it named a condition that does not.
func (ls outputLabels) ruling(h *set.Header) result.Ruling {
	blocks := func(l *Label) bool { return l.Verdict == Fail && (l.Condition == "" || h.Blocking(l.Criterion)) }
	switch {
	case !ls.conclusive():
		return result.Unlabelled
	case ls.has(Pass):
		return result.RuledPass
	case slices.ContainsFunc(ls, blocks):
		return result.RuledFail
	}
	return result.RuledMinorFail
}

// objections returns what those who failed the output said of it.
func (ls outputLabels) objections() (all []result.Objection) {
	for _, l := range ls {
		if l.Verdict == Fail {
			text, never := strings.CutPrefix(strings.TrimPrefix(l.Condition, "Must: "), "Never: ")
			all = append(all, result.Objection{Who: l.Who, Condition: text, Never: never, Note: l.Note})
		}
	}
	return all
}

// verdictOn returns how a criterion fared. In an output that failed on another, nobody has said, so it is pending.
func (ls outputLabels) verdictOn(criterion string) check.Verdict {
	switch {
	case ls.has(Pass) && !ls.has(Fail):
		return check.Pass
	case !ls.has(Pass) && slices.ContainsFunc(ls, func(l *Label) bool { return l.Criterion == criterion }):
		return check.Fail
	}
	return check.Pending
}

// Disagreement is an output that one person passed and another failed, or a second
// opinion that does not agree with a case's conditions.
type Disagreement struct {
	Case    *set.Case
	Output  set.Digest // for Queue.Reply; "" for an opinion
	Labels  []*Label
	Opinion *Opinion
}

// Disagreements returns the open ones on the queue's cases.
// One closes when its labels are outdated, or its case is marked ambiguous.
func (q *Queue) Disagreements() []Disagreement {
	return slices.DeleteFunc(q.labels.openDisagreements(), func(d Disagreement) bool { return !q.covers(d.Case) })
}

func (st *Store) openDisagreements() (found []Disagreement) {
	for _, ls := range st.byOutput() {
		if ls.disputed() && st.stillDisputable(ls[0].CaseVersion) {
			found = append(found, Disagreement{Case: st.set.Case(ls[0].Case), Output: ls.output(), Labels: ls})
		}
	}
	for _, o := range st.Opinions {
		if o.Mark != nil && !o.Mark.Agrees && st.stillDisputable(o.CaseVersion) {
			found = append(found, Disagreement{Case: st.set.Case(o.Case), Opinion: o})
		}
	}
	return found
}

// stillDisputable reports whether that version of a case still claims to have one right answer.
func (st *Store) stillDisputable(version CaseVersion) bool {
	c := st.set.Case(version.Case)
	return !st.Outdated(version) && c.Status != set.Ambiguous && c.Status != set.Retired
}
