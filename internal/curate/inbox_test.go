package curate

import (
	"errors"
	"slices"
	"testing"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func needySet(t *testing.T) *set.Set {
	t.Helper()
	s, err := set.Open(testkit.Tree(t, `-- goldset.yaml --
format: 1
name: t
-- inbox/a.yaml --
- {id: expired, input: a, must: [Kind], capability: c, expires: 2026-05-31}
- {id: last-day, input: b, must: [Kind], capability: c, expires: 2026-06-01}
- {id: variant, input: c, variant_of: last-day}
- {id: blank, input: d}
- {id: proposed, input: e, must: [Kind], capability: c, classified_by: model}
- {id: retired, input: f, status: retired}
`))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCasesAreFinishedThenReviewedThenConfirmed(t *testing.T) {
	var got []string
	for _, c := range InNeed(needySet(t).Cases, "2026-06-01") {
		got = append(got, c.ID)
	}
	if want := []string{"blank", "proposed", "variant", "expired"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNothingIsDecidedOnAVersionThatThePersonDidNotSee(t *testing.T) {
	e := &Editor{Dir: needySet(t).Dir, Who: "ann"}
	for name, err := range map[string]error{
		"accept":  e.ReviewVariant(CaseVersion{ID: "variant", Stamp: "older"}, "accept", Edit{}),
		"reject":  e.ReviewVariant(CaseVersion{ID: "variant", Stamp: "older"}, "reject", Edit{}),
		"confirm": e.Confirm(CaseVersion{ID: "expired", Stamp: "older"}, ""),
	} {
		if !errors.Is(err, ErrChanged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
