package label

import (
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// panel is the labels of one output for one version of a case: one from each person, oldest first.
type panel []*Label

// panels groups all labels. One that knows only an output's text joins the first reply with that text.
func (b *Book) panels() []panel {
	var panels []panel
	ofCase := map[string][]int{}
	for _, l := range b.Labels {
		at := slices.IndexFunc(ofCase[l.Case], func(i int) bool {
			return !slices.ContainsFunc(panels[i], func(other *Label) bool { return !l.sameItem(other) })
		})
		if at < 0 {
			at, ofCase[l.Case], panels = len(ofCase[l.Case]), append(ofCase[l.Case], len(panels)), append(panels, nil)
		}
		panels[ofCase[l.Case][at]] = append(panels[ofCase[l.Case][at]], l)
	}
	return panels
}

// decided leaves out those who were unsure.
func (p panel) decided() panel {
	return slices.DeleteFunc(slices.Clone(p), func(l *Label) bool { return l.Verdict == Unsure })
}

func (p panel) has(v Verdict) bool {
	return slices.ContainsFunc(p, func(l *Label) bool { return l.Verdict == v })
}

func (p panel) split() bool { return p.has(Pass) && p.has(Fail) }

func (p panel) by(who string) bool {
	return slices.ContainsFunc(p, func(l *Label) bool { return SamePerson(l.Who, who) })
}

// output returns the digest of the reply, as far as any label knows it.
func (p panel) output() set.Digest {
	for _, l := range p {
		if l.Output != "" {
			return l.Output
		}
	}
	return p[0].Text
}

// ruling takes no vote. A failure may block unless everyone who found it named a
// condition that does not.
func (p panel) ruling(h *set.Header) result.Ruling {
	switch {
	case p.has(Pass) == p.has(Fail):
		return result.Unlabelled
	case p.has(Pass):
		return result.RuledPass
	case slices.ContainsFunc(p, func(l *Label) bool { return l.Verdict == Fail && (l.Condition == "" || h.Blocking(l.Criterion)) }):
		return result.RuledFail
	}
	return result.RuledMinorFail
}

// verdictOn leaves a criterion waiting in an output that failed on another: nobody said how it fared.
func (p panel) verdictOn(criterion string) check.Verdict {
	switch {
	case p.has(Pass) && !p.has(Fail):
		return check.Pass
	case !p.has(Pass) && slices.ContainsFunc(p, func(l *Label) bool { return l.Criterion == criterion }):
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

// Disagreements returns those that are open in a protected drawer, or else in dev and
// the inbox. One closes when its labels are outdated or its case is marked ambiguous.
func (b *Book) Disagreements(drawer set.Drawer) []Disagreement {
	return slices.DeleteFunc(b.openDisagreements(), func(d Disagreement) bool { return !b.covers(drawer, d.Case) })
}

func (b *Book) openDisagreements() (found []Disagreement) {
	for _, p := range b.panels() {
		if p.split() && b.disputable(p[0].Basis) {
			found = append(found, Disagreement{Case: b.set.Case(p[0].Case), Output: p.output(), Labels: p})
		}
	}
	for _, o := range b.Opinions {
		if o.Mark != nil && !o.Mark.Agrees && b.disputable(o.Basis) {
			found = append(found, Disagreement{Case: b.set.Case(o.Case), Opinion: o})
		}
	}
	return found
}

// disputable reports whether that version of a case still claims to have one right answer.
func (b *Book) disputable(basis Basis) bool {
	c := b.set.Case(basis.Case)
	return !b.Outdated(basis) && c.Status != set.Ambiguous && c.Status != set.Retired
}
