package result

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/testkit"
)

// saved stores a run in which a passes, and b and the critical c wait for labels.
func saved(t *testing.T) (*Store, *Run) {
	s, err := set.Open(testkit.Tree(t, `
-- goldset.yaml --
{format: 1, name: test}
-- dev/cases.yaml --
- {id: a, input: A, must: [x], capability: one}
- {id: b, input: B, must: [x], capability: one}
- {id: c, input: C, must: [x], capability: two, critical: true}
`))
	if err != nil {
		t.Fatal(err)
	}
	r, store := New(System{Name: "bot"}, set.Dev), NewStore(s)
	sheet := NewCollector(&s.Header, s.Cases, r.TrialsOf)
	for i, verdict := range []check.Verdict{check.Pass, check.Pending, check.Pending} {
		sheet.Add(i, &Transcript{Reply: &system.Reply{Output: s.Cases[i].ID}, Grade: check.Grade{Verdict: verdict}})
	}
	sheet.Fill(r)
	if err := store.Save(r); err != nil {
		t.Fatal(err)
	}
	return store, r
}

func TestLabelsSettleOnlyPendingTrials(t *testing.T) {
	store, _ := saved(t)
	r, err := store.Find("bot", "")
	if err != nil {
		t.Fatal(err)
	}
	settled := r.ApplyLabels(func(c *Case, output set.Digest) Ruling {
		if output != (&system.Reply{Output: c.ID + "\r\n"}).Digest() {
			t.Errorf("%s has another output's digest", c.ID)
		}
		return RuledFail
	})
	if got := r.Totals; settled != 2 || got.Trials != (Counts{Pass: 1, Fail: 2}) || got.CriticalFailures != 1 {
		t.Errorf("%d settled: %+v", settled, got)
	}
}

func TestReformattedResultReadsTheSame(t *testing.T) {
	store, r := saved(t)
	data, _ := os.ReadFile(r.Path)
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.MarshalIndent(fields, "", "\t")
	if err := os.WriteFile(r.Path, []byte("\ufeff"+strings.ReplaceAll(string(sorted), "\n", "\r\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	if read, err := store.Find("bot", ""); err != nil || read.Counts() != r.Counts() {
		t.Errorf("%v: %+v", err, read)
	}
}

func TestDamagedResultIsRefused(t *testing.T) {
	for want, edit := range map[string][2]string{
		"has format 2":         {`"format": 1`, `"format": 2`},
		"marks do not fit":     {`"p w W"`, `"p w"`},
		"do not fit its cases": {`"p w W"`, `"p ? W"`},
		"is damaged":           {`"marks"`, `<<<<<<< HEAD`},
	} {
		store, r := saved(t)
		data, _ := os.ReadFile(r.Path)
		if err := os.WriteFile(r.Path, []byte(strings.Replace(string(data), edit[0], edit[1], 1)), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := store.All(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALostAttemptIsNotInATrialsCost(t *testing.T) {
	answered := Transcript{Reply: &system.Reply{Cost: new(4.0)}, Wasted: Spend{Cost: new(4.0)}}
	trial := answered.Trial(new(set.Header), &set.Case{Drawer: set.Heldout})
	if *trial.Cost() != 4 || answered.Spend().Total() != 8 {
		t.Errorf("the trial cost %g, of %g spent", *trial.Cost(), answered.Spend().Total())
	}
}
