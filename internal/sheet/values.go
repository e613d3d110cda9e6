package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/lists"
)

// Truth reads the words that spreadsheets write for TRUE and FALSE, in English and other languages.
func Truth(cell string) (value, ok bool) {
	switch strings.ToLower(cell) {
	case "true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar":
		return true, true
	case "false", "falsch", "faux", "falso", "onwaar":
		return false, true
	}
	return false, false
}

// ParseDayNumber reads a spreadsheet's count of days, in the years 1982 to 2118.
func ParseDayNumber(cell string) (time.Time, bool) {
	if days, _ := strconv.ParseFloat(cell, 64); days >= 30_000 && days < 80_000 {
		t, err := excelize.ExcelDateToTime(days, false)
		return t, err == nil
	}
	return time.Time{}, false
}

// numberForms has a pattern for each decimal mark. Its groups are the sign, whole part, fraction and exponent.
var numberForms = sync.OnceValue(func() map[byte]*regexp.Regexp {
	const form = `^([-+]?)([1-9]\d{0,2}(?:%[1]s\d{2,3})*%[1]s\d{3}|\d*)(?:%[2]s(\d*))?([eE][-+]?\d+)?$`
	return map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(fmt.Sprintf(form, `,`, `\.`)),
		',': regexp.MustCompile(fmt.Sprintf(form, `\.`, `,`)),
	}
})

// twoNumbers finds a space between digits that does not set off thousands, as in "10 20".
var twoNumbers = lazy.Regexp(`\d[\s\pZ'’]+(?:\d{1,2}(?:\D|$)|\d{4})`)

// ParseNumber returns a cell as a JSON number if it is one with that decimal mark, and else "".
// Currency and percent signs are dropped.
func ParseNumber(cell string, decimalMark byte) string {
	if twoNumbers().MatchString(cell) {
		return ""
	}
	cell = strings.Map(func(r rune) rune {
		switch {
		case r == '−' || r == '–':
			return '-'
		case unicode.IsSpace(r) || isUnit(r) || r == '\'' || r == '’':
			return -1
		}
		return r
	}, cell)
	// Accountants write a minus as (5) or 5-.
	if strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") || strings.HasSuffix(cell, "-") {
		cell = "-" + strings.Trim(cell, "()-")
	}
	m := numberForms()[decimalMark].FindStringSubmatch(cell)
	if m == nil || m[2]+m[3] == "" {
		return ""
	}
	whole := cmp.Or(strings.TrimLeft(only(unicode.IsDigit, m[2]), "0"), "0")
	return strings.TrimPrefix(m[1], "+") + strings.TrimSuffix(whole+"."+m[3], ".") + m[4]
}

func isUnit(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) }

// only returns the characters of text that are of one sort.
func only(keep func(rune) bool, text string) string { return string(lists.Keep([]rune(text), keep)) }
