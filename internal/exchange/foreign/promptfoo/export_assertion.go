package promptfoo

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// assertions returns what promptfoo can check of some conditions, and tells gap the rest.
func assertions(must, never []set.Condition, gap func(what string)) doc.Node {
	asserts := list("assert")
	for _, c := range must {
		asserts.Items = append(asserts.Items, exported(c, false, gap)...)
	}
	for _, c := range never {
		asserts.Items = append(asserts.Items, exported(c, true, gap)...)
	}
	return asserts
}

func exported(c set.Condition, never bool, gap func(what string)) []doc.Node {
	if c.Kind == set.IsJSON && c.Extract == unfenced {
		c.Extract = ""
	} else if c.Kind == set.IsJSON {
		gap("promptfoo's is-json fails JSON inside a Markdown fence")
	}
	if c.Turn != "" {
		gap("promptfoo checks one answer, so a condition's turn is lost")
	}
	switch {
	case c.Path != "" || c.Extract != "":
		gap("promptfoo cannot check a condition with path or extract")
		return nil
	case c.Kind == set.Any:
		return exportedAny(c.Any, never, gap)
	}
	kind, value := equivalent(c, gap)
	switch {
	case kind == "":
		gap(fmt.Sprintf("promptfoo cannot check a condition of kind %s", c.Kind))
		return nil
	case never && kind == "javascript":
		value = "!(" + value + ")"
	case never:
		kind = "not-" + kind
	}
	assertion := mapping("", text("type", kind))
	if value != "" || c.Kind == set.Equals {
		assertion.Items = append(assertion.Items, text("value", literal(value)))
	}
	return []doc.Node{assertion}
}

func exportedAny(alternatives []set.Condition, never bool, gap func(what string)) []doc.Node {
	var asserts []doc.Node
	for _, alternative := range alternatives {
		made := exported(alternative, never, gap)
		if len(made) == 0 && !never { // without one alternative, the rest would fail right answers
			return nil
		}
		asserts = append(asserts, made...)
	}
	if never {
		return asserts
	}
	least := doc.Node{Kind: doc.Number, Key: "threshold", Text: "0.0001"}
	return []doc.Node{mapping("", text("type", "assert-set"), least, list("assert", asserts...))}
}

// The parts of Go's patterns that JavaScript lacks or reads another way.
var goOnly = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(\?[^:]|\\[pPAzQC]|\\x\{|\[:\^?[a-z]+:\]|\[\^?\]`) })

// equivalent returns the type and value of the assertion nearest to a condition, or no type.
func equivalent(c set.Condition, gap func(what string)) (kind, value string) {
	const folded = `.normalize("NFC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ").trim()`
	quoted := string(doc.Quote(c.Text))
	switch c.Kind {
	case set.Contains:
		if c.Exact {
			return "contains", c.Text
		}
		gap("promptfoo's icontains tells curly quotes, runs of spaces and Unicode forms apart")
		return "icontains", c.Text
	case set.Equals:
		if c.Exact {
			return "equals", c.Text
		}
		return "javascript", "output" + folded + " === " + quoted + folded
	case set.Regex:
		if pattern, ignoreCase := strings.CutPrefix(c.Text, "(?i)"); goOnly().MatchString(pattern) {
			return "", ""
		} else if ignoreCase {
			return "javascript", "new RegExp(" + string(doc.Quote(pattern)) + `, "i").test(output)`
		}
		return "regex", c.Text
	case set.Number:
		if !doc.IsNumber(c.Text) {
			return "", ""
		}
		gap("promptfoo gets a script that reads the last number only in forms such as -1,234.5")
		const last = `Number((output.replace(/(?<=\d),(?=\d{3})/g, "").match(/(?:(?<!\w)-)?\d+(?:\.\d+)?/g) || []).pop())`
		return "javascript", fmt.Sprintf("Math.abs(%s - (%s)) <= %s", last, c.Text, decimal(c.Tolerance))
	case set.IsJSON:
		return "is-json", string(c.Value)
	case set.Judge:
		return "llm-rubric", c.Text
	}
	return "", ""
}
