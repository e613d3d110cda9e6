package curate

import (
	"regexp"
	"testing"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

func redacted(text string) string {
	c, _ := Redact(set.Case{Input: doc.Quote(text)})
	return c.Input.Text()
}

// The numbers are the published test values of card networks, banks and phone regulators.
func TestRedactFindsPersonalData(t *testing.T) {
	hashes := regexp.MustCompile(`-[0-9a-f]{4}>`)
	for text, want := range map[string]string{
		"Mail o'neil.j+x@mail.example.co.uk.":              "Mail <email>.",
		"'josé@example.com', b@example.org":                "'<email>', <email>",
		"连络jo@example.com谢谢":                               "连络<email>谢谢",
		"card 4111 1111 1111 1111 12/27":                   "card <card> 12/27",
		"4111-1111-1111-1111 123, 378282246310005":         "<card> 123, <card>",
		"in 2025 5555 5555 5555 4444 expired":              "in 2025 <card> expired",
		"3782 822463 10005.":                               "<card>.",
		"XK05 1212 0123 4567 8906":                         "<iban>",
		`on 3/24/2026 page 13 \uf03cWarranties and more`:   `on 3/24/2026 page 13 \uf03cWarranties and more`,
		"to DE89 3704 0044 0532 0130 00 from here":         "to <iban> from here",
		"BE68 5390 0754 7034 then gb82west12345698765432.": "<iban> then <iban>.",
		"+44 20 7946 0958 or +1 (415) 555-0132.":           "<phone> or <phone>.",
		"+4915123456789, +33 6 39 98 12 34":                "<phone>, <phone>",
		"+49 (0)30 2312 5000":                              "<phone>",
		"(415) 555-0132, 415.555.0132, 1-800-555-0199":     "<phone>, <phone>, <phone>",
		"020 7946 0958, 06 39 98 12 34, 07700 900123.":     "<phone>, <phone>, <phone>.",
		"call me on 4155550132 or tel: 555-0132":           "call me on <phone> or tel: <phone>",
	} {
		if got := hashes.ReplaceAllString(redacted(text), ">"); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestRedactLeavesOtherNumbers(t *testing.T) {
	for _, text := range []string{
		"Order A-1042 of 2026-03-23 10:30, 03.04.2026 12:00, 01-02-2026 11 am", "4111 1111 1111 1112",
		"DE00 3704 0044 0532 0130 00", "$1,234,567.89 or 1 234 567 890",
		"order 4155550132 at 1774224000000", "192.168.100.200 v1.22.333", "3+123456789 and 0.4111111111111111",
		"@team at 5@3", "4bf92f3577b34da6a3ce929d0e0e4736",
		"123e4567-e89b-12d3-a456-426614174000", "ISBN 978-0-306-40615-7", "0.25 100 200 300",
	} {
		if got := redacted(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestRedactIsConsistent(t *testing.T) {
	for _, pair := range [][2]string{{"Jo@Example.com", "jo@example.com"},
		{"4111-1111-1111-1111", "4111111111111111"}, {"+44 20 7946 0958", "020 7946 0958"}} {
		if redacted(pair[0]) != redacted(pair[1]) {
			t.Errorf("%q get different placeholders", pair)
		}
	}
	if redacted("a@example.com") == redacted("b@example.com") {
		t.Error("two addresses get one placeholder")
	}
	var original set.Case
	if err := doc.Unmarshal([]byte(`{"id":"x","input":{"to":"a@example.com"},
		"history":[{"role":"user","content":"a@example.com"}],
		"turns":["a@example.com"],
		"state":{"a@example.com":{"card":4111111111111111,"phone":"4155550132"}},
		"tool_results":{"t":["a@example.com"]},"solution":"a@example.com","wrong":["a@example.com"],
		"must":[{"any":[{"contains":"a@example.com"}]},{"tool":{"name":"t","args":{"to":"a@example.com"}}}],
		"never":["a@example.com"],
		"origin":{"who":"a@example.com"},"note":"a@example.com","tags":["a@example.com"],
		"meta":{"by":"a@example.com"}}`), &original); err != nil {
		t.Fatal(err)
	}
	before := set.SumJSON(original)
	c, kinds := Redact(original)
	if text, _ := doc.Marshal(c); regexp.MustCompile(`@|4111|41555`).MatchString(string(text)) || len(kinds) != 3 {
		t.Errorf("found %v, and left %s", kinds, text)
	}
	if set.SumJSON(original) != before {
		t.Error("the original was changed")
	}
}

func TestRedactKeepsARegexsMeaning(t *testing.T) {
	mail, phone := redacted("jo@example.com"), redacted("+44 20 7946 0958")
	for pattern, want := range map[string]string{
		`(?i)jo@example\.com[[:punct:]]*$`:     `(?i)` + mail + `[[:punct:]]*$`,
		`^a.b\. jo@example.com.*`:              `^a.b\. ` + mail + `.*`,
		`(\+44 20 7946 0958|jo@example\.com)+`: `(` + phone + `|` + mail + `)+`,
		`[\w.]+@example\.com \d{16}\\`:         `[\w.]+@example\.com \d{16}\\`,
	} {
		if c, _ := Redact(set.Case{Must: []condition.Condition{{Kind: condition.Regex,
			Text: pattern}}}); c.Must[0].Text != want {
			t.Errorf("%s became %s, want %s", pattern, c.Must[0].Text, want)
		}
	}
}
