package curate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/set"
)

// Redact returns a copy of the case with placeholders for its personal data, and
// the kinds that it found. A value gets the same placeholder wherever it stands,
// so a condition that names it still fits the input.
func Redact(c set.Case) (set.Case, []PersonalKind) {
	var r redactor
	c.ID, c.VariantOf, c.ContrastOf = r.text(c.ID), r.text(c.VariantOf), r.text(c.ContrastOf)
	c.Input = r.json(c.Input)
	c.State = r.json(c.State)
	c.Meta = r.json(c.Meta)
	c.Solution = r.answer(c.Solution)
	c.Note, c.Origin.Ref, c.Origin.Who = r.text(c.Note), r.text(c.Origin.Ref), r.text(c.Origin.Who)
	c.Turns = mapped(c.Turns, r.text)
	if c.User != nil {
		u := *c.User
		u.Goal, u.Knows, u.Manner = r.text(u.Goal), r.json(u.Knows), r.text(u.Manner)
		c.User = &u
	}
	c.Tags = mapped(c.Tags, r.text)
	c.Wrong = mapped(c.Wrong, r.answer)
	c.Todo = mapped(mapped(c.Todo, r.text), r.regex) // one may quote a regex
	c.Must, c.Never = mapped(c.Must, r.condition), mapped(c.Never, r.condition)
	c.History = mapped(c.History, func(m set.Message) set.Message {
		m.Content = r.text(m.Content)
		return m
	})
	c.ToolResults = mapped(c.ToolResults, func(result doc.Entry[doc.JSON]) doc.Entry[doc.JSON] {
		result.Value = r.json(result.Value)
		return result
	})
	return c, r.found
}

// RedactText returns text with placeholders for its personal data.
func RedactText(text string) string { return new(redactor).text(text) }

func mapped[S ~[]E, E any](items S, change func(E) E) S {
	items = slices.Clone(items)
	for i := range items {
		items[i] = change(items[i])
	}
	return items
}

type redactor struct{ found []PersonalKind }

func (r *redactor) text(text string) string {
	mail, number := strings.Contains(text, "@"), holdsLongNumber(text)
	for _, d := range detectors() {
		if d.kind == Email && !mail || d.kind != Email && !number {
			continue
		}
		if replaced := d.replace(text); replaced != text {
			text = replaced
			if !slices.Contains(r.found, d.kind) {
				r.found = append(r.found, d.kind)
			}
		}
	}
	return text
}

// holdsLongNumber spares most texts the patterns, none of which matches with fewer
// than seven digits close together.
func holdsLongNumber(text string) bool {
	const fewest, widestGap = 7, 6
	digits, last := 0, 0
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			continue
		}
		if i-last > widestGap {
			digits = 0
		}
		digits++
		last = i
		if digits == fewest {
			return true
		}
	}
	return false
}

func (r *redactor) answer(a set.Answer) set.Answer { return set.Answer(r.json(doc.JSON(a))) }

func (r *redactor) condition(c condition.Condition) condition.Condition {
	switch c.Kind {
	case condition.Number, condition.Checker:
	case condition.Regex:
		c.Text = r.regex(c.Text)
	case condition.Expr:
		c.Text = r.expr(c.Text)
	default:
		c.Text = r.text(c.Text)
		c.Value = r.json(c.Value)
		c.Any = mapped(c.Any, r.condition)
	}
	return c
}

func (r *redactor) json(value doc.JSON) doc.JSON {
	n, err := doc.ParseJSON([]byte(value), 1)
	if err != nil {
		return value
	}
	r.node(&n)
	return n.JSON()
}

func (r *redactor) node(n *doc.Node) {
	n.Key = r.text(n.Key)
	cue := "" // a field's name can say what bare digits are
	if strings.Contains(strings.ToLower(n.Key), "phone") || strings.Contains(strings.ToLower(n.Key), "mobile") {
		cue = "phone "
	}
	if text := strings.TrimPrefix(r.text(cue+n.Text), cue); text != n.Text {
		n.Kind, n.Text = doc.Text, text
	}
	for i := range n.Items {
		r.node(&n.Items[i])
	}
}

var (
	// regexPieces finds an escape such as \b, or else a run of text that stands for itself.
	// A bare dot counts as text, since people seldom escape those of an address.
	regexPieces    = lazy.Regexp(`\\[[:alnum:]]|(?:\\[[:punct:] ]|[^\\^$|?*+()\[\]{}])+`)
	matchesOperand = lazy.Regexp(`\bmatches "(?:[^"\\]|\\.)*"`)
)

// regex redacts a regular expression, where jo@example.com is written jo@example\.com.
func (r *redactor) regex(pattern string) string {
	return regexPieces().ReplaceAllStringFunc(pattern, func(piece string) string {
		var plain []byte
		var offsets []int // in piece, of each byte of plain and of its end
		for i := 0; i < len(piece); i++ {
			offsets = append(offsets, i)
			if piece[i] == '\\' {
				i++
			}
			plain = append(plain, piece[i])
		}
		offsets = append(offsets, len(piece))
		redacted := r.text(string(plain))
		if redacted == string(plain) {
			return piece
		}
		// What stands before the first placeholder and after the last keeps its spelling.
		head, tail := 0, 0
		for head < min(len(plain), len(redacted)) && plain[head] == redacted[head] {
			head++
		}
		for head+tail < min(len(plain), len(redacted)) && plain[len(plain)-1-tail] == redacted[len(redacted)-1-tail] {
			tail++
		}
		return piece[:offsets[head]] + regexp.QuoteMeta(redacted[head:len(redacted)-tail]) + piece[offsets[len(plain)-tail]:]
	})
}

// expr redacts an expression, and the regular expressions in it.
func (r *redactor) expr(code string) string {
	return r.text(matchesOperand().ReplaceAllStringFunc(code, func(operand string) string {
		pattern, err := strconv.Unquote(strings.TrimPrefix(operand, "matches "))
		if redacted := r.regex(pattern); err == nil && redacted != pattern {
			return "matches " + strconv.Quote(redacted)
		}
		return operand
	}))
}
