package sheet

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/lazy"
)

// Reformatted reports whether a spreadsheet that opened a CSV could have saved the text was as now by itself,
// having taken it for a number, a date, a time or a truth value.
func Reformatted(was, now string) bool {
	if value, ok := Truth(was); ok {
		saved, ok := Truth(now)
		return ok && saved == value && now == strings.ToUpper(now)
	}
	if day, ok := ParseDayNumber(now); ok && string(calendar.Of(day)) == was {
		return true
	}
	return reformattedNumber(was, now) || reformattedTime(was, now)
}

func reformattedNumber(was, now string) bool {
	unit := only(isUnit, now)
	if only(isUnit, was) != unit {
		return false
	}
	saved := []string{ParseNumber(now, '.'), ParseNumber(now, ',')}
	return slices.ContainsFunc([]string{ParseNumber(was, '.'), ParseNumber(was, ',')}, func(typed string) bool {
		value, err := strconv.ParseFloat(typed, 64)
		otherSeparators := slices.Contains(saved, typed) && only(unicode.IsDigit, was) == only(unicode.IsDigit, now)
		twoDecimals := unit != "" && slices.Contains(saved, strconv.FormatFloat(value, 'f', 2, 64))
		general := unit == "" && isGeneralFormat(strings.Replace(now, ",", ".", 1), value)
		return err == nil && (otherSeparators || twoDecimals || general)
	})
}

// isGeneralFormat reports whether text is a spreadsheet's own way to write a value: with no needless zeros, with an
// exponent, or cut short where the digits are many.
func isGeneralFormat(text string, value float64) bool {
	const manyDigits = 10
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
	case len(whole) > significantDigits:
		kept, zeros := whole[:significantDigits], whole[significantDigits:]
		return strings.Trim(zeros, "0") == "" && strings.HasPrefix(strconv.FormatFloat(math.Abs(value), 'f', 0, 64), kept)
	}
	return shown == value
}

var timePart = lazy.Regexp(`\d+|\pL+|[^-/.,:\s]`)

// partialTime matches a time of day, or a month with a day or a year, as spreadsheets save them.
var partialTime = lazy.Regexp(`^(\d+:\d\d(:\d\d)?( [AP]M)?|\d\d?[-.] ?\pL{3}|\pL{3}[- ]\d\d)$`)

// reformattedTime finds the parts of was, in any order, in a date or time of another layout.
func reformattedTime(was, now string) bool {
	const toTheMinute = 5 // parts; the seconds of a date may be dropped
	day, err := calendar.Parse(now, calendar.EitherOrder)
	isTime := day != "" || errors.Is(err, calendar.ErrAmbiguous) || partialTime().MatchString(now)
	typed, saved := timeParts(was), timeParts(now)
	if !isTime || layoutOf(was) == layoutOf(now) || len(typed) < 2 {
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

var anyDigit = lazy.Regexp(`\p{Nd}`)

func layoutOf(text string) string { return anyDigit().ReplaceAllString(text, "0") }

// timeParts returns the numbers of a date or time, with years in two digits and hours
// out of 24, or nil if the text holds anything else.
func timeParts(text string) (parts []int) {
	hour := -1
	for _, at := range timePart().FindAllStringIndex(text, -1) {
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
