package condition

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// numeral is a number as it stands in prose.
type numeral struct {
	value         *big.Rat // nil if it has none, as 1/0, or is absurdly large
	text          string   // in plain digits
	before, after string   // the nearby text
}

// groupMark stands for every separator that can only group digits.
const groupMark = "'"

const superscripts = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"

// numberSyntax holds the patterns, of which those that end in $ look at the text
// before a number.
type numberSyntax struct {
	spellings                        *strings.Replacer
	grouped, european                *regexp.Regexp
	unit, exponent, power, ratio     *regexp.Regexp
	latexRatio, mixed, timesTenNext  *regexp.Regexp
	citation, stated, name, currency *regexp.Regexp
	symbolBefore, symbolAfter        *regexp.Regexp
}

var numberPatterns = sync.OnceValue(func() *numberSyntax {
	return &numberSyntax{
		spellings: strings.NewReplacer(
			"{,}", ",", `,\!`, ",", `\,`, groupMark, `\$`, "$",
			"\u2009", groupMark, "\u202f", groupMark, "\u00a0", groupMark, "’", groupMark, "٬", groupMark,
			"٫", ".", "．", ".", "−", "-", "–", "-", "‑", "-", "－", "-", "⁄", "/"),
		grouped:      regexp.MustCompile(`^(?:[1-9]\d{0,2}(?:[,']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?$`),
		european:     regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:[.']\d{3})+,\d+|(?:\.\d{3}){2,})$`),
		unit:         regexp.MustCompile(`[\pL}]\^[{(]?[-−]?$`),
		exponent:     regexp.MustCompile(`(?:^|[^\pL\d.])(\d+|\d*\.\d+)([eE][-+]?)$`),
		power:        regexp.MustCompile(`\d(\^[{(]?[-+]?)$`),
		ratio:        regexp.MustCompile(`(?:^|[^\d/.,])[\d.,]*\d(/)$`),
		latexRatio:   regexp.MustCompile(`\\[dt]?frac\{(-?[\d.,]*\d)\}\{$`),
		mixed:        regexp.MustCompile(`(?:^|[^\d/.,])(\d+)[ ']?$`),
		timesTenNext: regexp.MustCompile(`\d([ ']*(?:[×x*·]|\\times|\\cdot)[ ']*)$`),
		citation:     regexp.MustCompile(`(?:\[\^?(?:\d+[-–, ]*)+\]|【[^】]*】)$`),
		stated:       regexp.MustCompile(`(?i)(?:^|[=:$\\{\[]|\b(?:is|are|be|equals|answer))[\s*]*$`),
		name:         regexp.MustCompile(`(?:[\p{Latin}\p{Greek}\p{Cyrillic}]|\pL_\{?|\bhttps?://[^\s)\]]*)$`),
		currency: regexp.MustCompile(`(?:(?:^|\PL)(?:USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|AUD|CAD|Rs|RM|Rp|R|kr)|` +
			`\\[a-z]+|\d[eEx])$`),
		symbolBefore: regexp.MustCompile(`(?:(?:[√∛∜]|sqrt(?:\[\d\])?|\\(?:log|ln|sin|cos|tan))[ {(]*|` +
			`(?:π|\\pi|\b[a-zA-Z]|\})/|\}\{)$`),
		symbolAfter: regexp.MustCompile(`^(?:[ *]?(?:[√∛∜π]|\\pi\b|\\?sqrt)|` +
			`\}\{|\^\{?[a-z]\b|/(?:[√π]|\\pi\b|\\?sqrt))`),
	}
})

// lastNumber finds the last number in text. It reads backwards from the last
// digit, so a long answer costs no more than a short one.
func lastNumber(text string) (numeral, bool) {
	const lookBack = 160    // bytes; enough for the other parts of a fraction or a power
	const mostPassed = 1000 // tokens with digits that are no numbers
	rest := text
	for range mostPassed {
		last := strings.LastIndexFunc(rest, func(r rune) bool { return unicode.IsDigit(r) || isVulgarFraction(r) })
		if last < 0 {
			return numeral{}, false
		}
		_, size := utf8.DecodeRuneInString(rest[last:])
		end := last + size
		end += len(rest[end:]) - len(strings.TrimLeft(rest[end:], superscripts))
		start := len(strings.TrimRightFunc(rest[:end], unicode.IsDigit))
		if token := tokenAround(text, start, end); token >= 0 {
			rest = rest[:token]
			continue
		}
		start = len(strings.TrimRight(rest[:start], "0123456789.,"))
		plain := strings.TrimRight(plainDigits(rest[max(0, start-lookBack):end]), "^-")
		n := signed(compound(decimalAtEnd(plain)))
		n.after = text[end:]
		if isSymbolic(n) {
			n.value = nil
			n.text = "part of " + strings.TrimSpace(lastWord(n.before)+n.text+firstWord(n.after))
		}
		return n, true
	}
	return numeral{}, false
}

// tokenAround returns where the token starts that the digits from start to end are only a part of,
// or -1: the unit cm^2, the name CO2, an address or the citation mark [1].
func tokenAround(text string, start, end int) int {
	const reach = 160 // bytes
	if start == end {
		return -1
	}
	p := numberPatterns()
	near := func(at int) string { return text[max(0, at-reach):at] }
	if before := near(start); strings.Contains(before, "^") && p.unit.MatchString(before) {
		return start
	}
	ahead := text[end:min(len(text), end+reach)]
	if i := strings.IndexAny(ahead, "]】"); i >= 0 {
		_, size := utf8.DecodeRuneInString(ahead[i:])
		closed := end + i + size
		at := closed - len(p.citation.FindString(near(closed)))
		// In "The answer is [7]" the brackets hold the answer.
		if at < start && !p.stated.MatchString(near(at)) {
			return at
		}
	}
	first := start // of 1.2 in v1.2
	for first > 1 && text[first-1] == '.' && isDigit(text[first-2]) && start-first < reach {
		first = len(strings.TrimRight(text[:first-1], "0123456789"))
	}
	word := lastWord(near(first))
	if word == "" || !p.name.MatchString(word) || p.currency.MatchString(word) || p.symbolBefore.MatchString(word) {
		return -1
	}
	return first
}

// isSymbolic reports whether a number is part of a value that is not written in digits, as in √2 and π/2.
func isSymbolic(n numeral) bool {
	p := numberPatterns()
	const reach = 12 // bytes
	before := n.before[max(0, len(n.before)-reach):]
	marked := strings.ContainsAny(before, `q\/{√∛∜`) // a quick test; q is for sqrt
	return marked && p.symbolBefore.MatchString(before) || n.after != "" && p.symbolAfter.MatchString(n.after)
}

func lastWord(text string) string { return text[strings.LastIndexAny(text, " \n")+1:] }

func firstWord(text string) string { return text[:strings.IndexAny(text+" ", " \n")] }

func isVulgarFraction(r rune) bool { return '¼' <= r && r <= '¾' || '⅐' <= r && r <= '⅞' }

// plainDigits rewrites the digits of any script, and typeset marks, in ASCII.
func plainDigits(text string) string {
	if isASCII(text) && !strings.Contains(text, `\`) && !strings.Contains(text, "{,}") {
		return text // as most answers are, with nothing to rewrite
	}
	var plain strings.Builder
	plain.Grow(len(text))
	raised := false
	for _, r := range text {
		wasRaised := raised
		raised = r >= utf8.RuneSelf && strings.ContainsRune(superscripts, r)
		switch {
		case raised:
			if !wasRaised {
				plain.WriteByte('^')
			}
			plain.WriteString(norm.NFKC.String(string(r)))
		case isVulgarFraction(r):
			plain.WriteString(" " + norm.NFKC.String(string(r)))
		case r >= utf8.RuneSelf && unicode.IsDigit(r):
			// Unicode lays out every script's digits in runs of ten, from zero.
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			plain.WriteRune('0' + (r-zero)%10)
		default:
			plain.WriteRune(r)
		}
	}
	return numberPatterns().spellings.Replace(plain.String())
}

// decimalAtEnd reads the digits, with their separators, that text ends in.
func decimalAtEnd(text string) numeral {
	const separators = ".," + groupMark
	separatesDigits := func(i int) bool { return i > 0 && isDigit(text[i-1]) && strings.Contains(separators, text[i:i+1]) }
	start := len(text)
	for start > 0 && (isDigit(text[start-1]) || separatesDigits(start-1)) {
		start--
	}
	before, run := text[:start], text[start:]
	digits, ok := readDecimal(run, before)
	head, afterPoint := strings.CutSuffix(before, ".")
	if !ok {
		// A list such as 3,4,5 or a date such as 25.12.2026.
		cut := strings.LastIndexAny(run, ","+groupMark) + 1
		if strings.Count(run[cut:], ".") > 1 {
			cut = strings.LastIndex(run, ".") + 1
		}
		before, digits = before+run[:cut], run[cut:]
	} else if afterPoint && digits == run && !strings.Contains(run, ".") &&
		!endsWord(head) && !strings.HasSuffix(head, ".") {
		// As in .5, where the point ends no sentence.
		before, digits = head, "0."+digits
	}
	return numeral{value: exactValue(digits), text: digits, before: before}
}

// readDecimal returns a run of digits and separators as a plain decimal, if it is one number in some
// country's way of writing. After an opening bracket, 5,7 is a pair.
func readDecimal(run, before string) (digits string, ok bool) {
	without := func(marks string) string {
		return strings.Join(strings.FieldsFunc(run, func(r rune) bool { return strings.ContainsRune(marks, r) }), "")
	}
	points, commas := strings.Count(run, "."), strings.Count(run, ",")
	switch marked := strings.Contains(run, groupMark); {
	case points <= 1 && commas == 0 && !marked:
		return run, true
	case numberPatterns().grouped.MatchString(run):
		return without("," + groupMark), true
	case numberPatterns().european.MatchString(run):
		return strings.Replace(without("."+groupMark), ",", ".", 1), true
	case commas == 1 && points == 0 && !marked && !strings.HasSuffix(before, "(") && !strings.HasSuffix(before, "["):
		return strings.Replace(run, ",", ".", 1), true
	}
	return "", false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isCurrencySign(r rune) bool { return unicode.Is(unicode.Sc, r) }

func endsWord(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	// Chinese, Japanese and Thai put no space before a number.
	spaced := unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	return spaced || unicode.IsDigit(r) || strings.ContainsRune(")]%", r)
}

// compound extends a number that is the end of a power or a fraction to the whole.
func compound(n numeral) numeral {
	if n.value == nil || n.before == "" || !strings.ContainsAny(n.before[len(n.before)-1:], "eE+-^{(/") {
		return n
	}
	p := numberPatterns()
	if m := p.exponent.FindStringSubmatch(n.before); m != nil && n.value.IsInt() {
		text := m[1] + m[2] + n.text
		return numeral{value: exactValue(text), text: text, before: strings.TrimSuffix(n.before, m[1]+m[2])}
	}
	if m := p.power.FindStringSubmatch(n.before); m != nil {
		return power(decimalAtEnd(strings.TrimSuffix(n.before, m[1])), strings.TrimLeft(m[1], "^{(")+n.text)
	}
	if p.ratio.MatchString(n.before) {
		return fraction(decimalAtEnd(strings.TrimSuffix(n.before, "/")), n)
	}
	if m := p.latexRatio.FindStringSubmatch(n.before); m != nil {
		top := signed(decimalAtEnd(m[1]))
		top.before = strings.TrimSuffix(n.before, m[0])
		return fraction(top, n)
	}
	return n
}

func power(base numeral, exponent string) numeral {
	n := numeral{text: base.text + "^" + exponent, before: base.before}
	times, err := strconv.Atoi(exponent)
	if err != nil || base.value == nil || base.value.Sign() == 0 {
		return n
	}
	if most := mostExponent / len(base.text); times > most || times < -most {
		return n
	}
	size := big.NewInt(int64(max(times, -times)))
	raise := func(x *big.Int) *big.Int { return new(big.Int).Exp(x, size, nil) }
	n.value = new(big.Rat).SetFrac(raise(base.value.Num()), raise(base.value.Denom()))
	if times < 0 {
		n.value.Inv(n.value)
	}
	if m := numberPatterns().timesTenNext.FindStringSubmatch(n.before); m != nil && base.text == "10" {
		if factor := decimalAtEnd(strings.TrimSuffix(n.before, m[1])); factor.value != nil {
			return numeral{value: n.value.Mul(n.value, factor.value), text: factor.text + "×" + n.text, before: factor.before}
		}
	}
	return n
}

func fraction(top, bottom numeral) numeral {
	n := numeral{text: top.text + "/" + bottom.text, before: top.before}
	if top.value == nil || bottom.value.Sign() == 0 {
		return n
	}
	n.value = new(big.Rat).Quo(top.value, bottom.value)
	proper := top.value.IsInt() && top.value.Sign() > 0 && top.value.Cmp(bottom.value) < 0
	if m := numberPatterns().mixed.FindStringSubmatchIndex(n.before); m != nil && proper {
		whole := n.before[m[2]:m[3]]
		return numeral{value: n.value.Add(n.value, exactValue(whole)), text: whole + " " + n.text, before: n.before[:m[2]]}
	}
	return n
}

// signed applies a minus that stands before the number or its currency sign. A
// dash that follows a word or a number, as in A-7 and 5-7, is no sign.
func signed(n numeral) numeral {
	head, dash := strings.CutSuffix(strings.TrimRightFunc(n.before, isCurrencySign), "-")
	if !dash || endsWord(head) || strings.HasSuffix(head, "-") {
		return n
	}
	if n.value != nil {
		n.value.Neg(n.value)
	}
	n.text, n.before = "-"+n.text, head
	return n
}
