package promptfoo

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/carry"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Exporter writes a config that lacks only its providers.
func Exporter() exchange.Exporter { return exchange.Exporter{Name: "promptfoo", Write: write} }

func write(w io.Writer, s *set.Set, cases []*set.Case) ([]string, error) {
	var gaps carry.Gaps
	conversations := slices.ContainsFunc(cases, func(c *set.Case) bool { return len(c.History) > 0 })
	prompt := "{{input}}"
	if conversations {
		prompt = "{{messages}}"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "# Put the system to test in place of echo.\ndescription: %s\nproviders: [echo]\nprompts: [%s]\n",
		flow(doc.Quote(literal(s.Header.Name))), doc.Quote(prompt))
	if shared := assertions(s.Header.Must, s.Header.Never, func(what string) { gaps.Add(what, set.HeaderFile) }); len(shared.Items) > 0 {
		out.WriteString("defaultTest:\n  assert:\n")
		writeItems(&out, "    ", shared.Items)
	}
	out.WriteString("tests:\n")
	for _, c := range cases {
		gaps.AddUnseen(c, "promptfoo")
		asserts := assertions(c.Must, c.Never, func(what string) { gaps.Add(what, c.ID) })
		if len(asserts.Items) == 0 {
			gaps.Add("no assertion is left, so promptfoo passes any output", c.ID)
		}
		if err := writeTest(&out, c, exportedVars(c, conversations), asserts); err != nil {
			return nil, err
		}
	}
	_, err := io.WriteString(w, out.String())
	return gaps.Notes(), err
}

// exportedVars are all text: inside a list or a mapping promptfoo would expand
// {{env.NAME}} and file://, and no escape stops it there.
func exportedVars(c *set.Case, conversations bool) doc.Node {
	vars := mapping("vars", text("input", literal(c.Input.Text())))
	if conversations {
		messages, _ := doc.Marshal(slices.Concat(c.History, system.InputRequest(c.Input).Messages)) // text always marshals
		vars.Items = append(vars.Items, text("messages", literal(string(messages))))
	}
	named, _ := doc.ParseJSON([]byte(c.Input), 1)
	for _, value := range named.Members() {
		if value.Key != "" && identifier().FindString(value.Key) == value.Key && vars.Get(value.Key) == nil {
			vars.Items = append(vars.Items, text(value.Key, literal(value.AsText())))
		}
	}
	return vars
}

func writeTest(out *strings.Builder, c *set.Case, vars, asserts doc.Node) error {
	packed, err := carry.Pack(c, vars.JSON(), asserts.JSON(), "")
	fmt.Fprintf(out, "  - description: %s\n    vars:\n", flow(doc.Quote(literal(c.ID))))
	for _, v := range vars.Items {
		fmt.Fprintf(out, "      %q: %s\n", v.Key, flow(v.JSON()))
	}
	if out.WriteString("    assert:"); len(asserts.Items) == 0 {
		out.WriteString(" []")
	}
	out.WriteString("\n")
	writeItems(out, "      ", asserts.Items)
	fmt.Fprintf(out, "    metadata:\n      capability: %s\n      %s: %s\n", flow(doc.Quote(literal(c.Capability))), carry.Key, flow(doc.Quote(packed)))
	return err
}

func writeItems(out *strings.Builder, indent string, items []doc.Node) {
	for _, item := range items {
		lead := "- "
		for _, member := range item.Items {
			fmt.Fprintf(out, "%s%s%s: %s\n", indent, lead, member.Key, flow(member.JSON()))
			lead = "  "
		}
	}
}

// flow returns JSON as YAML, which it is once the characters that YAML forbids
// or takes for line breaks are escaped. Every text stays in quotes, so none turns
// into a number or a date.
func flow(value doc.JSON) string {
	var out strings.Builder
	for _, r := range string(value) {
		if r >= 0x7F && r <= 0x9F || r == 0x2028 || r == 0x2029 || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF {
			fmt.Fprintf(&out, `\u%04X`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
