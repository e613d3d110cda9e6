package promptfoo

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/set"
)

// Write writes a config that lacks only its providers.
func Write(w io.Writer, s *set.Set, cases []*set.Case) ([]string, error) {
	var omitted exchange.Omissions
	conversations := slices.ContainsFunc(cases, func(c *set.Case) bool { return len(c.History) > 0 })
	prompt := "{{input}}"
	if conversations {
		prompt = "{{messages}}"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "# Put the system to test in place of echo.\ndescription: %s\nproviders: [echo]\nprompts: [%s]\n",
		yamlText(s.Header.Name), doc.Quote(prompt))
	shared := assertions(s.Header.Must, s.Header.Never, func(what string) { omitted.Add(what, set.HeaderFile) })
	if len(shared.Items) > 0 {
		out.WriteString("defaultTest:\n  assert:\n")
		writeItems(&out, "    ", shared.Items)
	}
	out.WriteString("tests:\n")
	for _, c := range cases {
		omitted.AddUnsent(c, "promptfoo")
		asserts := assertions(c.Must, c.Never, func(what string) { omitted.Add(what, c.ID) })
		if len(asserts.Items) == 0 {
			omitted.Add("no assertion is left, so promptfoo passes any output", c.ID)
		}
		if err := writeTest(&out, c, exportedVars(c, conversations), asserts); err != nil {
			return nil, err
		}
	}
	_, err := io.WriteString(w, out.String())
	return omitted.Warnings(), err
}

// exportedVars are all text: inside a list or a mapping promptfoo would expand
// {{env.NAME}} and file://, and no escape stops it there.
func exportedVars(c *set.Case, conversations bool) doc.Node {
	vars := mapping("vars", text("input", escapeTemplate(c.Input.Text())))
	if conversations {
		vars.Items = append(vars.Items, text("messages", escapeTemplate(string(chat.Write(c)))))
	}
	named, _ := doc.ParseJSON([]byte(c.Input), 1)
	for _, value := range named.Members() {
		if value.Key != "" && identifier().FindString(value.Key) == value.Key && vars.Get(value.Key) == nil {
			vars.Items = append(vars.Items, text(value.Key, escapeTemplate(value.AsText())))
		}
	}
	return vars
}

func writeTest(out *strings.Builder, c *set.Case, vars, asserts doc.Node) error {
	embedded, err := exchange.Embed(c, vars.JSON(), asserts.JSON(), "")
	fmt.Fprintf(out, "  - description: %s\n    vars:\n", yamlText(c.ID))
	for _, v := range vars.Items {
		fmt.Fprintf(out, "      %q: %s\n", v.Key, yamlValue(v.JSON()))
	}
	if len(asserts.Items) == 0 {
		out.WriteString("    assert: []\n")
	} else {
		out.WriteString("    assert:\n")
	}
	writeItems(out, "      ", asserts.Items)
	fmt.Fprintf(out, "    metadata:\n      capability: %s\n      %s: %s\n",
		yamlText(c.Capability), exchange.EmbeddedKey, yamlValue(doc.Quote(embedded)))
	return err
}

func writeItems(out *strings.Builder, indent string, items []doc.Node) {
	for _, item := range items {
		lead := "- "
		for _, member := range item.Items {
			fmt.Fprintf(out, "%s%s%s: %s\n", indent, lead, member.Key, yamlValue(member.JSON()))
			lead = "  "
		}
	}
}

// yamlValue returns JSON as YAML, which it is once the characters that YAML forbids or takes for line breaks are
// escaped. Every text stays in quotes, so none turns into a number or a date.
func yamlValue(value doc.JSON) string {
	return exchange.EscapeJSON(value, func(r rune) bool {
		return r >= 0x7F && r <= 0x9F || strings.ContainsRune("\u2028\u2029\ufeff\ufffe\uffff", r)
	})
}

// yamlText returns YAML that promptfoo reads and renders to exactly this text.
func yamlText(text string) string { return yamlValue(doc.Quote(escapeTemplate(text))) }

