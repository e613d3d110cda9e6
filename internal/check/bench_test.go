package check_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

func BenchmarkGrade(b *testing.B) {
	prose := strings.Repeat("She sells 9 eggs at the farmer’s market for $2 each. ", 6) + "\nA: 18"
	const bill = `{"total": 18.0, "lines": [{"sku": "B", "n": 2}, {"sku": "A", "n": 1}]}`
	for _, bench := range [][3]string{
		{"number", `{number: 18}`, prose},
		{"contains", `{contains: "farmer's market"}`, prose},
		{"regex", `{regex: 'A: \d+'}`, prose},
		{"fields", `{fields: {total: 18, lines: [{sku: A}, {sku: B}]}, unordered: true}`, bill},
		{"path", `{path: 'lines[0].sku', equals: b}`, bill},
		{"schema", `{json: {required: [total]}}`, bill},
		{"expr", `{expr: 'sum(json.lines, .n) == 3'}`, bill},
	} {
		b.Run(bench[0], func(b *testing.B) {
			s := open(b, header+"-- dev/c.yaml --\n- {id: a, input: q, capability: c, must: ["+bench[1]+"]}\n")
			g := grader(b, s, check.Options{})
			b.ReportAllocs()
			for b.Loop() {
				if got, _ := g.Grade(b.Context(), s.Cases[0], system.Reply{Output: bench[2]}); got.Verdict != check.Pass {
					b.Fatal(got)
				}
			}
		})
	}
}

// BenchmarkNew takes 100,000 cases that share no operand.
func BenchmarkNew(b *testing.B) {
	for kind, prefix := range map[condition.Kind]string{condition.Number: "", condition.Regex: `(?i)order \w+-`,
		condition.Expr: "json.total == "} {
		b.Run(string(kind), func(b *testing.B) {
			s := open(b, header)
			for i := range 100_000 {
				s.Cases = append(s.Cases, &set.Case{Must: []condition.Condition{{Kind: kind, Text: prefix + strconv.Itoa(i)}}})
			}
			b.ReportAllocs()
			for b.Loop() {
				grader(b, s, check.Options{})
			}
		})
	}
}
