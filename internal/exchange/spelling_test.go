package exchange

import (
	"testing"
	"time"
)

// The instant is that of `date -u -d @1774224000`.
func TestUnixTimeInAnyUnit(t *testing.T) {
	for _, text := range []string{
		"1774224000", "1774224000.0", "1774224000000", "1774224000000000", "1774224000000000000", "1.774224e+18",
	} {
		if got, ok := unixTime(text); !ok || got.Format(time.RFC3339) != "2026-03-23T00:00:00Z" {
			t.Errorf("%s was read as %v", text, got)
		}
	}
	for _, text := range []string{"20260323", "202603231030", "20260323103000", "-1774224000", "NaN", "Inf", "soon"} {
		if got, ok := unixTime(text); ok {
			t.Errorf("%s was read as %v", text, got)
		}
	}
}
