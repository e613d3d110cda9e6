package runs

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
)

// scoring is what --scorer NAME>=LEAST says. Either part may be left out.
type scoring struct {
	scorer  string
	least   *float64
	partial int // scores between 0 and 1 that were counted as failures
}

func (r *reader) readScorer() error {
	name, least, found := strings.Cut(r.src.Scorer, ">=")
	r.scoring = scoring{scorer: strings.TrimSpace(name)}
	if !found {
		return nil
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(least), 64)
	if err != nil || math.IsNaN(value) {
		return fault.Bad("--scorer %s: write the lowest passing score as a number, as in 'f1>=0.8'", r.src.Scorer)
	}
	r.least = &value
	return nil
}

// graderName says which score decided, and at what mark.
func (s *scoring) graderName(scorer string) string {
	if s.least != nil {
		return fmt.Sprint(scorer, ">=", *s.least)
	}
	return scorer
}

// pick returns the one of several scores that is wanted, or else the first.
func (r *reader) pick(what, wanted string, names []string) (string, error) {
	switch {
	case len(names) == 0:
		return "", fault.Bad("%s: it has no %s, so nothing says which cases passed", r.src.Name, what)
	case wanted != "" && !slices.Contains(names, wanted):
		return "", fault.Bad("%s: it has no %s %q", r.src.Name, what, wanted).WithHint("it has %s", phrase.List(names, 20))
	case wanted != "":
		return wanted, nil
	case len(names) > 1:
		r.note("the %s %s is used; --scorer picks another: %s", what, names[0], phrase.List(names[1:], 20))
	}
	return names[0], nil
}

// verdict reads a score or a verdict. A missing one is an error, never a failure.
func (r *reader) verdict(n *doc.Node) (check.Verdict, error) {
	text := strings.ToLower(strings.TrimSpace(n.AsText()))
	if passed, ok := exchange.ParseBool(text); ok && len(text) > 1 {
		text = strconv.FormatBool(passed)
	}
	switch text {
	case "", "error", "errored", "timeout", "nan", "null", "n/a", "na":
		return check.Error, nil
	case "c", "true", "yes", "y", "pass", "passed", "correct", "resolved", "success", "ok":
		text = "1"
	case "i", "n", "false", "no", "fail", "failed", "incorrect", "unresolved", "failure":
		text = "0"
	case "p": // Inspect's partial credit
		text = "0.5"
	}
	score, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	switch {
	case err != nil || math.IsNaN(score):
		return "", r.src.Fail(n.Line, "%.40q is neither a verdict nor a score", n.AsText()).WithHint("write pass, fail or error, true or false, or 1 or 0")
	case r.least != nil && score >= *r.least, r.least == nil && score == 1:
		return check.Pass, nil
	case r.least != nil || score == 0:
		return check.Fail, nil
	case score < 0 || score > 1:
		return "", r.src.Fail(n.Line, "the score %s is not between 0 and 1", n.AsText()).WithHint("say which scores pass, as in --scorer '>=4'")
	}
	r.partial++
	return check.Fail, nil
}

func (r *reader) notePartial() {
	if r.partial > 0 {
		r.note("%s between 0 and 1 counted as failures; --scorer '>=0.5' sets another pass mark", phrase.Count(r.partial, "score"))
	}
}
