package curate

import (
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/language"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/set"
)

// PersonalKind is a kind of personal data that Redact finds.
type PersonalKind string

// The kinds of personal data.
const (
	Email PersonalKind = "email"
	IBAN  PersonalKind = "iban"
	Card  PersonalKind = "card"
	Phone PersonalKind = "phone"
)

// detector finds candidates in the first group of a pattern.
type detector struct {
	kind    PersonalKind
	pattern *regexp.Regexp
	valid   func(identity string) bool
}

var detectors = sync.OnceValue(func() []detector {
	const gap = `[ \x{a0}\x{202f}.\-\x{2011}\x{2013}]` // between groups of digits; ~ stands for it below
	length := func(least, most int) func(string) bool {
		return func(identity string) bool { return len(identity) >= least && len(identity) <= most }
	}
	detect := func(kind PersonalKind, valid func(string) bool, pattern string) detector {
		return detector{kind, regexp.MustCompile(strings.ReplaceAll(pattern, "~", gap)), valid}
	}
	return []detector{
		detect(Email, length(0, math.MaxInt), `([\p{Latin}\d_][\p{Latin}\d._%+'-]*@(?:[\p{Latin}\d-]+\.)+[A-Za-z]{2,})`),
		detect(IBAN, isIBAN, `\b([A-Za-z]{2}\d\d(?:[ \x{a0}-]?[A-Za-z\d]{4}){2,7}(?:[ \x{a0}-]?[A-Za-z\d]{1,3})?)\b`),
		detect(Card, isCard, `(?:^|[^\w.]|\D\.)([2-6]\d{3}(?:~?\d{3,6}){2,4})\b`),
		// With a country code; North American; national, with a leading 0; and bare digits after a word like "call".
		detect(Phone, length(9, 15),
			`(?:^|[^\w+)])(\(?\+ ?[1-9]\d{0,2}\)?(?:~?\(\d{1,4}\))?(?:[/ ]?~?\d{2,}|~\d){1,7})\b`),
		detect(Phone, length(10, 11), `(?:^|[^\w.-])((?:1~)?(?:\([2-9]\d\d\)~?|[2-9]\d\d~)\d{3}~\d{4})\b`),
		detect(Phone, length(10, 12), `(?:^|[^\w.:/ -]|(?:^|\D) )(\(?0[1-9]\d{0,3}\)?`+
			`(?:(?: ?/ ?|~)\d{2,3}~\d{2,4}(?:~\d{2,4}){1,2}|(?: ?/ ?|~)\d{3,4}~\d{3,4}|[ /]\d{6,8}))(?:$|[^\w:])`),
		detect(Phone, length(7, 12), `(?i)\b(?:(?:tele)?phone|tel|mobile|cell|call|whatsapp|fax)\b`+
			`(?:[ .:]+(?:me|us|back|number|no|is|on|at))*[ .:#]+(\d{3}~\d{4}|\d{9,12})\b`),
	}
})

func (d detector) replace(text string) string {
	var b strings.Builder
	for {
		match := d.pattern.FindStringSubmatchIndex(text)
		if match == nil {
			return b.String() + text
		}
		start := match[2]
		candidate := text[match[2]:match[3]]
		if value := d.longestValid(candidate); value != "" && !startsWithDate(value) {
			b.WriteString(text[:start] + placeholder(d.kind, d.identity(value)))
			text = text[start+len(value):]
			continue
		}
		// The value may start at a later group, as after a year.
		end := match[3]
		if space := strings.IndexByte(candidate, ' '); space > 0 {
			end = start + space
		}
		b.WriteString(text[:end])
		text = text[end:]
	}
}

func startsWithDate(value string) bool {
	date, _, _ := strings.Cut(value, " ")
	day, _ := calendar.Parse(date, calendar.DayFirst)
	month, _ := calendar.Parse(date, calendar.MonthFirst)
	return len(date) == len("01-02-2026") && day+month != ""
}

// longestValid drops groups from the end, which may be the next word or an expiry date.
func (d detector) longestValid(candidate string) string {
	for candidate != "" && !d.valid(d.identity(candidate)) {
		candidate = candidate[:max(0, strings.LastIndexByte(candidate, ' '))]
	}
	return candidate
}

// identity is the same for every spelling of a value.
func (d detector) identity(value string) string {
	value = strings.ToUpper(value)
	if d.kind == Email {
		return value
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, value)
}

// placeholder holds 16 bits of a hash: enough to tell the values of a case apart,
// and too few to find a number again by trying all numbers.
func placeholder(kind PersonalKind, identity string) string {
	const subscriberDigits = 9 // the same with and without the country's code
	if kind == Phone {
		identity = identity[max(0, len(identity)-subscriberDigits):]
	}
	return "<" + string(kind) + "-" + set.Sum([]byte(identity)).Short()[:4] + ">"
}

// isCard checks the length and the Luhn digit of ISO/IEC 7812.
func isCard(digits string) bool {
	sum := 0
	for i := range digits {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2/10 + digit*2%10
		}
		sum += digit
	}
	return len(digits) >= 13 && len(digits) <= 19 && sum%10 == 0
}

// isIBAN checks the length and the remainder of ISO 13616.
func isIBAN(iban string) bool {
	if len(iban) < 15 || strings.Trim(iban, "0123456789ABCDEF") == "" && len(iban) >= 32 {
		return false // too short, or a trace id
	}
	// One word in 97 has the right check digits too, but few start with a country and hold an account number.
	const fewestDigits = 6
	digits := len(iban) - len(strings.Join(strings.FieldsFunc(iban, unicode.IsDigit), ""))
	if country, err := language.ParseRegion(iban[:2]); err != nil || !country.IsCountry() || digits < fewestDigits {
		return false
	}
	remainder := 0
	for _, r := range iban[4:] + iban[:4] {
		if r >= 'A' {
			remainder = (remainder*100 + int(r-'A') + 10) % 97
		} else {
			remainder = (remainder*10 + int(r-'0')) % 97
		}
	}
	return remainder == 1
}
