package label

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// verdictsToChoose is the number of categories: pass and fail, or agreeing and not.
const verdictsToChoose = 2

// Source is where an estimate of the label error comes from.
type Source string

// The sources.
const (
	FromOutputs  Source = "outputs"
	FromOpinions Source = "second_opinions"
)

// Agreement says how far people agree. Items, Observed and the coefficients are of
// their labels on outputs; LabelError and Ceiling are the worse of the two sources.
type Agreement struct {
	stats.Agreement
	Source   Source        `json:"source"`   // of LabelError; "" if it was never measured
	Measured calendar.Date `json:"measured"` // when an item was last added

	Outputs  stats.Agreement  `json:"outputs"`
	Opinions OpinionAgreement `json:"second_opinions"`

	Capabilities doc.Map[stats.Agreement] `json:"capabilities"`
	Criteria     []CriterionAgreement     `json:"criteria"` // the most disputed first

	Labellers []string `json:"labellers"`
	Labels    int      `json:"labels"`
	Unsure    int      `json:"unsure"`    // labels, which no figure counts
	Mended    int      `json:"mended"`    // counted disagreements that have been closed since
	Encrypted int      `json:"encrypted"` // records left out for want of a key

	Disagreements []OpenDisagreement `json:"disagreements"`
	Protected     int                `json:"protected_disagreements"` // open too, but not named
}

// OpinionAgreement says how often a second opinion agreed with a case's conditions.
type OpinionAgreement struct {
	Items      int            `json:"items"`
	Observed   stats.Estimate `json:"observed"`
	LabelError stats.Estimate `json:"label_error"`
	Ceiling    stats.Number   `json:"ceiling"`
	Unmarked   int            `json:"unmarked"`
}

// CriterionAgreement is the agreement on the outputs to which a criterion applied.
type CriterionAgreement struct {
	Criterion string `json:"criterion"`
	Disputed  int    `json:"disputed"` // disagreements in which someone failed the output on it
	stats.Agreement
}

// OpenDisagreement is a Disagreement without its case's text.
type OpenDisagreement struct {
	Case   string     `json:"case"`
	Source Source     `json:"source"`
	Output set.Digest `json:"output,omitempty"`
	Views  []View     `json:"labels"`
}

// View is one person's side of a disagreement.
type View struct {
	Labeller  string  `json:"labeller"`
	Verdict   Verdict `json:"verdict,omitempty"` // "" in a second opinion
	Condition string  `json:"condition,omitempty"`
	Note      string  `json:"note,omitempty"`
}

// Estimate returns the label error, or nil if it was never measured.
func (a *Agreement) Estimate() *stats.Estimate {
	if a.Source == "" {
		return nil
	}
	return &a.LabelError
}

// ErrorItems returns the number of items behind LabelError.
func (a *Agreement) ErrorItems() int {
	if a.Source == FromOpinions {
		return a.Opinions.Items
	}
	return a.Items
}

// Agreement measures agreement on the first item of each family that two people decided, from a day on if since
// is not "". Outdated labels count: mending the disputed cases of a sample leaves the rest of the set as it was,
// and dropping them would always end at perfect agreement.
func (st *Store) Agreement(since calendar.Date) *Agreement {
	tooEarly := func(t time.Time) bool { return since != "" && calendar.Of(t) < since }
	items := st.doubleLabelled(tooEarly)
	a := &Agreement{Outputs: agree(items), Encrypted: st.Encrypted, Criteria: byCriterion(items)}
	a.Agreement = a.Outputs
	for _, item := range items {
		a.noteItem(item[1].Time, item.disputed() && !st.stillDisputable(item[0].CaseVersion))
	}
	capability := func(item outputLabels) []string { return []string{st.caseOrStub(item[0].Case).Capability} }
	for _, group := range result.Group(items, capability) {
		a.Capabilities = append(a.Capabilities, doc.Entry[stats.Agreement]{Name: group.Name, Value: agree(group.Value)})
	}
	st.countOpinions(a, tooEarly)
	if a.Items > 0 {
		a.Source = FromOutputs
	}
	if a.Opinions.Items > 0 && (a.Items == 0 || a.Opinions.LabelError.Estimate > a.LabelError.Estimate) {
		a.Source = FromOpinions
		a.LabelError, a.Ceiling = a.Opinions.LabelError, a.Opinions.Ceiling
	}
	labels := lists.Keep(st.Labels, func(l *Label) bool { return !tooEarly(l.Time) })
	a.Labellers = labellersOf(labels)
	a.Labels = len(labels)
	a.Unsure = len(labels) - len(outputLabels(labels).decided())
	st.listDisagreements(a)
	return a
}

// noteItem takes in when an item got its second verdict, and whether it was a disagreement that is now closed.
func (a *Agreement) noteItem(doubled time.Time, mended bool) {
	a.Measured = max(a.Measured, calendar.Of(doubled))
	if mended {
		a.Mended++
	}
}

