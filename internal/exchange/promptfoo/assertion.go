package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/phrase"
)

// translator turns one test, with one combination of its vars, into a record.
type translator struct {
	exchange.Record
	refs       *references
	vars       *doc.Node
	assertions int // so far; references can multiply them
}

// scored is an assertion, or a set of them.
type scored struct {
	rule
	weight float64
	score  string // an expression for promptfoo's score from 0 to 1, or "" if there is none
}

// group translates assertions that must all pass or, given a threshold, whose
// weighted mean score must reach it.
func (t *translator) group(assertions []doc.Node, threshold *doc.Node, depth int) scored {
	var rules []rule
	var terms []string
	total := 0.0
	scorable := true
	omittedBefore := len(t.Lost)
	for i := range assertions {
		one, ok := t.assertion(&assertions[i], depth)
		if !ok {
			continue
		}
		rules = append(rules, one.rule)
		total += one.weight
		scorable = scorable && one.score != ""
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
		t.Omit("threshold: %v", err)
	case group.score == "" || len(t.Lost) > omittedBefore:
		t.Omit("threshold %s: it weighs scores that goldset cannot work out, so every condition here must hold",
			threshold.Text)
	default:
		group.rule = exprRule(group.score + " >= " + decimal(least))
	}
	return group
}

// assertion translates one assertion or set. ok is false if it leaves no rule.
func (t *translator) assertion(n *doc.Node, depth int) (one scored, ok bool) {
	const mostAssertions = 1000
	t.assertions++
	if t.assertions > mostAssertions || depth > doc.MaxDepth {
		t.Lost = []string{"the test has more than 1,000 assertions, which is the limit"}
		return one, false
	}
	n, err := t.refs.follow(n)
	if err != nil {
		t.Omit("%v", err)
		return one, false
	}
	weight, err := number(cmp.Or(n.At("weight"), &doc.Node{Kind: doc.Number, Text: "1"}))
	switch kind := n.At("type").AsText(); {
	case err != nil:
	case weight == 0:
		t.Doubt("an assertion of weight 0 (%.40s) only reports a metric, and is left out", kind)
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
		t.Omit("%s: %v", assertionName(n), err)
	}
	one.weight = weight
	return one, err == nil || one.condition.Kind != "" || len(one.parts) > 0
}

func assertionName(assertion *doc.Node) string {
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
		return exprRule(strings.Replace(kind, "latency", "latency_ms", 1) + " <= " + decimal(most)), nil
	}
	needsValue := strings.Fields(`equals contains icontains contains-all contains-any icontains-all icontains-any
		starts-with regex word-count llm-rubric model-graded-closedqa factuality model-graded-factuality`)
	value, err := t.value(n.At("value"))
	switch {
	case err != nil:
		return rule{}, err
	case n.At("normalizeUnicode") != nil && jsString(n.At("normalizeUnicode")) != "false":
		return rule{}, errors.New("goldset normalises Unicode only together with letter case and spaces")
	case strings.HasPrefix(kind, "trajectory:"):
		return trajectoryRule(kind, value, n)
	case kind == "is-json" || kind == "contains-json":
		return jsonRule(kind, value)
	case kind == "equals" && value != nil && value.Scalar():
		return exactRule(condition.Equals, jsString(value)), nil
	case kind == "equals" && value != nil:
		return schemaRule(`{"const":`+value.JSON()+`}`, unfenced), nil
	case !slices.Contains(needsValue, kind):
		return rule{}, errors.New("goldset has no such condition")
	case value.AsText() == "":
		return rule{}, errors.New("it has no value")
	case strings.Contains(kind, "contains"):
		return containsRule(kind, value)
	case kind == "word-count":
		return wordCountRule(value)
	case !value.Scalar():
		return rule{}, errors.New("its value is not text")
	case kind == "starts-with":
		return patternRule("^" + regexp.QuoteMeta(jsString(value))), nil
	case kind == "regex":
		return regexRule(jsString(value))
	}
	return judgedRule(kind, jsString(value), n)
}

func judgedRule(kind, rubric string, n *doc.Node) (rule, error) {
	if strings.HasSuffix(kind, "factuality") {
		rubric = "Does not disagree on any fact with this answer: " + rubric
	}
	judged := conditionRule(condition.Condition{Kind: condition.Judge, Text: strings.TrimSpace(rubric)})
	switch {
	case judged.condition.Text == "":
		return rule{}, errors.New("it has no value")
	case n.At("threshold").AsText() != "":
		return judged, errors.New("goldset's judge says yes or no, and gives no score to hold against the threshold")
	case n.At("rubricPrompt") != nil:
		return judged, errors.New("goldset's judge does not take a rubricPrompt")
	}
	return judged, nil
}

