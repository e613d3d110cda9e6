package condition

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
)

// Number matches an answer whose last number has the value. numeral.go finds that number.
const Number Kind = "number"

var numberKind = definition{
	name:        Number,
	operand:     WordOrStructure,
	takes:       modifiersTaken{selectors: true, tolerance: true},
	description: "The last number in the output is this one.",
	schema:      "type: [number, string]",
	encode: func(c Condition) (doc.JSON, error) {
		if doc.IsNumber(c.Text) {
			return doc.JSON(c.Text), nil
		}
		return doc.Quote(c.Text), nil
	},
	lint: func(c *Condition) []Flaw {
		_, err := wantedNumber(c.Text)
		return flawIf(err, "bad-number", "number needs one number", "write it as 1234.5, or use contains for text")
	},
	words:  func(c Condition) string { return "Its last number is " + c.Text },
	choice: "Its last number is",
	reads:  readsAnswer,
	match:  matchNumber,
}

func matchNumber(_ *Trial, c *Condition, s *Subject) Finding {
	want, err := wantedNumber(c.Text)
	if err != nil {
		return Found(Broken, "number: %v is not one number", err)
	}
	n, ok := lastNumber(s.Text)
	if !ok {
		return Found(Unmatched, "there is no number: %s", s.describe())
	}
	return MatchedIf(within(want, n.value, c.Tolerance), "the last number is "+phrase.Clip(n.text, quoteLength))
}

// IsLastNumber reports whether the condition number, with that operand, matches a text.
func IsLastNumber(operand, text string) bool {
	return matchNumber(nil, &Condition{Kind: Number, Text: operand}, &Subject{Text: text}).Status == Matched
}

// wantedNumber reads the operand of number, which may be written as an answer would write it.
func wantedNumber(text string) (*big.Rat, error) {
	if doc.IsNumber(text) {
		if value := exactValue(text); value != nil {
			return value, nil
		}
	}
	decoration := func(r rune) bool { return unicode.IsSpace(r) || isCurrencySign(r) || strings.ContainsRune("%+.}", r) }
	n, ok := lastNumber(strings.TrimRightFunc(text, decoration))
	if !ok || n.value == nil || n.after != "" || strings.TrimFunc(n.before, decoration) != "" {
		return nil, errors.New(Quote(text))
	}
	return n.value, nil
}

// Beyond these, arithmetic on a number that a model wrote could take minutes.
const (
	mostDigits   = 10_000
	mostExponent = 10_000
)

// exactValue returns the value of a decimal number, or nil if it is absurdly large.
func exactValue(text string) *big.Rat {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil { // far quicker than SetString
		return new(big.Rat).SetInt64(whole)
	}
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		if power, err := strconv.Atoi(text[i+1:]); err != nil || power > mostExponent || power < -mostExponent {
			return nil
		}
	}
	if len(text) > mostDigits {
		return nil
	}
	value, _ := new(big.Rat).SetString(text)
	return value
}

// within reads the tolerance as the decimal that was typed, so 1.1 is within 0.1 of 1.
func within(a, b *big.Rat, tolerance float64) bool {
	if a == nil || b == nil {
		return false
	}
	if tolerance == 0 {
		return a.Cmp(b) == 0
	}
	gap := new(big.Rat).Sub(a, b)
	limit := exactValue(strconv.FormatFloat(tolerance, 'g', -1, 64))
	return limit != nil && gap.Abs(gap).Cmp(limit) <= 0
}

// sameNumber compares two JSON numbers.
func sameNumber(a, b string, tolerance float64) bool {
	return a == b || within(exactValue(a), exactValue(b), tolerance)
}
