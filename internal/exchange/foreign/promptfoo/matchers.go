package promptfoo

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// unfenced picks out the whole output or, if it starts with one, only the Markdown
// fence, which goldset's json condition would take off and promptfoo does not.
const unfenced = "(?s)^\\s*(```|~~~|.*)"

func equalsRule(value *doc.Node) rule {
	if value.Scalar() {
		return leaf(set.Condition{Kind: set.Equals, Text: jsString(value), Modifiers: set.Modifiers{Exact: true}})
	}
	return isJSON(`{"const":`+value.JSON()+`}`, unfenced)
}

func isJSON(schema doc.JSON, extract string) rule {
	return leaf(set.Condition{Kind: set.IsJSON, Value: schema, Modifiers: set.Modifiers{Extract: extract}})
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
		schema = draft7(value)
	}
	if kind == "is-json" {
		return isJSON(schema, unfenced), nil
	}
	return anyOf([]rule{isJSON(schema, `(?s)^[^{]*(\{.*\}|)`), isJSON(schema, `(?s)^(?:.*(\{[^{}]*\})|())`)}),
		errors.New("promptfoo tries every {…} and accepts broken JSON; the condition written here takes only valid JSON, " +
			"from the first { to the last }, or in the last innermost pair")
}

// draft7 names the draft that promptfoo's validator assumes, in which items may be a list and format is checked.
func draft7(schema *doc.Node) doc.JSON {
	named := mapping("", merge([]doc.Node{text("$schema", "http://json-schema.org/draft-07/schema#")}, schema.Items)...)
	return named.JSON()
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
			rules[i] = matches("(?i)" + regexp.QuoteMeta(needle))
		case strings.TrimSpace(needle) == "":
			rules[i] = matches(needle)
		default:
			rules[i] = leaf(set.Condition{Kind: set.Contains, Text: needle, Modifiers: set.Modifiers{Exact: true}})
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
		if count += extra; count > 0 {
			atLeast := fmt.Sprintf(`^[%[1]s]*(?:[^%[1]s]+[%[1]s]+){%d}[^%[1]s]`, jsSpace, count-1)
			rules = append(rules, matches(atLeast).negatedIf(extra == 1))
		}
	}
	if len(rules) == 0 {
		return rule{}, errors.New("it sets no limit")
	}
	return allOf(rules), nil
}