// value loads and renders an assertion's value.
func (t *translator) value(n *doc.Node) (*doc.Node, error) {
	if strings.HasPrefix(n.At("$ref").AsText(), "#/") && atPointer(t.refs.root, n.At("$ref").Text[1:]) != nil {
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
	if n.Is(doc.Text) && !isReference(n.Text) {
		rendered, err := render(n.Text, t.vars)
		return &doc.Node{Kind: doc.Text, Text: rendered}, err
	}
	var err error
	if n.Is(doc.Text) {
		n, err = t.refs.load(n.Text)
	}
	names := map[string]bool{}
	addNames(names, n.AsText())
	if i := slices.IndexFunc(t.vars.Members(), func(v doc.Node) bool { return names[v.Key] }); i >= 0 {
		t.Omit("{{%s}} stands in a file or a mapping, where it is not filled in; write out its value", t.vars.Items[i].Key)
	}
	return n, err
}

func number(n *doc.Node) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(n.AsText()), 64)
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%.40q is not a number such as 0.5", n.AsText())
	}
	return value, nil
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

// unfenced picks out the whole output or, if it starts with one, only the Markdown
// fence, which goldset's json condition would take off and promptfoo does not.
const unfenced = "(?s)^\\s*(```|~~~|.*)"

func exactRule(kind condition.Kind, text string) rule {
	return conditionRule(condition.Condition{Kind: kind, Text: text, Modifiers: condition.Modifiers{Exact: true}})
}

func schemaRule(schema doc.JSON, extract string) rule {
	return conditionRule(condition.Condition{Kind: condition.JSON, Value: schema,
		Modifiers: condition.Modifiers{Extract: extract}})
}

func jsonRule(kind string, value *doc.Node) (rule, error) {
	var schema doc.JSON
	if value.AsText() != "" {
		if value.Is(doc.Text) {
			value, _ = parse([]byte(value.Text))
		}
		if !value.Is(doc.Mapping) {
			return rule{}, errors.New("its value is not a JSON Schema")
		}
		// promptfoo's validator assumes this draft, in which items may be a list and format is checked.
		draft7 := []doc.Node{text("$schema", "http://json-schema.org/draft-07/schema#")}
		schema = new(mapping("", merge(draft7, value.Items)...)).JSON()
	}
	if kind == "is-json" {
		return schemaRule(schema, unfenced), nil
	}
	return anyOf([]rule{schemaRule(schema, `(?s)^[^{]*(\{.*\}|)`), schemaRule(schema, `(?s)^(?:.*(\{[^{}]*\})|())`)}),
		errors.New("promptfoo tries every {…} and accepts broken JSON; the condition written here takes only valid JSON, " +
			"from the first { to the last }, or in the last innermost pair")
}

func containsRule(kind string, value *doc.Node) (rule, error) {
	needles, err := needlesOf(kind, value)
	if err != nil {
		return rule{}, err
	}
	rules := make([]rule, len(needles))
	for i, needle := range needles {
		switch {
		case needle == "":
			return rule{}, errors.New("an item of its list is empty, which every output contains")
		case kind[0] == 'i': // goldset's own contains also ignores accents' forms, kinds of quote and runs of spaces
			rules[i] = patternRule("(?i)" + regexp.QuoteMeta(needle))
		case strings.TrimSpace(needle) == "":
			rules[i] = patternRule(needle)
		default:
			rules[i] = exactRule(condition.Contains, needle)
		}
	}
	if strings.HasSuffix(kind, "-any") {
		return anyOf(rules), nil
	}
	return allOf(rules), nil
}

func needlesOf(kind string, value *doc.Node) (needles []string, err error) {
	several := strings.Contains(kind, "-")
	if several && value.Is(doc.Text) {
		needles, err = splitCommas(value.Text)
	} else if several == value.Is(doc.List) {
		for _, item := range value.AsList() {
			if !item.Scalar() {
				return nil, errors.New("its value is not text")
			}
			needles = append(needles, jsString(&item))
		}
	}
	if len(needles) == 0 && err == nil {
		err = errors.New("promptfoo does not take such a value there")
	}
	return needles, err
}

// wordCountRule counts words with patterns, whose repeats stop at 1,000.
func wordCountRule(value *doc.Node) (rule, error) {
	least, most := value, value
	if value.Is(doc.Mapping) {
		least, most = value.At("min"), value.At("max")
	}
	var rules []rule
	for extra, bound := range []*doc.Node{least, most} {
		if bound == nil {
			continue
		}
		count, err := strconv.Atoi(bound.Text)
		if err != nil || count < 0 || count > 1000 {
			return rule{}, errors.New("only whole numbers up to 1,000 are carried over")
		}
		count += extra // "at most n" is "not at least n+1"
		if count > 0 {
			atLeast := fmt.Sprintf(`^[%[1]s]*(?:[^%[1]s]+[%[1]s]+){%d}[^%[1]s]`, jsSpace, count-1)
			rules = append(rules, patternRule(atLeast).negatedIf(extra == 1))
		}
	}
	if len(rules) == 0 {
		return rule{}, errors.New("it sets no limit")
	}
	return allOf(rules), nil
}
