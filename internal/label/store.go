package label

import (
	"cmp"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Store is everyone's labels and second opinions. Neither it nor a Queue made from it is safe for concurrent use.
type Store struct {
	recordFolder
	Labels   []*Label   // less those taken back; oldest first
	Opinions []*Opinion // oldest first

	withdrawn []*Opinion // those taken back
	setWide   set.Digest // of today's set-wide conditions
	byCase    map[string][]*Label
}

// Open reads a set's labels and second opinions.
func Open(s *set.Set) (*Store, error) {
	st := &Store{setWide: setWideDigest(&s.Header)}
	st.recordFolder = recordFolder{set: s, dir: set.LabelsDir, index: st.indexRecords}
	return st, st.Refresh()
}

func (st *Store) indexRecords(records []*record) {
	st.Labels, st.Opinions, st.withdrawn = nil, nil, nil
	st.byCase = map[string][]*Label{}
	retracted := map[string]bool{}
	marks := map[string]*OpinionMark{} // the latest, by markID
	for _, r := range records {
		if r.Retraction != nil {
			retracted[r.Retraction.Label] = true
			delete(marks, r.Retraction.Label)
		} else if r.Mark != nil {
			marks[markID(r.Mark.Opinion)] = r.Mark
		}
	}
	for _, r := range records {
		// Two branches may each hold one person's label of one output. The first stands.
		if l := r.Label; l != nil && !retracted[l.ID] && st.earlier(l) == nil {
			st.Labels = append(st.Labels, l)
			st.byCase[l.Case] = append(st.byCase[l.Case], l)
		} else if o := r.Opinion; o != nil && retracted[o.ID] {
			st.withdrawn = append(st.withdrawn, o)
		} else if o != nil {
			o.Mark = marks[markID(o.ID)]
			st.Opinions = append(st.Opinions, o)
		}
	}
	st.Opinions = lists.DistinctBy(st.Opinions, func(o *Opinion) string { return o.ID })
}

// earlier returns the label that l's person has already given to l's output, or nil.
func (st *Store) earlier(l *Label) *Label { return l.duplicateIn(st.byCase[l.Case]) }

// duplicateIn returns the label that l's person gave to l's output, or nil.
func (l *Label) duplicateIn(labels []*Label) *Label {
	for _, other := range labels {
		if other.sameItem(l) && SamePerson(other.Who, l.Who) {
			return other
		}
	}
	return nil
}

// sameItem reports whether two labels are of one output, for one version of a case.
func (l *Label) sameItem(other *Label) bool {
	sameReply := l.Output == "" || other.Output == "" || l.Output == other.Output
	return l.Text == other.Text && sameReply && l.same(other.CaseVersion)
}

// shared reports whether anyone else has labelled l's output.
func (st *Store) shared(l *Label) bool {
	return slices.ContainsFunc(st.byCase[l.Case], func(other *Label) bool {
		return other.sameItem(l) && other.Verdict != Unsure && !SamePerson(other.Who, l.Who)
	})
}

// Outdated reports whether the case, or a criterion or set-wide condition that
// applies to it, has changed since.
func (st *Store) Outdated(version CaseVersion) bool {
	c := st.set.Case(version.Case)
	return c == nil || c.Digest != version.Digest || !st.sharedRulesUnchanged(version)
}

func (st *Store) sharedRulesUnchanged(version CaseVersion) bool {
	for id, digest := range version.Criteria {
		if digest != criterionDigest(&st.set.Header, id) {
			return false
		}
	}
	return version.SetWide == st.setWide
}

// add stores a label, unless its person has labelled that output; then it returns that label.
// A verdict takes the place of an earlier Unsure.
func (st *Store) add(l *Label) (*Label, error) {
	err := st.change(func(lines newLines) error {
		earlier := st.earlier(l)
		l.ID, l.Time = result.NewID(), st.now()
		switch {
		case earlier == nil:
			return st.put(lines, l.Who, record{Label: l})
		case earlier.Verdict == Unsure && l.Verdict != Unsure:
			return cmp.Or(st.retract(lines, earlier), st.put(lines, l.Who, record{Label: l}))
		case earlier.Verdict != l.Verdict:
			return fault.Refused("%s has already labelled this output %s", l.Who, earlier.Verdict).
				WithHint("undo that label first")
		}
		l = earlier
		return nil
	})
	return l, err
}

// undoWindow is long enough to notice a slip, and too short to talk the output over with someone.
const undoWindow = 10 * time.Minute

// Undo takes back one of a person's labels, and returns it. It returns nil if the queue's cases have no such label.
// Once someone else has labelled the same output it is allowed only for a few minutes, or it would be a vote.
func (q *Queue) Undo(who, labelID string) (undone *Label, err error) {
	st := q.labels
	err = st.change(func(lines newLines) error {
		i := slices.IndexFunc(st.Labels, func(l *Label) bool {
			return l.ID == labelID && q.scope.Shows(st.set, st.set.Case(l.Case))
		})
		if i < 0 {
			return nil
		}
		undone = st.Labels[i]
		switch {
		case !SamePerson(undone.Who, who):
			return fault.Bad("%s has no such label to undo", who)
		case undone.Verdict != Unsure && st.shared(undone) && calendar.Now().Sub(undone.Time) > undoWindow:
			return fault.Refused("someone else has labelled this output too, so the label stands").
				WithHint("if you disagree, reword the condition or mark the case ambiguous")
		}
		return st.retract(lines, undone)
	})
	return undone, err
}

func (st *Store) retract(lines newLines, l *Label) error {
	return st.put(lines, l.Who, record{Retraction: &retraction{l.ID, l.Case, st.now()}})
}

// AtStake counts the labels that a rewording would outdate.
type AtStake struct {
	Labels    int
	Protected int // those of them on protected cases
}

func (st *Store) atStake(touched func(*Label) bool) (stake AtStake) {
	for _, l := range st.Labels {
		if touched(l) && !st.Outdated(l.CaseVersion) {
			stake.Labels++
			if !access.Public.Covers(st.set, st.set.Case(l.Case)) {
				stake.Protected++
			}
		}
	}
	return stake
}

// OnCase counts the labels that lean on a case's request and conditions, as those of its variants do.
func (st *Store) OnCase(id string) AtStake {
	return st.atStake(func(l *Label) bool { return l.Case == id || st.caseOrStub(l.Case).VariantOf == id })
}

// OnRule counts the labels that lean on a criterion or, for "", on the set-wide conditions.
func (st *Store) OnRule(criterion string) AtStake {
	return st.atStake(func(l *Label) bool { return criterion == "" || l.Criteria[criterion] != "" })
}
