package condition

import "testing"

func TestPatternsInWords(t *testing.T) {
	for pattern, want := range map[string]string{
		`(?i)(do not|never) share`: "Contains “do not share” or “never share”",
		`(?i)refunds?`:             "Contains “refund” or “refunds”",
		`A-1\.5`:                   "Contains “A-1.5”, with just those capitals",
		`\b\d{16}\b`:               "Contains a 16-digit number",
		`^yes`:                     "Fits the pattern ^yes",
		`a|b+`:                     "Fits the pattern a|b+",
		`\d\d`:                     `Fits the pattern \d\d`,
	} {
		if got := patternInWords(pattern); got != want {
			t.Errorf("%s: %s, want %s", pattern, got, want)
		}
	}
}
