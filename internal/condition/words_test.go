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

func TestExtractsInWords(t *testing.T) {
	for pattern, want := range map[string]string{
		`(?is)^.*?\b(yes|no)\b`: "Is exactly “no”, going by the answer’s first “yes” or “no”",
		ChosenLetter:            "Is exactly “no”, going by the letter that the answer chooses",
		`ok: (\w+)`:             `Is exactly “no”, in the part that fits the pattern ok: (\w+)`,
	} {
		c := Condition{Kind: Equals, Text: "no", Modifiers: Modifiers{Extract: pattern}}
		if got := c.Words(); got != want {
			t.Errorf("%s: %s, want %s", pattern, got, want)
		}
	}
}
