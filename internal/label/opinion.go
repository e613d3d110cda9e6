package label

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Words is what a person takes to be right for a case: an answer, or what must
// and must never appear, or both.
type Words struct {
	Answer string   `json:"answer,omitempty"`
	Must   []string `json:"must,omitempty"`
	Never  []string `json:"never,omitempty"`
}

// Opinion is a second person's view of a case, given without seeing its conditions.
type Opinion struct {
	ID string `json:"id"`
	Basis
	Words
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

func (b *Book) indexOpinions(opinions []*Opinion, marks []*OpinionMark) {
	slices.SortStableFunc(opinions, func(x, y *Opinion) int { return x.Time.Compare(y.Time) })
	slices.SortStableFunc(marks, func(x, y *OpinionMark) int { return x.Time.Compare(y.Time) })
	byID := map[string]*Opinion{}
	b.Opinions = nil
	for _, o := range opinions {
		if b.noteTime(o.Time); byID[o.ID] == nil {
			o.Mark, byID[o.ID], b.Opinions = nil, o, append(b.Opinions, o)
		}
	}
	for _, mark := range marks {
		if b.noteTime(mark.Time); byID[mark.Opinion] != nil {
			byID[mark.Opinion].Mark = mark
		}
	}
}

// DefaultShare is the part of the cases, and of the labelled outputs, that goes to a second person.
const DefaultShare = 0.2

// OpinionOptions choose the sample for second opinions.
type OpinionOptions struct {
	Drawer set.Drawer // a protected drawer, which the caller has decrypted and logged; else dev and the inbox
	Share  float64    // of each capability's families; 0 is DefaultShare
	Seed   int64
}

// OpinionWork is what is left for a person. Unmarked comes first: those opinions are
// saved, so their cases' conditions may be shown. Of Cases, only what a system sees may be.
type OpinionWork struct {
	Unmarked []*Opinion
	Cases    []*set.Case
	Done     int // opinions of theirs that are marked and not outdated
}

// OpinionWork draws the cases on which a person's second opinion is wanted: never
// one whose conditions they wrote, or have seen beside an output or an earlier opinion.
func (b *Book) OpinionWork(who string, o OpinionOptions) OpinionWork {
	var work OpinionWork
	given, seen := map[string]bool{}, map[string]bool{}
	for _, opinion := range b.Opinions {
		mine, current := SamePerson(opinion.Who, who), !b.Outdated(opinion.Basis)
		given[opinion.Case] = given[opinion.Case] || current
		seen[opinion.Case] = seen[opinion.Case] || mine
		switch {
		case !mine || !b.covers(o.Drawer, b.set.Case(opinion.Case)) || !current:
		case opinion.Mark == nil:
			work.Unmarked = append(work.Unmarked, opinion)
		default:
			work.Done++
		}
	}
	for _, l := range b.Labels {
		seen[l.Case] = seen[l.Case] || SamePerson(l.Who, who)
	}
	cases := b.set.Where(func(c *set.Case) bool {
		return b.covers(o.Drawer, c) && !c.Encrypted() && c.Finished() && c.VariantOf == "" && c.Status != set.Ambiguous
	})
	var share quota
	for _, c := range cases {
		share.count(c, given[c.ID])
	}
	share.fix(cmp.Or(o.Share, DefaultShare))
	shuffle(cases, func(c *set.Case) set.Digest { return lot(o.Seed, "opinion", c.ID) })
	for _, c := range cases {
		if !seen[c.ID] && !SamePerson(c.LabelledBy, who) && share.take(c) {
			work.Cases = append(work.Cases, c)
		}
	}
	return work
}

// GiveOpinion stores a person's words about a case. Only then may they see its conditions.
func (b *Book) GiveOpinion(who string, c *set.Case, words Words) (*Opinion, error) {
	words = Words{strings.TrimSpace(words.Answer), filled(words.Must), filled(words.Never)}
	switch {
	case words.Answer == "" && len(words.Must)+len(words.Never) == 0:
		return nil, fault.Bad("write the right answer, or something that must or must never appear")
	case c.Encrypted() || !c.Finished():
		return nil, fault.Bad("this case has no conditions at hand to hold an opinion against")
	case SamePerson(c.LabelledBy, who):
		return nil, fault.Refused("%s wrote this case's conditions, so the second opinion must be someone else's", who)
	}
	opinion := &Opinion{ID: result.NewID(), Basis: basisOf(&b.set.Header, c), Words: words, Who: strings.TrimSpace(who)}
	err := b.change(func(lines batch) error {
		if slices.ContainsFunc(b.Opinions, func(o *Opinion) bool { return o.Case == c.ID && SamePerson(o.Who, who) }) {
			return fault.Refused("%s has already given an opinion on this case, and has seen its conditions", who)
		}
		opinion.Time = b.now()
		return b.put(lines, who, record{Opinion: opinion})
	})
	return opinion, err
}

func filled(lines []string) (kept []string) {
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}

// Opinion returns the opinion with that id, or nil.
func (b *Book) Opinion(id string) *Opinion {
	if i := slices.IndexFunc(b.Opinions, func(o *Opinion) bool { return o.ID == id }); i >= 0 {
		return b.Opinions[i]
	}
	return nil
}

// MarkOpinion stores whether an opinion agrees with the conditions. Whoever marked
// it can correct a slip for a few minutes; after that the mark stands.
func (b *Book) MarkOpinion(who, opinionID string, agrees bool, note string) error {
	return b.change(func(lines batch) error {
		o, now := b.Opinion(opinionID), b.now()
		switch {
		case o == nil:
			return fault.Bad("there is no such second opinion")
		case o.Mark != nil && (!SamePerson(o.Mark.Who, who) || now.Sub(o.Mark.Time) > undoWindow):
			return fault.Refused("this opinion is already marked").WithHint("reword the conditions, or mark the case ambiguous")
		}
		return b.put(lines, who, record{Mark: &OpinionMark{o.ID, o.Case, agrees, strings.TrimSpace(note), strings.TrimSpace(who), now}})
	})
}
