// Package upkeeptest makes a large set with a long history, for benchmarks.
package upkeeptest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

const (
	cases        = 5000
	capabilities = 8
	loggedRuns   = 2 // the latest, whose outputs are at hand
	runsPerEdit  = 4
)

const caseText = `- id: case-%04[1]d
  input: I ordered item %[1]d three weeks ago and it has still not arrived. Where is it?
  must:
    - {contains: order %[1]d, criterion: facts}
  capability: skill-%[2]d
  origin: {kind: traffic, date: 2025-01-01}
  labelled_by: support-lead
  verified: 2025-01-02
`

// Large writes a set of 5,000 dev cases with 200 runs, each of another version of the
// system bot and every other day of 2025 onwards, and returns its folder. The runs are
// named run-000 to run-199, and one case is edited after every fourth. It takes some
// seconds, so with GOLDSET_LARGE set it keeps the set in that folder and makes it once.
func Large(tb testing.TB) string {
	tb.Helper()
	dir := os.Getenv("GOLDSET_LARGE")
	if dir == "" {
		dir = tb.TempDir()
	} else if _, err := os.Stat(filepath.Join(dir, set.HeaderFile)); err == nil {
		return dir
	}
	if err := Write(dir, 200); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// Write writes such a set with that many runs.
func Write(dir string, runs int) error {
	if err := writeCases(dir); err != nil {
		return err
	}
	s, err := set.Open(dir)
	if err != nil {
		return err
	}
	h := history{s, result.NewStore(s), rand.New(rand.NewPCG(1, 2)), make([]float64, cases), runs}
	for i := range h.hardness {
		h.hardness[i] = 2 * h.random.NormFloat64()
	}
	for n := runs - 1; n >= 0; n-- { // backwards, so that the latest runs are on today's cases
		if err := h.writeRun(n); err != nil {
			return err
		}
		if n%runsPerEdit == 0 {
			s.Cases[n].Digest = set.Sum([]byte(s.Cases[n].ID))
		}
	}
	return nil
}

func writeCases(dir string) error {
	header := "format: 1\nname: large\nowner: support-lead\npeople: {support-lead: domain}\n" +
		"rubric: {facts: Gives the facts}\ncapabilities:\n"
	for skill := range capabilities {
		header += fmt.Sprintf("  skill-%d: One of the things it must do\n", skill)
		var text strings.Builder
		for i := skill; i < cases; i += capabilities {
			fmt.Fprintf(&text, caseText, i, skill)
		}
		name := filepath.Join(dir, string(set.Dev), fmt.Sprintf("skill-%d.yaml", skill))
		if err := disk.Write(name, []byte(text.String())); err != nil {
			return err
		}
	}
	return disk.Write(filepath.Join(dir, set.HeaderFile), []byte(header))
}

// history makes runs in which stronger versions pass harder cases.
type history struct {
	set      *set.Set
	store    *result.Store
	random   *rand.Rand
	hardness []float64 // by case, in log odds
	runs     int
}

func (h history) writeRun(n int) error {
	r := result.New(result.System{Name: "bot", Fingerprint: set.SumJSON(n)}, set.Dev)
	r.Name, r.Started = fmt.Sprintf("run-%03d", n), time.Date(2025, 1, 3+2*n, 12, 0, 0, 0, time.UTC)
	r.Set, r.SetVersion, r.Cases = h.set.Header.Name, h.set.Header.Version, set.DigestOfCases(h.set.Cases)
	sheet, trials := result.NewCollector(&h.set.Header, h.set.Cases, r.TrialsOf), make([]*result.Transcript, cases)
	for i := range trials {
		trials[i] = h.trial(n, i)
		sheet.Add(i, trials[i])
	}
	sheet.Fill(r)
	if n < h.runs-loggedRuns {
		return h.store.Save(r)
	}
	log, err := h.store.OpenLog(r)
	if err != nil {
		return err
	}
	defer log.Close()
	for _, t := range trials {
		if err := log.Append(t); err != nil {
			return err
		}
	}
	return log.Finish()
}

func (h history) trial(run, i int) *result.Transcript {
	verdict, strength := check.Pass, 0.5+2*float64(run)/float64(h.runs)
	if h.random.Float64() > 1/(1+math.Exp(h.hardness[i]-strength)) {
		verdict = check.Fail
	}
	reply := &system.Reply{
		Output: fmt.Sprintf("Version %d is sorry for the wait. "+
			"The parcel left our warehouse on Monday, and should reach you within %d days.", run, i),
		LatencyMS: 200 + 800*h.random.Float64(), Cost: new(0.001 * strength),
	}
	return &result.Transcript{
		Case: h.set.Cases[i].ID, Reply: reply,
		Grade: check.Grade{Verdict: verdict, Conditions: []check.Outcome{{Criterion: "facts", Verdict: verdict}}},
	}
}
