package health_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// BenchmarkValidate takes 10,000 cases, each with a regex of its own.
func BenchmarkValidate(b *testing.B) {
	var archive strings.Builder
	archive.WriteString("-- goldset.yaml --\nformat: 1\nname: bench\n-- dev/cases.jsonl --\n")
	for i := range 10_000 {
		fmt.Fprintf(&archive, `{"id": %d, "input": "q", "capability": "c", "solution": {"n": %[1]d, "text": "order-%[1]d"}, `+
			`"must": [{"regex": "(?i)order-%[1]d\\b"}, {"fields": {"n": %[1]d}}, {"contains": "order"}]}`+"\n", i)
	}
	s, err := set.Open(testkit.Tree(b, archive.String()))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		report, err := health.Validate(b.Context(), s, nil, health.ValidateOptions{})
		if err != nil || report.Invalid > 0 {
			b.Fatal(report.Findings, err)
		}
	}
}
