package label

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"filippo.io/age"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// attemptSet has ten families in dev, of which the first has twenty variants.
func attemptSet(t *testing.T, header string) *set.Set {
	t.Helper()
	archive := "-- goldset.yaml --\nformat: 1\nname: test\n" + header + "-- dev/c.yaml --\n"
	for i := range 10 {
		archive += fmt.Sprintf("- {id: c%d, input: q%[1]d, capability: c, must: [{number: %[1]d}]}\n", i)
	}
	for i := range 20 {
		archive += fmt.Sprintf("- {id: v%d, input: v%[1]d, variant_of: c0}\n", i)
	}
	return must(set.Open(testkit.Tree(t, archive)))
}

func TestDrawsGiveEachFamilyTheSameChance(t *testing.T) {
	s := attemptSet(t, "")
	reversed := slices.Clone(s.Cases)
	slices.Reverse(reversed)
	drawn := map[string]int{}
	for seed := range int64(1000) {
		ids := sampleFamilies(s.Cases, 3, seed)
		families := map[string]bool{}
		for _, id := range ids {
			families[s.Case(id).Family] = true
			drawn[s.Case(id).Family]++
		}
		if len(families) != 3 || !slices.Equal(ids, sampleFamilies(reversed, 3, seed)) {
			t.Fatalf("seed %d: %v", seed, ids)
		}
	}
	for i := range 10 {
		// 300 are expected, with a standard deviation of 14.5.
		if count := drawn[fmt.Sprint("c", i)]; count < 250 || count > 350 {
			t.Errorf("family %d was drawn %d times", i, count)
		}
	}
}

func TestDrawIsResumedAndEstimated(t *testing.T) {
	t.Setenv("GOLDSET_NOW", "2026-06-01")
	s := attemptSet(t, "")
	draw := func() AttemptDraw {
		d, err := must(ReadAttempts(s)).DrawCases("Support Lead", []set.Drawer{set.Dev}, s.Cases, 10, 0)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	record := func(id string, attempt Attempt) {
		if err := must(ReadAttempts(s)).Record(s.Case(id), attempt); err != nil {
			t.Fatal(err)
		}
	}
	first := draw()
	for i, id := range first.Cases {
		if draw().ID != first.ID || len(must(ReadAttempts(s)).Remaining(first)) != 10-i {
			t.Fatalf("the draw was not resumed after %d attempts", i)
		}
		outcome := []AttemptOutcome{AttemptRejected, AttemptUnsolvable, AttemptMistaken, AttemptSolved}[min(i, 3)]
		record(id, Attempt{Draw: first.ID, Who: "../z", Outcome: outcome})
	}
	record(first.Cases[0], Attempt{Draw: first.ID, Who: "a", Outcome: AttemptSolved})
	s.Case(first.Cases[1]).Digest = "v1:mended"

	a := must(ReadAttempts(s))
	// The Wilson interval of 2 in 10.
	if share := a.InvalidShare(first); share.N != 10 || share.Rate != 0.2 || math.Abs(float64(share.High)-0.5098) > 0.04 {
		t.Errorf("share: %+v", share)
	}
	if current := a.Current(); len(current) != 9 || current[first.Cases[0]].Who != "a" {
		t.Errorf("current: %+v", current)
	}
	if next := draw(); next.Seed != 2 {
		t.Errorf("after a finished draw came %+v", next)
	}
	if files, _ := os.ReadDir(s.Path(attemptsDir)); len(files) != 3 || files[1].Name() != "by-support-lead.jsonl" {
		t.Errorf("files: %v", files)
	}
}

func TestAttemptsAtOnceLoseNothing(t *testing.T) {
	s := attemptSet(t, "")
	var group sync.WaitGroup
	for _, c := range s.Cases {
		a := must(ReadAttempts(s))
		group.Go(func() {
			if err := a.Record(c, Attempt{Who: "a", Outcome: AttemptSolved}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := len(must(ReadAttempts(s)).All); got != len(s.Cases) {
		t.Errorf("%d of %d attempts are there", got, len(s.Cases))
	}
}

func TestAttemptAtALockedCaseIsEncrypted(t *testing.T) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}
	header := "recipients: [" + identity.Recipient().String() + "]\n"
	for key, want := range map[string]int{identity.String(): 1, "": 0} {
		t.Setenv("GOLDSET_IDENTITY", key)
		s := attemptSet(t, header)
		s.Cases[0].Drawer = set.Heldout
		err := must(ReadAttempts(s)).Record(s.Cases[0], Attempt{Who: "a", Outcome: AttemptSolved, Answer: "the zebra"})
		if err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile(s.Path(attemptsDir, "by-a.jsonl"))
		a := must(ReadAttempts(s))
		if !strings.HasPrefix(string(data), `{"age":`) || strings.Contains(string(data), "the zebra") || len(a.All) != want ||
			a.Encrypted != 1-want {
			t.Errorf("%s read as %+v", data, a)
		}
	}
}

func TestAttemptFiles(t *testing.T) {
	const good = `{"format":1,"attempt":{"case":"c1","outcome":"solved","who":"a"}}`
	for content, want := range map[string]string{
		"\ufeff" + good + "\r\n\r\n":                "",
		good + "\n<<<<<<< HEAD\n":                   "labels/attempts/a.jsonl:2: this line is not one of",
		`{"format":2,"attempt":7}`:                  "format 2",
		strings.Replace(good, "solved", "maybe", 1): "a.jsonl:1",
	} {
		s := &set.Set{Dir: testkit.Tree(t, "-- labels/attempts/a.jsonl --\n"+content)}
		a, err := ReadAttempts(s)
		if want == "" && (err != nil || len(a.All) != 1) || want != "" && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v, want %s", content, err, want)
		}
	}
}
