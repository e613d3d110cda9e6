package decide

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// block is some cases of one capability. base and cand have a word for each case,
// and in it a letter for each trial, as a result file has.
type block struct{ capability, base, cand string }

func times(n int, word string) string { return strings.Repeat(word+" ", n) }

func steady(capability string, n int) block { return block{capability, times(n, "p"), times(n, "p")} }

func row(id, capability, letters string) result.Row {
	trials, _ := result.ParseMarks(letters)
	return result.Row{Case: &result.Case{ID: id, Digest: "v1:same", Capability: capability}, Trials: trials}
}

// runs returns the baseline's and the candidate's run of the blocks.
func runs(drawer set.Drawer, blocks ...block) (base, cand *result.Run) {
	base = &result.Run{ID: "1", Name: "old-run", Drawer: drawer, Repeats: 1,
		System: result.System{Name: "old", Fingerprint: "v1:old"}}
	cand = &result.Run{ID: "2", Name: "new-run", Drawer: drawer, Repeats: 1,
		System: result.System{Name: "new", Fingerprint: "v1:new"}}
	for _, b := range blocks {
		candidates := strings.Fields(b.cand)
		for i, letters := range strings.Fields(b.base) {
			id := fmt.Sprint("case-", len(base.Rows))
			base.Rows = append(base.Rows, row(id, b.capability, letters))
			cand.Rows = append(cand.Rows, row(id, b.capability, candidates[i]))
		}
	}
	base.UpdateTotals()
	cand.UpdateTotals()
	return base, cand
}

func gate(t testing.TB, e Evidence) Decision {
	t.Helper()
	if !e.Cand.VerdictOnly() {
		e.Detail = TotalsOnly
	}
	d, err := Gate(e)
	if err != nil {
		t.Fatal(err)
	}
	return d
}
