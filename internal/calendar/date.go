// Package calendar holds dates as people write them, and today's date.
package calendar

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lazy"
)

// Date is a day as 2006-01-02, so dates compare as strings. "" is no date.
type Date string

// Of returns the day of t, in t's own zone.
func Of(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// Time returns the start of the day in UTC.
func (d Date) Time() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d))
	return t
}

// Add returns a later or earlier date.
func (d Date) Add(months, days int) Date { return Of(d.Time().AddDate(0, months, days)) }

// UnmarshalText reads any spelling that can mean only one day.
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d, err = Parse(string(text), EitherOrder)
	return err
}

// MarshalJSON writes no date as null.
func (d Date) MarshalJSON() ([]byte, error) {
	if d == "" {
		return []byte("null"), nil
	}
	return strconv.AppendQuote(nil, string(d)), nil
}

// Now returns the time in UTC: GOLDSET_NOW if that is set and CheckNow accepts it.
func Now() time.Time {
	if t, err := override(); err == nil && !t.IsZero() {
		return t.UTC()
	}
	return time.Now().UTC()
}

// Today returns the day of Now.
func Today() Date { return Of(Now()) }

// CheckNow reports a GOLDSET_NOW that cannot be read.
func CheckNow() error {
	_, err := override()
	return err
}

func override() (time.Time, error) {
	text := os.Getenv("GOLDSET_NOW")
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fault.Bad("GOLDSET_NOW is %q", text).WithHint("write 2026-03-23 or 2026-03-23T09:30:00Z")
}

// Order says how to read a date such as 03/04/2026.
type Order int

// The orders of day and month.
const (
	EitherOrder Order = iota
	DayFirst
	MonthFirst
)

// ErrAmbiguous is Parse's answer to a date that could be either order.
var ErrAmbiguous = errors.New("could be day first or month first")

var (
	clockSuffix = lazy.Regexp(`(?i)(T|,?\s+(at\s+)?)\d{1,2}:\d\d.*$`)
	// dateNoise matches what a date may have beside its day, month and year. The groups hold what is to stay.
	dateNoise = lazy.Regexp(`(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)\b|(sep)t\b|\bof\b|[-/.,年月日]`)
)

// Parse reads a date in the usual spellings, with or without a time of day.
// Empty text is no date.
func Parse(text string, order Order) (Date, error) {
	text = strings.TrimSpace(text)
	if _, err := time.Parse(time.DateOnly, text); err == nil || text == "" {
		return Date(text), nil
	}
	words := dateNoise().ReplaceAllString(clockSuffix().ReplaceAllString(text, ""), "$1$2 ")
	words = strings.Join(strings.Fields(words), " ")
	if d := parseAny(words, "2006 1 2", "20060102", "2006 Jan 2", "2 Jan 2006", "2 January 2006",
		"Jan 2 2006", "January 2 2006", "2 Jan 06", "Jan 2 06"); d != "" {
		return d, nil
	}
	dayFirst, monthFirst := parseAny(words, "2 1 2006", "2 1 06"), parseAny(words, "1 2 2006", "1 2 06")
	switch {
	case order == DayFirst:
		monthFirst = ""
	case order == MonthFirst:
		dayFirst = ""
	case dayFirst != "" && monthFirst != "" && dayFirst != monthFirst:
		return "", fmt.Errorf("%q %w: write %s or %s", text, ErrAmbiguous, dayFirst, monthFirst)
	}
	if d := max(dayFirst, monthFirst); d != "" {
		return d, nil
	}
	return "", fmt.Errorf("%.40q is not a date: write it as 2026-03-23", text)
}

func parseAny(text string, layouts ...string) Date {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return Of(t)
		}
	}
	return ""
}
