package phrase

import (
	"math"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Int(-123456), "-123,456"}, {Int(1000), "1,000"},
		{Count(1, "family"), "1 family"}, {Count(2, "family"), "2 families"}, {Count(0, "day"), "0 days"},
		{Percent(0.574), "57.4%"}, {Percent(1.0), "100.0%"}, {Percent(math.NaN()), "n/a"},
		// What is not all or nothing never looks so.
		{Percent(0.99999), "99.999%"}, {Signed(-0.0002), "-0.02"}, {Signed(1e-15), "0.0"},
		{Money(0.00012345), "0.000123"}, {Money(12.345678), "12.35"},
		{Clip("über\n  alles", 8), "über al…"}, {List([]string{"a", "b", "c"}, 1), "a and 2 more"},
		{Clip("one two three", 7), "one tw…"}, {Clip("one two ", 7), "one two"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
