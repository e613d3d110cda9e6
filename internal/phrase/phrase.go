// Package phrase words numbers the same way in every view.
package phrase

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/stats"
)

// None stands for a figure that is undefined.
const None = "n/a"

// Int writes a whole number with thousands separators.
func Int(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number with its noun, which is given in the singular.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "criterion"):
		noun = strings.TrimSuffix(noun, "on") + "a"
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ay") && !strings.HasSuffix(noun, "ey"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Int(n) + " " + noun
}

// List joins up to most items, and counts the rest.
func List(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(items[:most], ", "), Int(len(items)-most))
	}
	return strings.Join(items, ", ")
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Clip returns text on one line, cut to most characters.
func Clip(text string, most int) string {
	if len(text) <= most && plain(text) { // this and the next case only save time
		return text
	}
	if start := strings.TrimSuffix(text[:min(len(text), most+2)], " "); len(start) > most && plain(start) {
		return text[:most-1] + "…"
	}
	// Only the start of a long text is read, with room for wide characters and runs of spaces.
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), 16*most)]), " "))
	if len(runes) <= most && len(text) <= 16*most {
		return string(runes)
	}
	return string(runes[:min(len(runes), most-1)]) + "…"
}

// plain reports whether text is ASCII words with one space between them.
func plain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) &&
		!strings.Contains(text, "  ") && strings.TrimSpace(text) == text
}

// hundredths writes a fraction times 100 with one decimal, or with more where one
// would make it look like exactly 0 or 100.
func hundredths(fraction float64) string {
	value := fraction * 100
	if math.Abs(fraction) < 1e-12 {
		return "0.0"
	}
	for digits := 1; ; digits++ {
		text := strconv.FormatFloat(value, 'f', digits, 64)
		rounded, _ := strconv.ParseFloat(text, 64)
		if (rounded != 0 && math.Abs(rounded) != 100) || math.Abs(rounded-value) < 1e-9 {
			return text
		}
	}
}

// Percent writes a fraction as 57.4%.
func Percent[T ~float64](fraction T) string {
	if math.IsNaN(float64(fraction)) {
		return None
	}
	return hundredths(float64(fraction)) + "%"
}

// Points writes the size of a difference in percentage points, as 4.2.
func Points[T ~float64](fraction T) string {
	if math.IsNaN(float64(fraction)) {
		return None
	}
	return hundredths(math.Abs(float64(fraction)))
}

// Signed writes a difference in percentage points, as +4.2 or -4.2.
func Signed[T ~float64](fraction T) string {
	switch {
	case fraction >= 1e-12:
		return "+" + Points(fraction)
	case fraction <= -1e-12:
		return "-" + Points(fraction)
	}
	return Points(fraction)
}

// Interval writes the limits of a rate, as 54.0 to 60.7.
func Interval(low, high stats.Number) string { return between(low, high, Points) }

// SignedInterval writes the limits of a difference, as -1.2 to +6.0.
func SignedInterval(low, high stats.Number) string { return between(low, high, Signed) }

func between(low, high stats.Number, write func(stats.Number) string) string {
	if !low.Defined() || !high.Defined() {
		return None
	}
	return write(low) + " to " + write(high)
}

// Rate writes a rate with its interval and n, without which no rate is shown.
func Rate(r stats.Rate) string { return withInterval(Percent(r.Rate), Interval(r.Low, r.High), r.N) }

// Difference writes a difference with its interval and n.
func Difference(d stats.Difference) string {
	return withInterval(Signed(d.Estimate)+" points", SignedInterval(d.Low, d.High), d.N)
}

func withInterval(estimate, interval string, n int) string {
	if n == 0 {
		return None + " (n=0)"
	}
	if interval == None {
		interval = "no interval"
	}
	return fmt.Sprintf("%s (%s, n=%s)", estimate, interval, Int(n))
}

// Verdict words a comparison's verdict. Showing no difference is not showing equality.
func Verdict(v stats.Verdict) string {
	if v == stats.Unclear {
		return "no difference shown"
	}
	return string(v)
}

// Money writes a cost, in the currency of the header's prices, to at least three digits.
func Money(cost float64) string {
	digits := 2
	if cost > 0 && cost < 1 {
		digits = min(8, 2-int(math.Floor(math.Log10(cost))))
	}
	return strconv.FormatFloat(cost, 'f', digits, 64)
}

// Millis writes a latency.
func Millis(ms float64) string {
	switch {
	case ms >= 1000:
		return fmt.Sprintf("%.1f s", ms/1000)
	case ms >= 10:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.1f ms", ms)
}

// If returns the text if it applies, and else "".
func If(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}

// Score writes a value to a thousandth of its scale or so, and with more digits if it would look like 0.
func Score(value stats.Number, scale stats.Scale) string {
	if !value.Defined() {
		return None
	}
	digits := max(0, 3-int(math.Round(math.Log10(scale.Width()))))
	size := math.Abs(float64(value))
	if size < 1e-9*scale.Width() {
		value = 0
	} else {
		digits = max(digits, int(math.Ceil(-math.Log10(2*size))))
	}
	return strconv.FormatFloat(float64(value), 'f', digits, 64)
}

// Mean writes a score's mean with its interval and n.
func Mean(m stats.Mean, scale stats.Scale) string {
	write := func(value stats.Number) string { return Score(value, scale) }
	return withInterval(write(m.Mean), between(m.Low, m.High, write), m.N)
}

// ScoreDifference writes a difference of scores with its interval and n.
func ScoreDifference(d stats.Difference, scale stats.Scale) string {
	write := func(value stats.Number) string {
		return If(float64(value) >= 1e-9*scale.Width(), "+") + Score(value, scale)
	}
	return withInterval(write(d.Estimate), between(d.Low, d.High, write), d.N)
}
