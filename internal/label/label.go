// Package label keeps what people say about a set: their verdicts on outputs, their
// second opinions on cases and their attempts to solve them. From these it measures
// how far people agree, and how far the automatic verdicts agree with them.
package label

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Verdict is what a person makes of an output.
type Verdict string

// The verdicts. Unsure abstains: it settles nothing, and contradicts nobody.
const (
	Pass   Verdict = "pass"
	Fail   Verdict = "fail"
	Unsure Verdict = "unsure"
)

func (v Verdict) known() bool { return v == Pass || v == Fail || v == Unsure }

// Reason says how an output came to be labelled.
type Reason string

// The reasons. Only Sampled outputs are a random sample of a run.
const (
	Pending  Reason = "pending" // a trial waited for it
	Second   Reason = "second"  // one other person had labelled it
	Sampled  Reason = "sample"  // it was drawn from a run's graded outputs
	Imported Reason = "import"  // it came in a file that does not say
)

// CaseVersion is the version of a case that a person had before them.
type CaseVersion struct {
	Case     string                `json:"case"`
	Digest   set.Digest            `json:"digest"`
	SetWide  set.Digest            `json:"set_wide,omitempty"` // of the set-wide conditions, if there were any
	Criteria map[string]set.Digest `json:"criteria,omitempty"` // of the text of each criterion that applied
}

// versionOf returns the present version of a case, which must be decrypted.
func versionOf(h *set.Header, c *set.Case) CaseVersion {
	version := CaseVersion{Case: c.ID, Digest: c.Digest, SetWide: setWideDigest(h), Criteria: map[string]set.Digest{}}
	condition.Walk(func(cond *condition.Condition) {
		if cond.Criterion != "" {
			version.Criteria[cond.Criterion] = criterionDigest(h, cond.Criterion)
		}
	}, c.Must, c.Never, h.Must, h.Never)
	return version
}

func setWideDigest(h *set.Header) set.Digest {
	if len(h.Must)+len(h.Never) == 0 {
		return ""
	}
	return set.Sum([]byte(set.SortedConditions(h.Must) + set.SortedConditions(h.Never)))
}

// criterionDigest leaves out whether the criterion blocks, which alters nobody's verdict.
func criterionDigest(h *set.Header, id string) set.Digest {
	criterion, _ := h.Rubric.Get(id)
	return set.Sum([]byte(strings.Join(strings.Fields(criterion.Text), " ")))
}

func (b CaseVersion) same(other CaseVersion) bool {
	return b.Case == other.Case && b.Digest == other.Digest && b.SetWide == other.SetWide &&
		maps.Equal(b.Criteria, other.Criteria)
}

// Label is one person's verdict on one output for one version of a case.
type Label struct {
	ID string `json:"id"`
	CaseVersion
	Judged bool `json:"judged,omitzero"` // a judged condition applied

	Output set.Digest `json:"output,omitempty"` // of the whole reply; "" if only its text is known
	Text   set.Digest `json:"text"`             // of a reply with that text and nothing else
	// Replies are those with tool calls, context or state that had the text when it was imported.
	Replies []set.Digest `json:"replies,omitempty"`

	Verdict   Verdict   `json:"verdict"`
	Condition string    `json:"condition,omitempty"` // the one that failed, in words
	Criterion string    `json:"criterion,omitempty"` // that condition's
	Note      string    `json:"note,omitempty"`
	Chosen    Reason    `json:"chosen"`
	NotBlind  bool      `json:"not_blind,omitzero"` // the person had been shown how the output fared
	Who       string    `json:"who"`
	Time      time.Time `json:"time"`
}

// output returns the digest of the reply as far as it is known.
func (l *Label) output() set.Digest { return cmp.Or(l.Output, l.Text) }

func textDigest(output string) set.Digest { return (&system.Reply{Output: output}).Digest() }

// fold leaves out how a name was typed: letter case, Unicode form and white space.
func fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " "))
}

// person makes one person of "Support Lead", "support-lead" and "support_lead".
func person(who string) string {
	return fold(strings.ReplaceAll(strings.ReplaceAll(who, "-", " "), "_", " "))
}

// SamePerson reports whether labels under the two names count as one person's.
func SamePerson(a, b string) bool { return person(a) == person(b) }

// Condition is one of the conditions that apply to a case, as a person reads it.
type Condition struct {
	Number        int // from 1, as a label names it; 0 if the case has it no longer
	Text          string
	Never         bool
	SetWide       bool
	Criterion     string
	CriterionText string
	Source        condition.Condition

	Verdict check.Verdict // "" if no answer was checked
	Detail  string
}

// Words returns the condition in words that need no manual. One that has been rewritten keeps the checker's words.
func (c Condition) Words() string {
	if c.Number == 0 {
		return c.Text
	}
	return c.Source.Words()
}

func (c Condition) String() string {
	if c.Never {
		return "Never: " + c.Text
	}
	return "Must: " + c.Text
}

// Conditions lists a case's conditions, then the set-wide ones.
func Conditions(h *set.Header, c *set.Case) (all []Condition) {
	for i, list := range [][]condition.Condition{c.Must, c.Never, h.Must, h.Never} {
		for _, source := range list {
			criterion, _ := h.Rubric.Get(source.Criterion)
			all = append(all, Condition{
				Number: len(all) + 1, Text: source.String(), Never: i%2 == 1, SetWide: i >= 2,
				Criterion: source.Criterion, CriterionText: criterion.Text, Source: source,
			})
		}
	}
	return all
}

// WithOutcomes returns, for each outcome of checking an answer, the case's condition with that outcome.
func WithOutcomes(today []Condition, outcomes []check.Outcome) []Condition {
	found := make([]Condition, len(outcomes))
	for i, o := range outcomes {
		found[i] = Condition{Text: o.Condition, Never: o.Never}
		same := func(c Condition) bool { return c.Never == o.Never && c.Text == o.Condition }
		if at := slices.IndexFunc(today, same); at >= 0 {
			found[i] = today[at]
		}
		found[i].Verdict, found[i].Detail = o.Verdict, o.Detail
	}
	return found
}

// Judgement is what a person enters about an output.
type Judgement struct {
	Verdict   Verdict
	Condition int // the number, from 1, of the one in Conditions that failed; 0 names none
	Note      string
}

// newLabel returns a label whose output the caller fills in. The case must be decrypted.
func newLabel(s *set.Set, c *set.Case, who string, j Judgement, chosen Reason) *Label {
	l := &Label{
		CaseVersion: versionOf(&s.Header, c), Judged: check.CountJudged(s, []*set.Case{c}) > 0,
		Verdict: j.Verdict, Note: strings.TrimSpace(j.Note), Chosen: chosen, Who: strings.TrimSpace(who),
	}
	conditions := Conditions(&s.Header, c)
	if len(conditions) == 1 {
		j.Condition = 1
	}
	if j.Verdict == Fail && j.Condition >= 1 && j.Condition <= len(conditions) {
		l.Condition, l.Criterion = conditions[j.Condition-1].String(), conditions[j.Condition-1].Criterion
	}
	return l
}
