package label

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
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

// AgreementOptions narrow what is measured.
type AgreementOptions struct {
	Since calendar.Date // count only what was labelled from this day on
}

func (o AgreementOptions) counts(t time.Time) bool { return o.Since == "" || calendar.Of(t) >= o.Since }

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

// Agreement measures agreement on the first item of each family that two people
// decided. Outdated labels count: mending the disputed cases of a sample leaves the
// rest of the set as it was, and dropping them would always end at perfect agreement.
func (b *Book) Agreement(o AgreementOptions) *Agreement {
	items := b.doubleLabelled(o)
	a := &Agreement{Outputs: agree(items), Encrypted: b.Encrypted, Criteria: byCriterion(items)}
	a.Agreement = a.Outputs
	for _, p := range items {
		a.count(p.doubled(), p.split() && !b.disputable(p[0].Basis))
	}
	for _, group := range result.Group(items, func(p panel) []string { return []string{b.bookkeeping(p[0].Case).Capability} }) {
		a.Capabilities = append(a.Capabilities, doc.Entry[stats.Agreement]{Name: group.Name, Value: agree(group.Value)})
	}
	b.countOpinions(a, o)
	if a.Items > 0 {
		a.Source = FromOutputs
	}
	if a.Opinions.Items > 0 && (a.Items == 0 || a.Opinions.LabelError.Estimate > a.LabelError.Estimate) {
		a.Source, a.LabelError, a.Ceiling = FromOpinions, a.Opinions.LabelError, a.Opinions.Ceiling
	}
	b.countLabels(a, o)
	b.listDisagreements(a)
	return a
}

func (a *Agreement) count(at time.Time, mended bool) {
	if a.Measured = max(a.Measured, calendar.Of(at)); mended {
		a.Mended++
	}
}

// bookkeeping returns a case's family and capability. A removed case is a family of its own.
func (b *Book) bookkeeping(id string) *set.Case {
	if c := b.set.Case(id); c != nil {
		return c
	}
	return &set.Case{Family: id}
}

// doubled returns when a panel of two or more got its second label.
func (p panel) doubled() time.Time { return p[1].Time }

// doubleLabelled takes each family's first item, which was labelled before people could talk the case over.
func (b *Book) doubleLabelled(o AgreementOptions) []panel {
	var items []panel
	for _, p := range b.panels() {
		if p = slices.DeleteFunc(p.decided(), func(l *Label) bool { return !o.counts(l.Time) }); len(p) > 1 {
			items = append(items, p)
		}
	}
	shuffle(items, func(p panel) set.Digest { return lot("item", p[0].Case, p[0].Text) })
	slices.SortStableFunc(items, func(x, y panel) int { return x.doubled().Compare(y.doubled()) })
	return firstOfEach(items, func(p panel) string { return b.bookkeeping(p[0].Case).Family })
}

func firstOfEach[T any](items []T, group func(T) string) []T {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		again := seen[group(item)]
		seen[group(item)] = true
		return again
	})
}

func agree(items []panel) stats.Agreement {
	numbers := map[string]int{}
	numbered := make([][]stats.Label, len(items))
	for i, p := range items {
		for _, l := range p {
			if _, ok := numbers[person(l.Who)]; !ok {
				numbers[person(l.Who)] = len(numbers)
			}
			numbered[i] = append(numbered[i], stats.Label{Labeller: numbers[person(l.Who)], Category: slices.Index([]Verdict{Fail, Pass}, l.Verdict)})
		}
	}
	return stats.Agree(numbered, verdictsToChoose)
}

func byCriterion(items []panel) []CriterionAgreement {
	criteria := []CriterionAgreement{}
	for _, group := range result.Group(items, func(p panel) []string { return slices.Collect(maps.Keys(p[0].Criteria)) }) {
		c := CriterionAgreement{Criterion: group.Name, Agreement: agree(group.Value)}
		for _, p := range group.Value {
			if p.split() && slices.ContainsFunc(p, func(l *Label) bool { return l.Criterion == group.Name }) {
				c.Disputed++
			}
		}
		criteria = append(criteria, c)
	}
	slices.SortStableFunc(criteria, func(x, y CriterionAgreement) int {
		return cmp.Or(y.Disputed-x.Disputed, cmp.Compare(x.Observed.Estimate, y.Observed.Estimate))
	})
	return criteria
}

// countOpinions takes the author of the conditions and the second person as two labellers.
func (b *Book) countOpinions(a *Agreement, o AgreementOptions) {
	var marked []*Opinion
	for _, opinion := range b.Opinions {
		switch {
		case !o.counts(opinion.Time):
		case opinion.Mark == nil:
			a.Opinions.Unmarked++
		default:
			marked = append(marked, opinion)
		}
	}
	marked = firstOfEach(marked, func(o *Opinion) string { return b.bookkeeping(o.Case).Family })
	agreeing := 0
	for _, opinion := range marked {
		if a.count(opinion.Mark.Time, !opinion.Mark.Agrees && !b.disputable(opinion.Basis)); opinion.Mark.Agrees {
			agreeing++
		}
	}
	a.Opinions.Items, a.Opinions.Observed = len(marked), stats.Proportion(agreeing, len(marked)).Interval()
	a.Opinions.LabelError = stats.LabelError(a.Opinions.Observed, verdictsToChoose)
	a.Opinions.Ceiling = 1 - a.Opinions.LabelError.Estimate
}

func (b *Book) countLabels(a *Agreement, o AgreementOptions) {
	a.Labellers = []string{}
	for _, l := range b.Labels {
		if !o.counts(l.Time) {
			continue
		}
		a.Labels, a.Labellers = a.Labels+1, append(a.Labellers, l.Who)
		if l.Verdict == Unsure {
			a.Unsure++
		}
	}
	a.Labellers = firstOfEach(a.Labellers, person)
	slices.Sort(a.Labellers)
}

func (b *Book) listDisagreements(a *Agreement) {
	a.Disagreements = []OpenDisagreement{}
	for _, d := range b.openDisagreements() {
		if !access.Public.Covers(b.set, d.Case) {
			a.Protected++
			continue
		}
		open := OpenDisagreement{Case: d.Case.ID, Source: FromOutputs, Output: d.Output}
		for _, l := range d.Labels {
			open.Views = append(open.Views, View{l.Who, l.Verdict, l.Condition, l.Note})
		}
		if d.Opinion != nil {
			open.Source, open.Views = FromOpinions, []View{{Labeller: d.Opinion.Who, Note: d.Opinion.Mark.Note}}
		}
		a.Disagreements = append(a.Disagreements, open)
	}
}
