package calendar

import (
	"errors"
	"testing"
)

func TestSpellings(t *testing.T) {
	for _, text := range []string{
		"2026-03-23", " 2026/3/23 ", "20260323", "23.03.2026", "3/23/2026", "23 March 2026", "Mar 23rd, 2026", "23-MAR-26",
		"Monday, March 23, 2026", "2026-03-23T23:30:00-08:00", "23/03/2026 9:05 PM", "2026年3月23日",
	} {
		if got, err := Parse(text, EitherOrder); got != "2026-03-23" {
			t.Errorf("%q is read as %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"2026-02-30", "1234", "soon", "13/13/2026"} {
		if got, err := Parse(text, EitherOrder); err == nil {
			t.Errorf("%q is read as %q", text, got)
		}
	}
}

func TestOrder(t *testing.T) {
	_, err := Parse("03/04/2026", EitherOrder)
	day, _ := Parse("03/04/2026", DayFirst)
	month, _ := Parse("03/04/2026", MonthFirst)
	if !errors.Is(err, ErrAmbiguous) || day != "2026-04-03" || month != "2026-03-04" {
		t.Errorf("got %v, %s and %s", err, day, month)
	}
}
