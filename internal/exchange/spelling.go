package exchange

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
)

// spelling is how a column writes its dates and numbers. What is zero is not known.
type spelling struct {
	order   calendar.Order
	decimal byte
}

// errUnsettled marks a value that its column may yet explain.
var errUnsettled = errors.New("could be read in two ways")

// date reads a day, a spreadsheet's count of days, or Unix time in any unit down to nanoseconds.
func (s spelling) date(text string) (calendar.Date, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil { // the quick way, for the millions of rows of a log
		return calendar.Of(t), nil
	}
	if t, ok := unixTime(text); ok {
		return calendar.Of(t), nil
	}
	if t, ok := spreadsheetTime(text); ok {
		return calendar.Of(t), nil
	}
	date, err := calendar.Parse(text, s.order)
	if errors.Is(err, calendar.ErrAmbiguous) {
		return "", fault.Bad("%q %w", text, errUnsettled).WithHint("add --day-first or --month-first")
	} else if err != nil {
		return "", problemOf(err)
	}
	return date, nil
}

var numberForms = sync.OnceValue(func() map[byte]*regexp.Regexp {
	const form = `^([-+]?)([1-9]\d{0,2}(?:G\d{2,3})*G\d{3}|\d*)(?:D(\d*))?([eE][-+]?\d+)?$`
	return map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(strings.NewReplacer("G", `,`, "D", `\.`).Replace(form)),
		',': regexp.MustCompile(strings.NewReplacer("G", `\.`, "D", `,`).Replace(form)),
	}
})

// twoNumbers finds a space between digits that does not set off thousands, as in "10 20".
var twoNumbers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d[\s\pZ'’]+(?:\d{1,2}(?:\D|$)|\d{4})`) })

// numberWith returns text as a JSON number if it is one with that decimal mark, and else "".
func numberWith(decimal byte, text string) string {
	if twoNumbers().MatchString(text) {
		return ""
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '−' || r == '–':
			return '-'
		case unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) || strings.ContainsRune("'’%", r):
			return -1
		}
		return r
	}, text)
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") || strings.HasSuffix(text, "-") { // as accounts write a minus
		text = "-" + strings.Trim(text, "()-")
	}
	m := numberForms()[decimal].FindStringSubmatch(text)
	if m == nil || m[2]+m[3] == "" {
		return ""
	}
	whole := strings.TrimLeft(strings.NewReplacer(",", "", ".", "").Replace(m[2]), "0")
	if whole == "" {
		whole = "0"
	}
	return strings.TrimPrefix(m[1], "+") + strings.TrimSuffix(whole+"."+m[3], ".") + m[4]
}

func (s spelling) number(text string) (string, error) {
	point, comma := numberWith('.', text), numberWith(',', text)
	switch {
	case s.decimal == '.':
		comma = ""
	case s.decimal == ',':
		point = ""
	case point != "" && comma != "" && point != comma:
		return "", fault.Bad("%q %w, as %s or %s", text, errUnsettled, point, comma).WithHint("add --decimal-point or --decimal-comma")
	}
	if point+comma == "" {
		return "", problem("%.40q cannot be read as a number", text)
	}
	return max(point, comma), nil
}

// evidence collects how the values of a column are spelt.
type evidence struct {
	orders   map[calendar.Order]bool
	decimals map[byte]bool
}

func (e evidence) add(f field, text string) {
	if f.isDate() {
		noteOrder(e.orders, text)
	} else {
		note(e.decimals, '.', numberWith('.', text) != "", ',', numberWith(',', text) != "")
	}
}

// note records the one of two readings that alone fits.
func note[T comparable](seen map[T]bool, a T, aFits bool, b T, bFits bool) {
	if aFits && !bFits {
		seen[a] = true
	} else if bFits && !aFits {
		seen[b] = true
	}
}

func only[T comparable](seen map[T]bool) (reading T) {
	if len(seen) == 1 {
		for reading = range seen {
			return reading
		}
	}
	return reading
}

// spelt reads a date or a number. At the first that could be read in two ways, the
// whole column is read for one that cannot.
func (r *reader) spelt(b binding, text string) (doc.Node, error) {
	text = width.Fold.String(text)
	s, surveyed := r.spellings[b.name]
	if !surveyed {
		s = spelling{r.src.Order, r.src.Decimal}
	}
	if r.cells.Number(b.column) != "" { // whatever the author's country, a workbook's number is shown with a point
		s.decimal = '.'
	}
	n, err := s.read(b.field, text)
	if !errors.Is(err, errUnsettled) {
		return n, err
	}
	if !surveyed {
		r.spellings[b.name] = r.survey(b, s)
		return r.spelt(b, text)
	}
	if !b.field.isDate() && !strings.Contains(text, ",") && (r.table == nil || r.table.Separator != ';') {
		return spelling{decimal: '.'}.read(b.field, text) // nothing suggests a country where 1.234 is a thousand
	}
	return n, err
}

func (s spelling) read(f field, content string) (doc.Node, error) {
	if f.isDate() {
		date, err := s.date(content)
		return text(string(date)), err
	}
	number, err := s.number(content)
	return doc.Node{Kind: doc.Number, Text: number}, err
}

func (r *reader) survey(b binding, s spelling) spelling {
	if b.column < 0 {
		return s
	}
	e := evidence{map[calendar.Order]bool{}, map[byte]bool{}}
	again := *r
	for row, err := range r.rows(&again) {
		if err != nil {
			break // the main reading reports it
		}
		if again.cells.Number(b.column) == "" {
			e.add(b.field, strings.TrimSpace(cellAt(row, b.name).AsText()))
		}
	}
	return spelling{max(s.order, only(e.orders)), max(s.decimal, only(e.decimals))}
}
