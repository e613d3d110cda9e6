package curate

import (
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/set"
)

func TestConditionsAreMergedOneByOne(t *testing.T) {
	judged := func(texts string) (list []condition.Condition) {
		for text := range strings.FieldsSeq(texts) {
			list = append(list, condition.Condition{Kind: condition.Judge, Text: text})
		}
		return list
	}
	// Both start from "a b c". Mine has a word for each of those, "-" if it is removed, and then the new ones.
	for _, c := range []struct {
		mine, theirs, want string
		overlaps           int
	}{
		{"a b c", "c x", "c x", 0},
		{"A b c", "a b C", "A b C", 0},
		{"- b c d", "a B c e", "B c e d", 0},
		{"a B c", "c b a", "c B a", 0},
		{"a B c d", "a B c d", "a B c d", 0},
		{"a - c", "a c", "a c", 0},
		{"a B c", "a x c", "a B c", 1},
		{"a B c", "a c", "a c B", 1},
		{"a - c", "a x c", "a c", 1},
		{"A b C", "x b y", "A b C", 2},
	} {
		edit := EditOf(&set.Case{Must: judged("a b c")})
		for i, mine := range judged(c.mine) {
			switch {
			case i >= 3:
				edit.Must = append(edit.Must, ConditionEdit{Now: &mine})
			case mine.Text == "-":
				edit.Must[i].Now = nil
			default:
				edit.Must[i].Now = &mine
			}
		}
		theirs := &set.Case{Must: judged(c.theirs)}
		merged, overlaps := edit.Merge(theirs)
		var got []string
		for _, must := range merged.Of(theirs).Must {
			got = append(got, must.Text)
		}
		if strings.Join(got, " ") != c.want || len(overlaps) != c.overlaps {
			t.Errorf("%q on %q: got %q with %v, want %q", c.mine, c.theirs, got, overlaps, c.want)
		}
	}
}