// assertions returns what promptfoo can check of some conditions, and tells omit the rest.
func assertions(must, never []condition.Condition, omit func(what string)) doc.Node {
	asserts := list("assert")
	for _, c := range must {
		asserts.Items = append(asserts.Items, exportCondition(c, false, omit)...)
	}
	for _, c := range never {
		asserts.Items = append(asserts.Items, exportCondition(c, true, omit)...)
	}
	return asserts
}

func exportCondition(c condition.Condition, never bool, omit func(what string)) []doc.Node {
	if c.Kind == condition.JSON && c.Extract == unfenced {
		c.Extract = ""
	} else if c.Kind == condition.JSON {
		omit("promptfoo's is-json fails JSON inside a Markdown fence")
	}
	if c.Turn != "" {
		omit("promptfoo checks one answer, so a condition's turn is lost")
	}
	switch {
	case c.Path != "" || c.Extract != "":
		omit("promptfoo cannot check a condition with path or extract")
		return nil
	case c.Kind == condition.Any:
		return exportAny(c.Any, never, omit)
	}
	kind, value := equivalent(c, omit)
	switch {
	case kind == "":
		omit(fmt.Sprintf("promptfoo cannot check a condition of kind %s", c.Kind))
		return nil
	case never && kind == "javascript":
		value = "!(" + value + ")"
	case never:
		kind = "not-" + kind
	}
	assertion := mapping("", text("type", kind))
	if value != "" || c.Kind == condition.Equals {
		assertion.Items = append(assertion.Items, text("value", escapeTemplate(value)))
	}
	return []doc.Node{assertion}
}

func exportAny(alternatives []condition.Condition, never bool, omit func(what string)) []doc.Node {
	var asserts []doc.Node
	for _, alternative := range alternatives {
		made := exportCondition(alternative, never, omit)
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

// goOnly matches the parts of Go's patterns that JavaScript lacks or reads another way.
var goOnly = lazy.Regexp(`\(\?[^:]|\\[pPAzQC]|\\x\{|\[:\^?[a-z]+:\]|\[\^?\]`)

// equivalent returns the type and value of the assertion nearest to a condition, or no type.
func equivalent(c condition.Condition, omit func(what string)) (kind, value string) {
	const folded = `.normalize("NFC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"')` +
		`.replace(/\s+/g, " ").trim()`
	quoted := string(doc.Quote(c.Text))
	switch c.Kind {
	case condition.Contains:
		if c.Exact {
			return "contains", c.Text
		}
		omit("promptfoo's icontains tells curly quotes, runs of spaces and Unicode forms apart")
		return "icontains", c.Text
	case condition.WholeWords:
		omit("in promptfoo, whole_words looks only at the letters and digits beside the text")
		pattern := `(?<![\p{L}\p{N}]|\d[.,])` + regexp.QuoteMeta(c.Text) + `(?![\p{L}\p{N}]|[.,]\d)`
		return "javascript", "new RegExp(" + string(doc.Quote(pattern)) + `, "iu").test(output)`
	case condition.Equals:
		if c.Exact {
			return "equals", c.Text
		}
		return "javascript", "output" + folded + " === " + quoted + folded
	case condition.Regex:
		if pattern, ignoreCase := strings.CutPrefix(c.Text, "(?i)"); goOnly().MatchString(pattern) {
			return "", ""
		} else if ignoreCase {
			return "javascript", "new RegExp(" + string(doc.Quote(pattern)) + `, "i").test(output)`
		}
		return "regex", c.Text
	case condition.Number:
		if !doc.IsNumber(c.Text) {
			return "", ""
		}
		omit("promptfoo gets a script that reads the last number only in forms such as -1,234.5")
		const last = `Number((output.replace(/(?<=\d),(?=\d{3})/g, "").match(/(?:(?<!\w)-)?\d+(?:\.\d+)?/g) || []).pop())`
		return "javascript", fmt.Sprintf("Math.abs(%s - (%s)) <= %s", last, c.Text, decimal(c.Tolerance))
	case condition.JSON:
		return "is-json", string(c.Value)
	case condition.Judge:
		return "llm-rubric", c.Text
	}
	return "", ""
}
