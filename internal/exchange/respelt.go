package exchange

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/sheet"
)

// Respelt reports whether a spreadsheet that opened a CSV could have saved the text
// was as now by itself, having taken it for a number, a date, a time or a truth value.
func Respelt(was, now string) bool {
	if value, ok := sheet.Truth(was); ok {
		saved, ok := sheet.Truth(now)
		return ok && saved == value && now == strings.ToUpper(now)
	}
	if day, ok := spreadsheetTime(now); ok && string(calendar.Of(day)) == was {
		return true
	}
	return respeltNumber(was, now) || respeltMoment(was, now)
}

func respeltNumber(was, now string) bool {
	unit := units(now)
	if units(was) != unit {
		return false
	}
	saved := []string{numberWith('.', now), numberWith(',', now)}
	for _, decimal := range []byte{'.', ','} {
		typed := numberWith(decimal, was)
		value, err := strconv.ParseFloat(typed, 64)
		if err != nil {
			continue
		}
		if unit == "" && shows(strings.Replace(now, ",", ".", 1), value) {
			return true
		}
		otherSeparators := slices.Contains(saved, typed) && digits(was) == digits(now)
		if otherSeparators || unit != "" && slices.Contains(saved, strconv.FormatFloat(value, 'f', 2, 64)) {
			return true
		}
	}
	return false
}

// units returns the currency and percent signs in text.
func units(text string) string {
	return string(slices.DeleteFunc([]rune(text), func(r rune) bool { return r != '%' && !unicode.Is(unicode.Sc, r) }))
}

func digits(text string) string {
	return string(slices.DeleteFunc([]rune(text), func(r rune) bool { return !unicode.IsDigit(r) }))
}

// shows reports whether text is a spreadsheet's own way to write a value: with no
// needless zeros, with an exponent, or cut short where the digits are many.
func shows(text string, value float64) bool {
	const manyDigits, keptDigits = 10, 15
	shown, err := strconv.ParseFloat(text, 64)
	mantissa, exponent, scientific := strings.Cut(text, "E")
	if err != nil || !scientific && text != strconv.FormatFloat(shown, 'f', -1, 64) {
		return false
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(mantissa, "-"), ".")
	switch {
	case scientific: // within the last digit, which may have been rounded twice
		power, _ := strconv.Atoi(exponent)
		return math.Abs(value-shown) < math.Pow10(power-len(fraction))
	case fraction != "" && len(whole+fraction) >= manyDigits:
		return strconv.FormatFloat(value, 'f', len(fraction), 64) == text
	case len(whole) > keptDigits:
		return strings.Trim(whole[keptDigits:], "0") == "" && strings.HasPrefix(strings.TrimPrefix(strconv.FormatFloat(value, 'f', 0, 64), "-"), whole[:keptDigits])
	}
	return shown == value
}

var (
	momentPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+|\pL+|[^-/.,:\s]`) })
	savedClock = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+:\d\d(:\d\d)?( [AP]M)?$`) })
	savedMonth = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d\d?[-.] ?\pL{3}|\pL{3}[- ]\d\d)$`) })
)

// respeltMoment finds the parts of was, in any order, in a date or time of another layout.
func respeltMoment(was, now string) bool {
	const toTheMinute = 5 // parts; the seconds of a date may be dropped
	day, err := calendar.Parse(now, calendar.EitherOrder)
	isMoment := day != "" || errors.Is(err, calendar.ErrAmbiguous) || savedClock().MatchString(now) || savedMonth().MatchString(now)
	if !isMoment || layoutOf(was) == layoutOf(now) {
		return false
	}
	typed, saved := momentParts(was), momentParts(now)
	if len(typed) < 2 {
		return false
	}
	for _, part := range typed[:min(len(typed), toTheMinute)] {
		i := slices.Index(saved, part)
		if i < 0 {
			return false
		}
		saved = slices.Delete(saved, i, i+1)
	}
	return true
}

func layoutOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return r
	}, text)
}

// momentParts returns the numbers of a date or time, with years in two digits and hours
// out of 24, or nil if the text holds anything else.
func momentParts(text string) (parts []int) {
	hour := -1
	for _, at := range momentPart().FindAllStringIndex(text, -1) {
		word := strings.ToLower(text[at[0]:at[1]])
		number, err := strconv.Atoi(word)
		month, monthErr := time.Parse("Jan", word[:min(len(word), 3)])
		switch {
		case err == nil && len(word) <= 4:
			if hour < 0 && strings.HasPrefix(text[at[1]:], ":") {
				hour = len(parts)
			}
			parts = append(parts, number%100)
		case monthErr == nil:
			parts = append(parts, int(month.Month()))
		case hour >= 0 && word == "am":
			parts[hour] %= 12
		case hour >= 0 && word == "pm":
			parts[hour] = parts[hour]%12 + 12
		case word != "t":
			return nil
		}
	}
	return parts
}
