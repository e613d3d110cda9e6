package results

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/sheet"
)

// scoring is what --scorer NAME>=LEAST says. Either part may be left out.
type scoring struct {
	scorer  string
	least   *float64
	partial int // scores between 0 and 1 that were counted as failures
}

func parseScoring(flag string) (scoring, error) {
	name, least, found := strings.Cut(flag, ">=")
	s := scoring{scorer: strings.TrimSpace(name)}
	if !found {
		return s, nil
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(least), 64)
	if err != nil || math.IsNaN(value) {
		return s, fault.Bad("--scorer %s: write the lowest passing score as a number, as in 'f1>=0.8'", flag)
	}
	s.least = &value
	return s, nil
}

// graderName says which score decided, and at what mark.
func (s *scoring) graderName(scorer string) string {
	if s.least != nil {
		return fmt.Sprint(scorer, ">=", *s.least)
	}
	return scorer
}

// pick returns the one of several scores that is wanted, or else the first.
func (r *Reader) pick(what, wanted string, names []string) (string, error) {
	switch {
	case len(names) == 0:
		return "", fault.Bad("%s: it has no %s, so nothing says which cases passed", r.src.Name, what)
	case wanted != "" && !slices.Contains(names, wanted):
		return "", fault.Bad("%s: it has no %s %q", r.src.Name, what, wanted).WithHint("it has %s", phrase.List(names, 20))
	case wanted != "":
		return wanted, nil
	case len(names) > 1:
		r.warn("the %s %s is used; --scorer picks another: %s", what, names[0], phrase.List(names[1:], 20))
	}
	return names[0], nil
}

// parseScore reads a number, or a verdict as 1 or 0.
func parseScore(text string) (score float64, missing, ok bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if passed, ok := sheet.Truth(text); ok {
		text = strconv.FormatBool(passed)
	}
	switch text {
	case "", "error", "errored", "timeout", "nan", "null", "n/a", "na":
		return 0, true, true
	case "c", "true", "yes", "y", "on", "pass", "passed", "correct", "resolved", "success", "ok":
		return 1, false, true
	case "i", "n", "false", "no", "off", "fail", "failed", "incorrect", "unresolved", "failure":
		return 0, false, true
	case "p": // Inspect's partial credit
		return 0.5, false, true
	}
	score, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return score, false, err == nil && !math.IsNaN(score)
}

// verdict reads a score or a verdict. A missing one is an error, never a failure.
func (r *Reader) verdict(n *doc.Node) (check.Verdict, error) {
	switch score, missing, ok := parseScore(n.AsText()); {
	case missing:
		return check.Error, nil
	case !ok:
		return "", r.src.Fail(n.Line, "%.40q is neither a verdict nor a score", n.AsText()).
			WithHint("write pass, fail or error, true or false, or 1 or 0")
	case r.least != nil && score >= *r.least, r.least == nil && score == 1:
		return check.Pass, nil
	case r.least != nil || score == 0:
		return check.Fail, nil
	case score < 0 || score > 1:
		return "", r.src.Fail(n.Line, "the score %s is not between 0 and 1", n.AsText()).
			WithHint("say which scores pass, as in --scorer '>=4'")
	}
	r.partial++
	return check.Fail, nil
}

// addName adds to the names that a file's scores go by, of which it keeps the first thousand.
func addName(names []string, name string) []string {
	if len(names) == 1000 || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// addScore records the trial that a score stands for.
func (r *Reader) addScore(d *draft, c result.Case, score *doc.Node, numbers ...doc.Node) error {
	verdict, err := r.verdict(score)
	if err != nil {
		return err
	}
	return r.add(d, c, verdict, numbers...)
}
