package check

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Beyond these, arithmetic on a number that a model wrote could take minutes.
const (
	mostDigits  = 10_000
	mostPowerOf = 10_000
)

// exact returns the value of a decimal number, or nil if it is absurdly large.
func exact(text string) *big.Rat {
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		if power, err := strconv.Atoi(text[i+1:]); err != nil || power > mostPowerOf || power < -mostPowerOf {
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
	gap, limit := new(big.Rat).Sub(a, b), exact(strconv.FormatFloat(tolerance, 'g', -1, 64))
	return limit != nil && gap.Abs(gap).Cmp(limit) <= 0
}

// sameNumber compares two JSON numbers.
func sameNumber(a, b string, tolerance float64) bool {
	return a == b || within(exact(a), exact(b), tolerance)
}

// wantedNumber reads the operand of number, which may be written as an answer would write it.
func wantedNumber(text string) (*big.Rat, error) {
	if doc.IsNumber(text) {
		if value := exact(text); value != nil {
			return value, nil
		}
	}
	decoration := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) || strings.ContainsRune("%+.}", r)
	}
	n, ok := lastNumber(strings.TrimRightFunc(text, decoration))
	if !ok || n.value == nil || n.after != "" || strings.TrimFunc(n.before, decoration) != "" {
		return nil, errors.New(quote(text))
	}
	return n.value, nil
}

func matchNumber(c *set.Condition, s *subject) finding {
	want, err := wantedNumber(c.Text)
	if err != nil {
		return found(broken, "number: %v is not one number", err)
	}
	n, ok := lastNumber(s.text)
	if !ok {
		return found(unmatched, "there is no number: %s", s.describe())
	}
	f := finding{detail: "the last number is " + phrase.Clip(n.text, quoteLength)}
	if within(want, n.value, c.Tolerance) {
		f.status = matched
	}
	return f
}
