package curate

import (
	"fmt"
	"slices"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

func logged(capability, format string, args ...any) IncomingCase {
	return IncomingCase{Case: set.Case{Capability: capability, Input: doc.Quote(fmt.Sprintf(format, args...))}}
}

func sampled(t *testing.T, size int, seed int64, log []IncomingCase) (inputs []string) {
	t.Helper()
	s := NewSampler(size, 0, seed)
	for _, a := range log {
		if err := s.Offer(a); err != nil {
			t.Fatal(err)
		}
	}
	sample, err := s.Draw(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range sample.Cases {
		inputs = append(inputs, a.Case.Input.Text())
	}
	slices.Sort(inputs)
	return inputs
}

func TestSampleFindsRareCasesInAFlood(t *testing.T) {
	var log []IncomingCase
	for i := range 3000 {
		log = append(log, logged("a", "Where is my parcel%s", "?"+string(rune('!'+i%3))+fmt.Sprintf("%*s", i%500, "")))
		if i%1000 == 0 {
			log = append(log, logged("a", "rare %d", i), logged("B", "other %d", i))
		}
	}
	got := sampled(t, 5, 0, log)
	if len(got) != 7 ||
		!slices.Equal(got[1:], []string{"other 0", "other 1000", "other 2000", "rare 0", "rare 1000", "rare 2000"}) {
		t.Errorf("got %q", got)
	}
}

func TestSampleIsUniformAndIgnoresOrder(t *testing.T) {
	var log []IncomingCase
	for i := range 200 {
		log = append(log, logged("a", "question %03d", i))
	}
	reversed := slices.Clone(log)
	slices.Reverse(reversed)
	early := 0
	for seed := range int64(100) {
		got := sampled(t, 10, seed, log)
		if len(got) != 10 || !slices.Equal(got, sampled(t, 10, seed, reversed)) {
			t.Fatalf("seed %d: got %q, and other cases from the reversed log", seed, got)
		}
		half, _ := slices.BinarySearch(got, "question 100")
		early += half
	}
	if early < 450 || early > 550 { // over three standard deviations from 500
		t.Errorf("%d of 1,000 come from the log's first half", early)
	}
}

func TestSampleSortsOnlyWhatItNeeds(t *testing.T) {
	s := NewSampler(5, 500, 0)
	for i := range 5000 {
		if err := s.Offer(logged("", "question %d", i)); err != nil {
			t.Fatal(err)
		}
	}
	calls := 0
	sample, err := s.Draw([]string{"a", "b"}, func(batch []IncomingCase) error {
		for i := range batch {
			calls++
			batch[i].Case.Capability = []string{"b", "a", "a", ""}[calls%4]
		}
		return nil
	})
	if err != nil || len(sample.Cases) != 10 || len(sample.Short) != 0 || calls != 20 {
		t.Errorf("%d cases in %d calls, short %v, %v; the fifth b is the twentieth", len(sample.Cases), calls,
			sample.Short, err)
	}
}
