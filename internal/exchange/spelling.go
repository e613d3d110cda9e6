package exchange

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/sheet"
)

// Column is where a date or a number stands. One that can be read in two ways, such as 03/04/2026 or 1,234, is
// settled by the values of its column that cannot.
type Column struct {
	Name   string
	Values iter.Seq[string] // reads the source again; nil for a value that stands in no column

	IsStoredNumber bool // the cell at hand is a workbook's number, shown with a point in any country
	Semicolons     bool // they separate the file's columns, as in countries where 1.234 is over a thousand
}

func (c Column) values() iter.Seq[string] {
	if c.Values == nil {
		return func(func(string) bool) {}
	}
	return c.Values
}

// ColumnOf returns the column of the values that pick finds in EachRow's rows.
func (s *Source) ColumnOf(name string, pick func(row *doc.Node) *doc.Node) Column {
	return Column{Name: name, Values: func(yield func(string) bool) {
		again := *s // the main reading gives the warnings and errors
		_ = again.EachItem(sheet.Among(name), func(row *doc.Node) error {
			return StopUnless(yield(strings.TrimSpace(pick(row).AsText())))
		})
	}}
}

// StopUnless returns an error that ends a reading, unless more is wanted.
func StopUnless(more bool) error {
	if more {
		return nil
	}
	return errStop
}

// settle returns the one of two readings that some value of the column needs. If no value needs either, or each is
// needed, it returns zero. The answer is kept in settled, so that a column is read once.
func settle[T comparable](settled map[string]T, c Column, readings [2]T, fits func(string, T) bool) (reading T) {
	if known, ok := settled[c.Name]; ok {
		return known
	}
	var needed [2]bool
	for text := range c.values() {
		first, second := fits(text, readings[0]), fits(text, readings[1])
		needed[0] = needed[0] || first && !second
		needed[1] = needed[1] || second && !first
	}
	if needed[0] != needed[1] {
		reading = readings[slices.Index(needed[:], true)]
	}
	settled[c.Name] = reading
	return reading
}

// ErrAmbiguousNumber is the error for a number such as 1,234 that neither a flag nor its column settles.
var ErrAmbiguousNumber = errors.New("could be read in two ways")

var quantity = lazy.Regexp(`^(?:\p{Sc}|\pL{1,3}[.\p{Sc}]?)?\pZ*([-−]?\d(?:[\d.,'’\pZ]*\d)?)(?:\pZ*[^\d\pZ]{1,15})?$`)

// withoutUnit returns the number of a quantity such as 3,5 kg or EUR 40, and any other text as it is.
func withoutUnit(text string) string {
	if m := quantity().FindStringSubmatch(strings.TrimSpace(text)); m != nil && !strings.ContainsAny(text, "()") {
		return m[1]
	}
	return text
}

// ParseNumber returns a number in any usual spelling as JSON has it. Beside ErrAmbiguousNumber it returns the reading
// with a decimal point.
func (s *Source) ParseNumber(text string, c Column) (string, error) {
	text = width.Fold.String(strings.TrimSpace(text))
	point, comma := sheet.ParseNumber(text, '.'), sheet.ParseNumber(text, ',')
	ambiguous := point != "" && comma != "" && point != comma
	mark := s.Decimal
	if c.IsStoredNumber {
		mark = '.'
	} else if mark == 0 && ambiguous {
		fits := func(text string, mark byte) bool { return sheet.ParseNumber(withoutUnit(text), mark) != "" }
		mark = settle(s.decimalMarks, c, [2]byte{'.', ','}, fits)
	}
	if mark == 0 && ambiguous && (strings.Contains(text, ",") || c.Semicolons) {
		return point, fmt.Errorf("%q %w, as %s or %s", text, ErrAmbiguousNumber, point, comma)
	}
	number := point
	if mark == ',' || mark == 0 && point == "" {
		number = comma
	}
	if number == "" {
		return "", errors.New("it is not a number")
	}
	return number, nil
}

// ParseTime reads a date or time in any usual spelling, Unix time and, if asked, a spreadsheet's day number.
// Empty text is the zero time. The error for a date that its column does not settle wraps calendar.ErrAmbiguous.
func (s *Source) ParseTime(text string, c Column, dayNumbers bool) (time.Time, error) {
	if strings.Contains(text, ":") {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateTime + "Z07:00"} {
			if t, err := time.Parse(layout, text); err == nil {
				return t, nil
			}
		}
	}
	if t, ok := unixTime(text); ok {
		return t, nil
	}
	if t, ok := sheet.ParseDayNumber(text); ok && dayNumbers {
		return t, nil
	}
	date, err := calendar.Parse(text, s.Order)
	if errors.Is(err, calendar.ErrAmbiguous) {
		fits := func(text string, order calendar.Order) bool {
			date, _ := calendar.Parse(text, order)
			return date != ""
		}
		date, err = calendar.Parse(text, settle(s.orders, c, [2]calendar.Order{calendar.DayFirst, calendar.MonthFirst}, fits))
	}
	return date.Time(), err
}

// Time reads the time in a member of one of EachRow's rows. No value, or 0, is the zero time.
func (s *Source) Time(n *doc.Node) (time.Time, error) {
	text := strings.TrimSpace(n.AsText())
	if text == "" || text == "0" {
		return time.Time{}, nil
	}
	column := s.ColumnOf(n.Key, func(row *doc.Node) *doc.Node { return row.At(n.Key) })
	t, err := s.ParseTime(text, column, !s.IsJSON) // in JSON so short a number is a duration
	switch {
	case errors.Is(err, calendar.ErrAmbiguous):
		return t, s.Fail(n.Line, "%w", err).WithHint("say which with --day-first or --month-first")
	case err != nil:
		return t, s.Fail(n.Line, "%w", err)
	}
	return t, nil
}

// unixTime reads seconds, or milli-, micro- or nanoseconds. It takes only the years 2001 to 2286, which tells the
// units apart, and each from 20260323103000.
func unixTime(text string) (time.Time, bool) {
	if nanos, err := strconv.ParseInt(text, 10, 64); err == nil && nanos >= 1e18 { // too long for a float
		return time.Unix(0, nanos).UTC(), true
	}
	count, _ := strconv.ParseFloat(text, 64)
	for _, perSecond := range []float64{1, 1e3, 1e6, 1e9} {
		if seconds := count / perSecond; seconds >= 1e9 && seconds < 1e10 {
			return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC(), true
		}
	}
	return time.Time{}, false
}
