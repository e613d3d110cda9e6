// Package goldsettest runs a golden set's dev cases as subtests of go test.
package goldsettest

import (
	"strings"
	"testing"

	"github.com/goldset/goldset"
)

// Run makes each dev case of the set in dir a subtest named CAPABILITY/ID, so that
// -run chooses among them and only those are paid for. It stores no result.
//
// A subtest fails if its trial fails or gives an error, and also if a condition
// needs a judge and the set has none. An ambiguous case that fails is skipped.
func Run(t *testing.T, dir string, system goldset.System) {
	t.Helper()
	set, err := goldset.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(set.Close)
	tester, err := set.Tester(t.Context(), system, goldset.Options{Warn: func(message string) { t.Log(message) }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tester.Close)
	for _, c := range set.Cases() {
		t.Run(c.Capability+"/"+c.ID, func(t *testing.T) { try(t, tester, c) })
	}
}

func try(t *testing.T, tester *goldset.Tester, c goldset.Case) {
	switch trial, err := tester.Try(t.Context(), c.ID); {
	case err != nil:
		t.Fatal(err)
	case trial.Verdict == "pass":
	case trial.Verdict == "pending":
		t.Error("a condition needs a judge, and the set's header names none")
	case trial.Verdict == "fail" && c.Ambiguous:
		t.Skipf("the case is ambiguous: %q", trial.Reasons)
	default:
		t.Errorf("%s\noutput: %q", strings.Join(trial.Reasons, "\n"), trial.Output)
	}
}
