package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// translator turns the assertions of one test into rules.
type translator struct {
	refs  *references
	vars  *doc.Node
	lost  []string
	count int
}

// scored is an assertion, or a set of them.
type scored struct {
	rule
	weight float64
	score  string // an expression for promptfoo's score from 0 to 1, or "" if there is none
}

func (t *translator) lose(format string, args ...any) {
	t.lost = append(t.lost, fmt.Sprintf(format, args...))
}

// group translates assertions that must all pass or, given a threshold, whose
// weighted mean score must reach it.
func (t *translator) group(assertions []doc.Node, threshold *doc.Node, depth int) scored {
	var rules []rule
	var terms []string
	total, scorable, lostBefore := 0.0, true, len(t.lost)
	for i := range assertions {
		one, ok := t.assertion(&assertions[i], depth)
		if !ok {
			continue
		}
		rules, total, scorable = append(rules, one.rule), total+one.weight, scorable && one.score != ""
		if one.weight != 1 {
			one.score = decimal(one.weight) + " * " + one.score
		}
		terms = append(terms, one.score)
	}
	group := scored{rule: allOf(rules), weight: 1}
	if scorable && total > 0 {
		group.score = "((" + strings.Join(terms, " + ") + ") / " + decimal(total) + ")"
	}
	switch least, err := number(threshold); {
	case threshold.AsText() == "" || len(rules) == 0:
	case err != nil:
		t.lose("threshold: %v", err)
	case group.score == "" || len(t.lost) > lostBefore:
		t.lose("threshold %s: it weighs scores that goldset cannot work out, so every condition here must hold", threshold.Text)
	default:
		group.rule = holds(group.score + " >= " + decimal(least))
	}
	return group
}

func (t *translator) assertion(n *doc.Node, depth int) (one scored, ok bool) {
	const mostAssertions = 1000
	if t.count++; t.count > mostAssertions || depth > doc.MaxDepth {
		t.lost = []string{"the test has more than 1,000 assertions, which is the limit"}
		return one, false
	}
	n, err := t.refs.follow(n)
	if err != nil {
		t.lose("%v", err)
		return one, false
	}
	weight, err := number(cmp.Or(n.At("weight"), &doc.Node{Kind: doc.Number, Text: "1"}))
	switch kind := n.At("type").AsText(); {
	case err != nil:
	case weight == 0: // it only reports a metric
		return one, false
	case n.At("transform") != nil:
		err = errors.New("its transform is code that changes the output first")
	case kind == "assert-set":
		one = t.group(n.At("assert").AsList(), n.At("threshold"), depth+1)
	default:
		base, negated := strings.CutPrefix(kind, "not-")
		one.rule, err = t.rule(base, n)
		one.rule = one.negatedIf(negated)
		if expr, ok := one.expr(); ok {
			one.score = "(" + expr + " ? 1 : 0)"
		}
	}
	if err != nil {
		t.lose("%s: %v", describe(n), err)
	}
	one.weight = weight
	return one, err == nil || one.condition.Kind != "" || len(one.parts) > 0
}

func describe(assertion *doc.Node) string {
	name := cmp.Or(assertion.At("type").AsText(), "an assertion")
	if value := assertion.At("value").AsText(); value != "" {
		name += " `" + phrase.Clip(value, 200) + "`"
	}
	return name
}

// rule translates an assertion. Beside an error it may return the nearest rule there is.
func (t *translator) rule(kind string, n *doc.Node) (rule, error) {
	switch kind {
	case "javascript", "python", "ruby", "webhook":
		return rule{}, errors.New("it is code; write it as an expr, or as a checker in the header")
	case "latency", "cost":
		most, err := number(n.At("threshold"))
		if err != nil {
			return rule{}, fmt.Errorf("its threshold %w", err)
		}
		return holds(strings.Replace(kind, "latency", "latency_ms", 1) + " <= " + decimal(most)), nil
	}
	value, err := t.value(n.At("value"))
	switch {
	case err != nil:
		return rule{}, err
	case n.At("normalizeUnicode") != nil && jsString(n.At("normalizeUnicode")) != "false":
		return rule{}, errors.New("goldset normalises Unicode only together with letter case and spaces")
	case kind == "is-json" || kind == "contains-json":
		return jsonRule(kind, value)
	case kind == "equals" && value != nil:
		return equalsRule(value), nil
	case !translatable(kind):
		return rule{}, errors.New("goldset has no such condition")
	case value.AsText() == "":
		return rule{}, errors.New("it has no value")
	case strings.Contains(kind, "contains"):
		return containsRule(kind, value)
	case kind == "word-count":
		return wordCountRule(value)
	case !value.Scalar():
		return rule{}, errors.New("its value is not text")
	}
	return textRule(kind, jsString(value), n)
}

// translatable reports whether a type that needs a value has a translation.
func translatable(kind string) bool {
	switch kind {
	case "equals", "contains", "icontains", "contains-all", "contains-any", "icontains-all", "icontains-any",
		"starts-with", "regex", "word-count", "llm-rubric", "model-graded-closedqa", "factuality", "model-graded-factuality":
		return true
	}
	return false
}

func textRule(kind, value string, n *doc.Node) (rule, error) {
	switch kind {
	case "starts-with":
		return matches("^" + regexp.QuoteMeta(value)), nil
	case "regex":
		r, err := regexRule(value)
		if _, goErr := regexp.Compile(value); err != nil && goErr == nil {
			r = matches(value)
		} else if err != nil {
			r = rule{}
		}
		return r, err
	case "factuality", "model-graded-factuality":
		value = "Does not disagree on any fact with this answer: " + value
	}
	if strings.TrimSpace(value) == "" {
		return rule{}, errors.New("it has no value")
	}
	judged := leaf(set.Condition{Kind: set.Judge, Text: strings.TrimSpace(value)})
	switch {
	case n.At("threshold").AsText() != "":
		return judged, errors.New("goldset's judge says yes or no, and gives no score to hold against the threshold")
	case n.At("rubricPrompt") != nil:
		return judged, errors.New("goldset's judge does not take a rubricPrompt")
	}
	return judged, nil
}

// value loads and renders an assertion's value.
func (t *translator) value(n *doc.Node) (*doc.Node, error) {
	if strings.HasPrefix(n.At("$ref").AsText(), "#/") && point(t.refs.root, n.At("$ref").Text[1:]) != nil {
		return t.refs.follow(n)
	}
	if !n.Is(doc.List) {
		return t.item(n)
	}
	items := list("")
	for i := range n.Items {
		item, err := t.item(&n.Items[i])
		if err != nil {
			return nil, err
		}
		items.Items = append(items.Items, *item)
	}
	return &items, nil
}

func (t *translator) item(n *doc.Node) (*doc.Node, error) {
	switch {
	case !n.Is(doc.Text):
		return n, nil
	case strings.HasPrefix(n.Text, filePrefix) || strings.HasPrefix(n.Text, "package:"):
		return t.refs.load(n.Text)
	}
	rendered, err := render(n.Text, t.vars)
	return &doc.Node{Kind: doc.Text, Text: rendered}, err
}

func number(n *doc.Node) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(n.AsText()), 64)
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%.40q is not a number such as 0.5", n.AsText())
	}
	return value, nil
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
