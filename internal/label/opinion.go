package label

import (
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// OpinionText is what a person takes to be right for a case: an answer, or what must
// and must never appear, or both.
type OpinionText struct {
	Answer string   `json:"answer,omitempty"`
	Must   []string `json:"must,omitempty"`
	Never  []string `json:"never,omitempty"`
}

// Opinion is a second person's view of a case, given without seeing its conditions.
type Opinion struct {
	ID string `json:"id"`
	CaseVersion
	OpinionText
	Who  string    `json:"who"`
	Time time.Time `json:"time"`

	Mark *OpinionMark `json:"-"` // nil until it has been held against the conditions
}

// OpinionMark says whether an opinion and its case's conditions agree.
type OpinionMark struct {
	Opinion string    `json:"opinion"`
	Case    string    `json:"case"`
	Agrees  bool      `json:"agrees"`
	Note    string    `json:"note,omitempty"`
	Who     string    `json:"who"`
	Time    time.Time `json:"time"`
}

// DefaultShare is the part of the cases, and of the labelled outputs, that goes to a second person.
const DefaultShare = 0.2

// OpinionWork is what is left for a person. Unmarked comes first: those opinions are
// saved, so their cases' conditions may be shown. Of Cases, only what a system sees may be.
type OpinionWork struct {
	Unmarked []*Opinion
	Cases    []*set.Case
	Done     int // opinions of theirs that are marked and not outdated
	More     int // cases outside the sample on which they could give one too
}

// OpinionWork draws the cases on which a person's second opinion is wanted: never one whose conditions they
// wrote, have read, or have seen beside an output or an earlier opinion.
func (q *Queue) OpinionWork(p Person) (work OpinionWork) {
	given := map[string]bool{} // the cases that have a current opinion
	seen := q.labels.seenBy(p.Name)
	for _, opinion := range q.labels.Opinions {
		current := q.current(opinion.CaseVersion)
		given[opinion.Case] = given[opinion.Case] || current
		switch {
		case !current || !SamePerson(opinion.Who, p.Name):
		case opinion.Mark == nil:
			work.Unmarked = append(work.Unmarked, opinion)
		default:
			work.Done++
		}
	}
	cases := q.labels.set.Where(func(c *set.Case) bool {
		return q.covers(c) && c.Finished() && c.VariantOf == "" && c.Status != set.Ambiguous
	})
	sample := newSecondLookSample(*q.options.Share)
	for _, c := range cases {
		sample.add(c, given[c.ID])
	}
	shuffle(cases, func(c *set.Case) set.Digest { return randomKey("0 opinion", c.ID) })
	var others []*set.Case
	for _, c := range cases {
		if seen[c.Family] || SamePerson(c.LabelledBy, p.Name) {
			continue
		}
		// A case that they have read keeps its place in the sample, for someone else.
		switch drawn := sample.take(c); {
		case p.hasRead(c):
		case drawn:
			work.Cases = append(work.Cases, c)
		case !given[c.ID]:
			others = append(others, c)
		}
	}
	work.More = len(others)
	if p.wantsMore() {
		work.Cases, work.More = append(work.Cases, others...), 0
	}
	return work
}

// seenBy returns the families whose conditions the records show a person to have seen.
func (st *Store) seenBy(who string) map[string]bool {
	seen := map[string]bool{}
	for _, opinion := range slices.Concat(st.Opinions, st.withdrawn) {
		if SamePerson(opinion.Who, who) {
			seen[st.caseOrStub(opinion.Case).Family] = true
		}
	}
	for _, l := range st.Labels {
		if SamePerson(l.Who, who) {
			seen[st.caseOrStub(l.Case).Family] = true
		}
	}
	return seen
}

// ErrEmptyOpinion is GiveOpinion's answer to a person who has written nothing.
var ErrEmptyOpinion = fault.Bad("write the right answer, or something that must or must never appear")

// GiveOpinion stores what a person wrote about a case. Only then may they see its conditions.
func (q *Queue) GiveOpinion(p Person, c *set.Case, text OpinionText) (*Opinion, error) {
	st, who := q.labels, p.Name
	text = OpinionText{strings.TrimSpace(text.Answer), nonBlank(text.Must), nonBlank(text.Never)}
	switch {
	case p.hasRead(c):
		return nil, fault.Refused("you have read this case’s conditions, so the second opinion must be someone else’s")
	case text.Answer == "" && len(text.Must)+len(text.Never) == 0:
		return nil, ErrEmptyOpinion
	case c.Encrypted() || !c.Finished():
		return nil, fault.Bad("this case has no conditions at hand to hold an opinion against")
	case SamePerson(c.LabelledBy, who):
		return nil, fault.Refused("%s wrote this case's conditions, so the second opinion must be someone else's", who)
	}
	opinion := &Opinion{ID: result.NewID(), CaseVersion: versionOf(&st.set.Header, c), OpinionText: text, Who: who}
	return opinion, st.change(func(lines newLines) error {
		mine := func(o *Opinion) bool { return o.Case == c.ID && SamePerson(o.Who, who) }
		if slices.ContainsFunc(st.Opinions, mine) || slices.ContainsFunc(st.withdrawn, mine) {
			return fault.Refused("%s has already given an opinion on this case, and has seen its conditions", who)
		}
		opinion.Time = st.now()
		return st.put(lines, who, record{Opinion: opinion})
	})
}

func nonBlank(lines []string) (trimmed []string) {
	for _, line := range lines {
		if text := strings.TrimSpace(line); text != "" {
			trimmed = append(trimmed, text)
		}
	}
	return trimmed
}

// ErrNoOpinion is MarkOpinion's answer if none of the queue's cases has that opinion.
var ErrNoOpinion = fault.Bad("there is no such second opinion")

// MarkOpinion stores whether an opinion agrees with the conditions. Whoever marked
// it can correct a slip for a few minutes; after that the mark stands.
func (q *Queue) MarkOpinion(who, opinionID string, agrees bool, note string) error {
	st := q.labels
	return st.change(func(lines newLines) error {
		i := slices.IndexFunc(st.Opinions, func(o *Opinion) bool {
			return o.ID == opinionID && q.scope.Shows(st.set, st.set.Case(o.Case))
		})
		if i < 0 {
			return ErrNoOpinion
		}
		o := st.Opinions[i]
		if o.Mark != nil && o.Mark.Agrees == agrees && o.Mark.Note == strings.TrimSpace(note) { // it was sent twice
			return nil
		}
		if o.Mark == nil && st.Outdated(o.CaseVersion) {
			return fault.Refused("the case changed while you were reading it, so nothing was saved")
		}
		if o.Mark != nil && (!SamePerson(o.Mark.Who, who) || st.now().Sub(o.Mark.Time) > undoWindow) {
			return fault.Refused("this opinion is already marked").
				WithHint("reword the conditions, or mark the case ambiguous")
		}
		return st.put(lines, who, record{Mark: &OpinionMark{o.ID, o.Case, agrees, strings.TrimSpace(note), who, st.now()}})
	})
}

// markID is what a retraction calls the mark of an opinion.
func markID(opinionID string) string { return "mark-" + opinionID }

// OpinionBy returns a person's opinion on a case as it is today, or nil.
func (q *Queue) OpinionBy(who string, c *set.Case) *Opinion {
	for _, o := range q.labels.Opinions {
		if o.Case == c.ID && SamePerson(o.Who, who) && q.current(o.CaseVersion) {
			return o
		}
	}
	return nil
}

// UndoOpinion takes back a person's opinion, or only its mark. They have seen the case's conditions, so without
// their opinion it goes to someone else. Both are allowed only for a few minutes, to correct a slip.
func (q *Queue) UndoOpinion(who, opinionID string, markOnly bool) error {
	st := q.labels
	return st.change(func(lines newLines) error {
		i := slices.IndexFunc(st.Opinions, func(o *Opinion) bool { return o.ID == opinionID })
		if i < 0 || markOnly && st.Opinions[i].Mark == nil {
			return ErrNoOpinion
		}
		o := st.Opinions[i]
		id, by, made := o.ID, o.Who, o.Time
		if markOnly {
			id, by, made = markID(o.ID), o.Mark.Who, o.Mark.Time
		}
		if !SamePerson(by, who) || st.now().Sub(made) > undoWindow {
			return fault.Refused("a second opinion can be taken back only for ten minutes, so this one stands").
				WithHint("if the conditions are wrong, reword them")
		}
		return st.put(lines, who, record{Retraction: &retraction{id, o.Case, st.now()}})
	})
}
