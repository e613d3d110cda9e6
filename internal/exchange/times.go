package exchange

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/sheet"
)

// Time reads a time written as text, as Unix time, or in a table as a spreadsheet's
// day number. No value, or 0, is the zero time.
func (s *Source) Time(n *doc.Node) (time.Time, error) {
	text := strings.TrimSpace(n.AsText())
	if text == "" || text == "0" {
		return time.Time{}, nil
	}
	if t, ok := unixTime(text); ok {
		return t, nil
	}
	if t, ok := spreadsheetTime(text); ok && !s.IsJSON() { // in JSON so short a number is a duration
		return t, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	date, err := calendar.Parse(text, s.Order)
	if errors.Is(err, calendar.ErrAmbiguous) {
		date, err = calendar.Parse(text, s.orderOf(n.Key))
	}
	switch {
	case errors.Is(err, calendar.ErrAmbiguous):
		return time.Time{}, s.Fail(n.Line, "%w", err).WithHint("say which with --day-first or --month-first")
	case err != nil:
		return time.Time{}, s.Fail(n.Line, "%v", err)
	}
	return date.Time(), nil
}

// orderOf returns the order of day and month that the values of a column show, if they agree.
func (s *Source) orderOf(key string) calendar.Order {
	if order, surveyed := s.orders[key]; surveyed {
		return order
	}
	seen := map[calendar.Order]bool{}
	for row, err := range s.Nodes(sheet.Among(key), new([]string)) {
		if err == nil {
			noteOrder(seen, row.At(key).AsText())
		}
	}
	s.orders[key] = only(seen)
	return s.orders[key]
}

func noteOrder(seen map[calendar.Order]bool, text string) {
	dayFirst, _ := calendar.Parse(text, calendar.DayFirst)
	monthFirst, _ := calendar.Parse(text, calendar.MonthFirst)
	note(seen, calendar.DayFirst, dayFirst != "", calendar.MonthFirst, monthFirst != "")
}

// unixTime reads seconds, or milli-, micro- or nanoseconds. It takes only the years
// 2001 to 2286, which tells the units apart, and each from 20260323103000.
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

// spreadsheetTime reads a day number of the years 1982 to 2118.
func spreadsheetTime(text string) (time.Time, bool) {
	if days, _ := strconv.ParseFloat(text, 64); days >= 30_000 && days < 80_000 {
		t, err := excelize.ExcelDateToTime(days, false)
		return t, err == nil
	}
	return time.Time{}, false
}
