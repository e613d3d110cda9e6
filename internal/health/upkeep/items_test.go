package upkeep_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// ladder has the cases c0 to c29 in dev.
func ladder(t *testing.T) *set.Set {
	t.Helper()
	var files strings.Builder
	files.WriteString("-- goldset.yaml --\nformat: 1\nname: ladder\n-- dev/cases.yaml --\n")
	for i := range 30 {
		fmt.Fprintf(&files, "- {id: c%d, input: Question %[1]d, must: [contains: right], capability: a}\n", i)
	}
	s, err := set.Open(testkit.Tree(t, files.String()))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// runOf has a mark for each of the set's cases, or a space to leave one out.
func runOf(s *set.Set, version, month int, marks string) *result.Run {
	r := result.New(result.System{Name: "bot", Fingerprint: set.SumJSON(version)}, set.Dev)
	r.Started = time.Date(2026, time.Month(month), 1, 0, 0, 0, 0, time.UTC)
	for i, mark := range marks {
		if mark != ' ' {
			trials, _ := result.ParseMarks(string(mark))
			r.Rows = append(r.Rows, result.Row{Case: result.Snapshot(s.Cases[i]), Trials: trials})
		}
	}
	if len(r.Rows) < len(s.Cases) {
		r.Filter.Tags = []string{"some"}
	}
	r.UpdateTotals()
	return r
}

// climb returns eight versions that pass ever more cases, of which only the first three pass c0.
func climb(s *set.Set) (runs []*result.Run) {
	for v := range 8 {
		runs = append(runs, runOf(s, v, v+1, "pppfffff"[v:v+1]+strings.Repeat("p", 12+2*v)+strings.Repeat("f", 17-2*v)))
	}
	return runs
}

func TestRunsOfAFewCasesDoNotRankVersions(t *testing.T) {
	s := ladder(t)
	// The correlation of 1,1,1,0,0,0,0,0 with 0 to 7.
	want := -7.5 / math.Sqrt(1.875*42)
	blockers := runOf(s, 99, 9, " "+strings.Repeat("p", 11))
	histories := map[string][]*result.Run{"alone": climb(s), "with a gate's blockers": append(climb(s), blockers)}
	for name, runs := range histories {
		it := itemsOf(s, runs)[0]
		if !(math.Abs(float64(it.Discrimination)-want) < 1e-9) || !it.Has(upkeep.Suspect) {
			t.Errorf("%s: %+v, want %v and suspect", name, it, want)
		}
	}
	if it := itemsOf(s, climb(s)[:7])[0]; it.Discrimination.Defined() || it.Has(upkeep.Suspect) {
		t.Errorf("with seven versions: %+v", it)
	}
}

func TestAlwaysGreenNeedsEveryResult(t *testing.T) {
	s := ladder(t)
	regraded := func(old *result.Run, marks string) *result.Run {
		r := runOf(s, 0, 12, marks)
		r.Regrades = old.ID
		return r
	}
	failed := runOf(s, 0, 1, " f")
	for name, test := range map[string]struct {
		before, after []*result.Run
		want          bool
	}{
		"no failure":                        {nil, nil, true},
		"an error":                          {nil, []*result.Run{runOf(s, 9, 9, " e")}, true},
		"a failure in a filtered run":       {nil, []*result.Run{runOf(s, 7, 9, " f")}, false},
		"a failure that a later run hid":    {[]*result.Run{failed}, nil, false},
		"a failure that a regrade reversed": {[]*result.Run{failed}, []*result.Run{regraded(failed, " p")}, true},
	} {
		runs := append(append(test.before, climb(s)...), test.after...)
		if it := itemsOf(s, runs)[1]; it.Has(upkeep.AlwaysGreen) != test.want || it.Versions != 8 {
			t.Errorf("%s: %+v", name, it)
		}
	}
}

func itemsOf(s *set.Set, runs []*result.Run) []upkeep.Item {
	return (&upkeep.Upkeep{Set: s, Runs: runs}).Items().Items
}
