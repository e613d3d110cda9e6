package set

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
)

func TestShortCutsGiveTheCanonicalDigest(t *testing.T) {
	for seed := range 500 {
		text := rapid.String().Example(seed) + "<&\u2028\x7f"
		for _, kind := range []condition.Kind{condition.Contains, condition.Judge, condition.Number, condition.JSON} {
			if c := (condition.Condition{Kind: kind, Text: text}); c.Canonical() != canonical(c) {
				t.Fatalf("%s is not %s", c.Canonical(), canonical(c))
			}
		}
		if _, got, _ := new(Set).Digests(&Case{Input: doc.Quote(text)}); got != SumJSON(map[string]string{"input": text}) {
			t.Fatalf("the input %q has another digest", text)
		}
	}
}
