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
func Interval(low, high stats.Number) string {
	if !low.Defined() || !high.Defined() {
		return None
	}
	return Points(low) + " to " + Points(high)
}

// SignedInterval writes the limits of a difference, as -1.2 to +6.0.
func SignedInterval(low, high stats.Number) string {
	if !low.Defined() || !high.Defined() {
		return None
	}
	return Signed(low) + " to " + Signed(high)
}

// Rate writes a rate with its interval and n, without which no rate is shown.
func Rate(r stats.Rate) string {
	if r.N == 0 {
		return None + " (n=0)"
	}
	if !r.Low.Defined() {
		return fmt.Sprintf("%s (no interval, n=%s)", Percent(r.Rate), Int(r.N))
	}
	return fmt.Sprintf("%s (%s, n=%s)", Percent(r.Rate), Interval(r.Low, r.High), Int(r.N))
}

// Difference writes a difference with its interval and n.
func Difference(d stats.Difference) string {
	if d.N == 0 {
		return None + " (n=0)"
	}
	if !d.Low.Defined() {
		return fmt.Sprintf("%s points (no interval, n=%s)", Signed(d.Estimate), Int(d.N))
	}
	return fmt.Sprintf("%s points (%s, n=%s)", Signed(d.Estimate), SignedInterval(d.Low, d.High), Int(d.N))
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
