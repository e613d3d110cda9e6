package curate

import (
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Overlap is a part of a case that a person changed, and someone else too. A text is "" if the part is not there.
type Overlap struct{ Part, Was, Theirs, Mine string }

type merger struct {
	keepsTheirs bool // where both changed one thing
	overlaps    []Overlap
}

// Merge returns the edit as if the person had made it to the case as it is now. Where both changed one thing,
// it has the person's version, and an overlap says so. The case's conditions keep their places in the lists.
func (edit Edit) Merge(c *set.Case) (merged Edit, overlaps []Overlap) {
	var m merger
	merged = m.merge(edit, c)
	return merged, m.overlaps
}

// MergeKeepingTheirs is Merge with the other person's version wherever the two overlap.
func (edit Edit) MergeKeepingTheirs(c *set.Case) Edit {
	return (&merger{keepsTheirs: true}).merge(edit, c)
}

// Changes reports whether the person changed anything.
func (edit Edit) Changes() bool {
	return edit.Was != edit.Now || len(edit.Settled) > 0 || edit.rewrites()
}

func (edit Edit) rewrites() bool {
	return slices.ContainsFunc(slices.Concat(edit.Must, edit.Never), ConditionEdit.changes)
}

func (m *merger) merge(edit Edit, c *set.Case) (merged Edit) {
	was, theirs, mine := edit.Was, DetailsOf(c), edit.Now
	asIs := func(text string) string { return text }
	answer := func(a set.Answer) string { return doc.JSON(a).Text() }
	origin := func(o set.Origin) string { return phrase.Join(", ", string(o.Kind), string(o.Date), o.Ref, o.Who) }
	user := func(u set.SimulatedUser) string {
		limit := phrase.If(u.MaxTurns > 0, "at most "+phrase.Count(u.MaxTurns, "message"))
		return phrase.Join("\n", u.Goal, u.Knows.Text(), u.Manner, limit)
	}
	merged = Edit{Was: theirs, Settled: edit.Settled}
	merged.Now = Details{
		Input:      mergeValue(m, "The request", doc.JSON.Text, was.Input, theirs.Input, mine.Input),
		Solution:   mergeValue(m, "A right answer", answer, was.Solution, theirs.Solution, mine.Solution),
		Capability: mergeValue(m, "What it tests", asIs, was.Capability, theirs.Capability, mine.Capability),
		Critical:   mergeValue(m, "", nil, was.Critical, theirs.Critical, mine.Critical), // two values cannot overlap
		Origin:     mergeValue(m, "Where it came from", origin, was.Origin, theirs.Origin, mine.Origin),
		LabelledBy: mergeValue(m, "Conditions by", asIs, was.LabelledBy, theirs.LabelledBy, mine.LabelledBy),
		User:       mergeValue(m, "The user", user, was.User, theirs.User, mine.User),
		Given:      theirs.Given,
	}
	merged.Must = m.mergeList("Must", edit.Must, c.Must)
	merged.Never = m.mergeList("Never", edit.Never, c.Never)
	forAnotherRequest := was.Given != theirs.Given && merged.rewrites()
	if forAnotherRequest && m.keepsTheirs && (mine.Input == was.Input || mine.Input != merged.Now.Input) {
		merged.Must, merged.Never = unchanged(c.Must), unchanged(c.Never)
	}
	if forAnotherRequest && mine.Input == was.Input {
		part := "The request, or what comes with it, for which you wrote conditions"
		m.overlaps = append(m.overlaps, Overlap{part, was.Input.Text(), theirs.Input.Text(), was.Input.Text()})
	}
	return merged
}

func mergeValue[T comparable](m *merger, part string, words func(T) string, was, theirs, mine T) T {
	if mine == was {
		return theirs
	}
	if theirs != was && theirs != mine {
		m.overlaps = append(m.overlaps, Overlap{part, words(was), words(theirs), words(mine)})
		if m.keepsTheirs {
			return theirs
		}
	}
	return mine
}

func (edit ConditionEdit) changes() bool { return textOf(edit.Was) != textOf(edit.Now) }

// textOf identifies a condition, which may be nil.
func textOf(c *condition.Condition) doc.JSON {
	if c == nil {
		return ""
	}
	return set.SortedConditions([]condition.Condition{*c})
}

func wordsOf(c *condition.Condition) string {
	if c == nil {
		return ""
	}
	return c.Words() + phrase.If(c.Criterion != "", " ("+c.Criterion+")")
}

func (m *merger) mergeList(part string, mine []ConditionEdit, theirs []condition.Condition) []ConditionEdit {
	merged := unchanged(theirs)
	places := placesIn(theirs, mine)
	for i, edit := range mine {
		var their *condition.Condition
		if places[i] >= 0 {
			their = &theirs[places[i]]
		}
		theyAddedIt := func(c condition.Condition) bool { return textOf(&c) == textOf(edit.Now) }
		switch {
		case !edit.changes(), textOf(their) == textOf(edit.Now):
			continue
		case edit.Was == nil && slices.ContainsFunc(kept(merged), theyAddedIt):
			continue
		case textOf(their) != textOf(edit.Was):
			m.overlaps = append(m.overlaps, Overlap{part, wordsOf(edit.Was), wordsOf(their), wordsOf(edit.Now)})
			if m.keepsTheirs {
				continue
			}
		}
		if their == nil {
			merged = append(merged, ConditionEdit{Now: edit.Now})
		} else {
			merged[places[i]].Now = edit.Now
		}
	}
	return merged
}

// placesIn returns where in a list each condition that the edits began with is now, or -1. One that is not there
// as it was is taken to have become the first new one between its neighbours.
func placesIn(list []condition.Condition, edits []ConditionEdit) []int {
	places := slices.Repeat([]int{-1}, len(edits))
	taken := make([]bool, len(list))
	texts := lists.Map(list, func(c condition.Condition) doc.JSON { return textOf(&c) })
	for i, edit := range edits {
		if at := slices.Index(texts, textOf(edit.Was)); edit.Was != nil && at >= 0 {
			places[i], taken[at], texts[at] = at, true, ""
		}
	}
	next := 0
	for i, edit := range edits {
		if places[i] < 0 && edit.Was != nil && next < len(list) && !taken[next] {
			places[i], taken[next] = next, true
		}
		if places[i] >= 0 {
			next = places[i] + 1
		}
	}
	return places
}