// caseOrStub stands in for a removed case with one that is a family of its own, and has no capability.
func (st *Store) caseOrStub(id string) *set.Case {
	if c := st.set.Case(id); c != nil {
		return c
	}
	return &set.Case{Family: id}
}

// doubleLabelled takes each family's first item to get a second label, which was before people could talk it over.
func (st *Store) doubleLabelled(tooEarly func(time.Time) bool) (items []outputLabels) {
	for _, labels := range st.byOutput() {
		counted := slices.DeleteFunc(labels.decided(), func(l *Label) bool { return tooEarly(l.Time) || l.NotBlind })
		if len(counted) > 1 {
			items = append(items, counted)
		}
	}
	// Imported labels all have one time, so chance decides among them.
	shuffle(items, func(item outputLabels) set.Digest { return randomKey("item", item[0].Case, item[0].Text) })
	slices.SortStableFunc(items, func(x, y outputLabels) int { return x[1].Time.Compare(y[1].Time) })
	return lists.DistinctBy(items, func(item outputLabels) string { return st.caseOrStub(item[0].Case).Family })
}

func agree(items []outputLabels) stats.Agreement {
	numbers := map[string]int{} // of the labellers
	numbered := make([][]stats.Label, len(items))
	for i, item := range items {
		for _, l := range item {
			who := person(l.Who)
			if _, ok := numbers[who]; !ok {
				numbers[who] = len(numbers)
			}
			category := slices.Index([]Verdict{Fail, Pass}, l.Verdict)
			numbered[i] = append(numbered[i], stats.Label{Labeller: numbers[who], Category: category})
		}
	}
	return stats.Agree(numbered, verdictsToChoose)
}

func byCriterion(items []outputLabels) []CriterionAgreement {
	criteria := []CriterionAgreement{}
	applied := func(item outputLabels) []string { return slices.Collect(maps.Keys(item[0].Criteria)) }
	for _, group := range result.Group(items, applied) {
		c := CriterionAgreement{Criterion: group.Name, Agreement: agree(group.Value)}
		c.Disputed = lists.Count(group.Value, func(item outputLabels) bool {
			return item.disputed() && slices.ContainsFunc(item, func(l *Label) bool { return l.Criterion == group.Name })
		})
		criteria = append(criteria, c)
	}
	slices.SortStableFunc(criteria, func(x, y CriterionAgreement) int {
		return cmp.Or(y.Disputed-x.Disputed, cmp.Compare(x.Observed.Estimate, y.Observed.Estimate))
	})
	return criteria
}

// countOpinions takes the author of the conditions and the second person as two labellers.
func (st *Store) countOpinions(a *Agreement, tooEarly func(time.Time) bool) {
	var marked []*Opinion
	for _, opinion := range st.Opinions {
		switch {
		case tooEarly(opinion.Time):
		case opinion.Mark == nil:
			a.Opinions.Unmarked++
		default:
			marked = append(marked, opinion)
		}
	}
	marked = lists.DistinctBy(marked, func(o *Opinion) string { return st.caseOrStub(o.Case).Family })
	for _, opinion := range marked {
		a.noteItem(opinion.Mark.Time, !opinion.Mark.Agrees && !st.stillDisputable(opinion.CaseVersion))
	}
	agreeing := lists.Count(marked, func(o *Opinion) bool { return o.Mark.Agrees })
	a.Opinions.Items = len(marked)
	a.Opinions.Observed = stats.Proportion(agreeing, len(marked)).Interval()
	a.Opinions.LabelError = stats.LabelError(a.Opinions.Observed, verdictsToChoose)
	a.Opinions.Ceiling = 1 - a.Opinions.LabelError.Estimate
}

// labellersOf returns the people's names in order, each as it was first spelt.
func labellersOf(labels []*Label) []string {
	spellings := lists.Distinct(lists.Map(labels, func(l *Label) string { return l.Who }))
	names := lists.DistinctBy(spellings, person)
	slices.Sort(names)
	return names
}

func (st *Store) listDisagreements(a *Agreement) {
	a.Disagreements = []OpenDisagreement{}
	for _, d := range st.openDisagreements() {
		if !access.Public.Covers(st.set, d.Case) {
			a.Protected++
			continue
		}
		open := OpenDisagreement{Case: d.Case.ID, Source: FromOutputs, Output: d.Output}
		open.Views = lists.Map(d.Labels, func(l *Label) View { return View{l.Who, l.Verdict, l.Condition, l.Note} })
		if d.Opinion != nil {
			open.Source, open.Views = FromOpinions, []View{{Labeller: d.Opinion.Who, Note: d.Opinion.Mark.Note}}
		}
		a.Disagreements = append(a.Disagreements, open)
	}
}
