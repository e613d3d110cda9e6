package health

import (
	"strings"

	"github.com/goldset/goldset/internal/set"
)

// Concern is a kind of lint finding that someone who never opens the files can mend.
type Concern string

// The concerns.
const (
	NoOrigin       Concern = "no-origin"
	NoAuthor       Concern = "no-author"
	Unverified     Concern = "unverified"
	Expired        Concern = "expired"
	UnlistedPerson Concern = "unknown-person"
	Undescribed    Concern = "undeclared-capability"
	OtherConcern   Concern = "other" // of the conditions or the request
)

// Advice is a finding of lint about a case, in plain words.
type Advice struct {
	Case    string
	Concern Concern
	Text    string
}

// Advise runs lint's rules on cases of a set, which need not be saved. It reads no file.
func Advise(s *set.Set, cases ...*set.Case) []Advice {
	l := &linter{set: s}
	for _, c := range cases {
		l.lintFields(c)
		l.lintConditions(c)
	}
	return l.advice()
}

// AdviseAll is Advise for all of a set's cases, which it also holds against each other.
func AdviseAll(s *set.Set) []Advice {
	l := &linter{set: s, cases: s.Cases}
	l.lintHeader()
	l.lintDuplicates()
	return append(l.advice(), Advise(s, s.Cases...)...)
}

func (l *linter) advice() (all []Advice) {
	for _, p := range l.findings {
		concern, text := inPlainWords(p)
		all = append(all, Advice{p.Case, concern, text})
	}
	return all
}

func inPlainWords(p set.Problem) (Concern, string) {
	lacks := func(field string) bool { return strings.HasPrefix(p.Message, lacking+field) }
	switch {
	case lacks("origin"):
		return NoOrigin, "Nothing says where this case came from."
	case lacks("date for its incident"):
		return NoOrigin, "Nothing says on which day the incident happened."
	case lacks("labelled_by"):
		return NoAuthor, "Nothing says who wrote the conditions."
	case lacks("verified"):
		return Unverified, "Nobody has confirmed that the conditions hold."
	}
	switch p.Rule {
	case string(Expired):
		return Expired, "The day on which to check this case again has passed."
	case string(UnlistedPerson):
		return UnlistedPerson, "Someone who worked on this case is not among the set’s people."
	case string(Undescribed):
		return Undescribed, "What this case tests is not among the set’s capabilities."
	case "only-never":
		return OtherConcern, "Nothing says what a good answer must do, so an answer that says nothing would pass."
	case "judged-value":
		return OtherConcern, "A condition is only a number or a sign. Choose how it is checked, or write a sentence."
	case "judged-rating":
		return OtherConcern, "A condition asks for a rating, but is decided with yes or no. Say what the answer must do."
	case "verbatim-prose":
		return OtherConcern, "A whole sentence must be in the answer word for word. Have it checked in plain words instead."
	case "same-contrast":
		return OtherConcern, "The conditions are those of the case that this one is meant to differ from."
	case "duplicate-condition":
		return OtherConcern, "One condition is there twice."
	case "contradiction":
		return OtherConcern, "Two conditions contradict each other, so no answer can pass."
	case "empty-input":
		return OtherConcern, "The request is blank."
	case "critical-ambiguous":
		return OtherConcern, "The case is critical, but an ambiguous case never stops a release."
	case ruleDuplicateInput:
		return OtherConcern, "Another case has the same request, so it would count twice. Retire one of them."
	}
	return OtherConcern, p.Message
}
