package curate

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRulesLeaveNumbersAndIdentifiersAlone(t *testing.T) {
	kept := []string{
		"A-1042", "$1,234.50", "5 mL", "seven", "Ann.Lee@Example.com", "https://Shop.example/Orders?Id=x", "order_status",
		"iPhone", "SEPA", "`git Status`", "invoice.pdf", `"Keep This Wording"`, "2026-03-02", "AB12cd", "{{customer}}",
	}
	text := "Please check " + strings.Join(kept, " against these ") + " before replying, très bientôt."
	for name, change := range map[string]func(*rand.Rand, string) string{"typos": withTypos,
		"casing": withOtherCase, "context": withSmallTalk} {
		for seed := range uint64(200) {
			varied := change(rand.New(rand.NewPCG(seed, 0)), text)
			lost := slices.IndexFunc(kept, func(fact string) bool { return !strings.Contains(varied, fact) })
			if lost >= 0 || varied == text {
				t.Fatalf("%s gives %q", name, varied)
			}
		}
	}
}

func TestTyposSpareNamesAndNegations(t *testing.T) {
	const text = "I never saw Margaret and she doesn't pay, 我上周买的水壶"
	for seed := range uint64(50) {
		if varied := withTypos(rand.New(rand.NewPCG(seed, 0)), text); varied != text {
			t.Fatalf("got %q", varied)
		}
	}
}

func TestOneSeedGivesTheSameVariants(t *testing.T) {
	made := func(seed int64) []string {
		v := varyJob{variedText: variedText{text: "Could somebody please explain where these charges came from"}}
		v.varyByRule(&VaryOptions{Kind: Typos, Count: 3, Seed: seed})
		return v.made
	}
	if first := made(1); len(first) != 3 || !slices.Equal(first, made(1)) || slices.Equal(first, made(2)) {
		t.Errorf("seed 1 gives %q, seed 2 %q", first, made(2))
	}
}

func TestAModelsFactsAreChecked(t *testing.T) {
	for _, test := range []struct {
		original, text string
		kind           Variation
		want           string
	}{
		{"It was 45 days ago.", "That is a 45-day wait.", Rephrase, ""},
		{"It was 45 days ago.", "It was 4.45 days ago.", Rephrase, "it lost or changed 45"},
		{"It is -3 outside.", "It is 3 outside.", Rephrase, "it lost or changed -3"},
		{"I paid $1,250.", "I paid $1,250 on day 7.", Rephrase, "it added 7"},
		{"I have three.", "I have 3.", Rephrase, ""},
		{"Order A-1042 came on the 3rd.", "订单A-1042于3日送达。", Language, ""},
		{"Where is A-1042?", "Wo ist die A-1042-Bestellung?", Language, ""},
		{"Where is A-1042?", "Wo ist A-10420?", Language, "it lost or changed A-1042"},
		{"Write to ann@example.com.", "Mail anne@example.com.", Rephrase, "it lost or changed ann@example.com"},
	} {
		if got := alteredFact(test.original, test.text, test.kind); got != test.want {
			t.Errorf("%q as %q: got %q, want %q", test.original, test.text, got, test.want)
		}
	}
}

func TestAReplyIsUnwrapped(t *testing.T) {
	for _, reply := range []string{" Hi \n", `"Hi"`, "```text\nHi\n```", "<think>hm</think>\nHi",
		"Here it is:\n<message>\nHi\n</message>"} {
		if got := messageIn(reply, "Hello"); got != "Hi" {
			t.Errorf("%q gives %q", reply, got)
		}
	}
}
