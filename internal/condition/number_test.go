package condition

import (
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/testkit"
)

func TestLastNumber(t *testing.T) {
	for want, texts := range map[string][]string{
		"1234.5": {"It costs $1,234.50.", "1.234,50 €", "1\u202f234,5", "CHF 1'234.50", `$\boxed{1{,}234.5}$`, `\$1\,234.50`,
			`1,\!234.5`, "1\u2009234.5", "１２３４．５"},
		"-3": {"-3", "x = −3", "It is –3.", "-$3", "$-3", "(-3)", "**-3**", `\boxed{-3}`, "答案是-3", "5 to -3", "2,-3",
			`-\$3`},
		"18": {"18.", "A: 18\n", "18%", `18\%`, "18 cm²", "18 m^2", `18 \text{ cm}^{2}`, "18 m s^-1", "١٨", "Done.18",
			"so...18", "018", "18 million", "the 18th"},
		"7": {"5-7", "5–7", "5 - 7", "$5-$7", "5%-7%", "A-7", "yes--7", "- 7", "5, 6, 7", "5,6,7", "(5,7)", "1.2.7",
			"2026-01-07", "1/2/7", "3:07", "+7"},
		"1/2": {".5", "about $.50", "0,5", "0,500", "1/2", `\frac{1}{2}`, `$\dfrac{2}{4}$`, "½", "5e-1", "2^-1",
			`5 \times 10^{-1}`},
		"-5/2": {"-2 1/2", "-2½", `-2\frac{1}{2}`, `-\frac{5}{2}`, `\frac{-5}{2}`, "-5/2", "-.25E+1"},
		"1500000": {"1,500,000", "1.500.000", "15,00,000", "1.5e6", "1.5 × 10^6", "1.5x10^6", "1.5 × 10⁶",
			"1\u00a0500\u00a0000"},
		"14": {
			"14 days [1].", "14 days [1][2]", "14 days [1, 3-5].", "14 days.[^2]", "14 days【4:0†source】", "14 kg of CO2",
			"14 ml of H2O", `14 kg of CO_{2}`,
			"14, says GPT4", "14 since v1.2.3", "14 ([1](https://example.com/2024/5))", "3 + 11 = [14]",
			"2 weeks, so the answer is [14].", "[[14]]", `So \[14\]`,
			"USD14", "Rs14", `x \approx14`, "答案是14", `14^\circ`, "$14/lb",
		},
		"1024":                    {"2^10", "2^{10}", "2¹⁰"},
		"500":                     {"in 2020 500", "2020,1,500"},
		"12345678901234567890123": {"id 12345678901234567890123"},
	} {
		value, _ := new(big.Rat).SetString(want)
		for _, text := range texts {
			if n, _ := lastNumber(text); !within(n.value, value, 0) {
				t.Errorf("%q: read %s (%v), want %s", text, n.text, n.value, want)
			}
		}
	}
	for _, text := range []string{
		"See the policy [1].", "CO2", "x_1", "√2", "3√2", `\sqrt{2}`, `\sqrt2`, `\sqrt[3]{2}`, "sqrt(2)", `\frac{\pi}{2}`,
		`\frac{2}{x}`, `\frac{\sqrt{3}}{2}`,
		"π/2", "x/7", `2\pi`, "2π", "2^n", `\log 2`, strings.Repeat("a1", 1<<20),
		"", "none", "m^2", "1/0", "1e999999999", "9^999999999", "0^-1", strings.Repeat("9", 1<<20),
	} {
		if n, _ := lastNumber(text); n.value != nil {
			t.Errorf("%.20q: read %s", text, n.text)
		}
	}
}

func TestWantedNumber(t *testing.T) {
	for text, want := range map[string]string{"1,234": "1234", "$18.": "18", "1e3": "1000", "007": "7", "+5": "5",
		"50 %": "50", "3/4": "3/4", "-0.5": "-1/2", "1,50": "3/2"} {
		if got, err := wantedNumber(text); err != nil || got.RatString() != want {
			t.Errorf("%q: %v, %v, want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"five", "5-7", "5 apples", "about 5", "1,2,3", "1/0", ".nan", "1e999999999"} {
		if got, err := wantedNumber(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestNumberAgreesWithOpenAIOnGSM8K(t *testing.T) {
	data, err := os.ReadFile(testkit.Data(t, "gsm8k/example_model_solutions.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	answers := 0
	for line := range doc.JSONLines(data) {
		var problem doc.Map[doc.JSON]
		if err := json.Unmarshal(line.Text, &problem); err != nil {
			t.Fatal(err)
		}
		truth, _ := problem.Get("ground_truth")
		condition := Condition{Kind: Number, Text: truth.Text()[strings.LastIndex(truth.Text(), "A: ")+len("A: "):]}
		for _, model := range problem {
			var answer struct {
				Correct  bool `json:"is_correct"`
				Solution string
			}
			if json.Unmarshal([]byte(model.Value), &answer) != nil {
				continue
			}
			answers++
			if f := matchNumber(nil, &condition, &Subject{Text: answer.Solution}); f.Status == Broken ||
				(f.Status == Matched) != answer.Correct {
				t.Errorf("line %d, %s: wanted %s and %s, but OpenAI says %t", line.Number, model.Name, condition.Text, f.Detail,
					answer.Correct)
			}
		}
	}
	if answers != 5276 {
		t.Errorf("checked %d answers", answers)
	}
}

func FuzzLastNumber(f *testing.F) {
	for _, seed := range []string{`-2\frac{1}{2}`, "1.234,5e-3", "1.5 × 10^{-3}", "½/٣", "m^2", "1'000/.5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if n, ok := lastNumber(text + " = 42"); !ok || n.text != "42" {
			t.Errorf("read %q", n.text)
		}
		lastNumber(text)
	})
}

func TestMatchingIsAsLargeAsBruteForceFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		left, right := random.IntN(7), random.IntN(7)
		edges := random.Uint64() & random.Uint64()
		fits := func(l, r int) bool { return edges>>(8*l+r)&1 == 1 }
		var best func(l, used int) int
		best = func(l, used int) int {
			if l == left {
				return 0
			}
			most := best(l+1, used)
			for r := range right {
				if used>>r&1 == 0 && fits(l, r) {
					most = max(most, 1+best(l+1, used|1<<r))
				}
			}
			return most
		}
		var used []int
		for l, r := range maximumMatching(left, right, fits) {
			if r == unpaired {
				continue
			}
			if !fits(l, r) || slices.Contains(used, r) {
				t.Fatalf("edges %x: %d cannot have %d", edges, l, r)
			}
			used = append(used, r)
		}
		if len(used) != best(0, 0) {
			t.Fatalf("edges %x: %d pairs, want %d", edges, len(used), best(0, 0))
		}
	}
}
