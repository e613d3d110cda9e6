package condition

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// Turn says which answers of a conversation a condition checks: one of the names below, or
// a number from 2. Without one, a must checks the last answer and a never any.
type Turn string

// The turns that have names.
const (
	FirstTurn Turn = "first"
	LastTurn  Turn = "last"
	AnyTurn   Turn = "any"
	AllTurns  Turn = "all"
)

// Number returns the turn's place from 1, or 0 if it has no fixed one.
func (t Turn) Number() int {
	switch t {
	case FirstTurn:
		return 1
	case "", LastTurn, AnyTurn, AllTurns:
		return 0
	}
	number, _ := strconv.Atoi(string(t))
	return number
}

// UnmarshalText implements encoding.TextUnmarshaler. Each turn has one spelling, and so one digest.
func (t *Turn) UnmarshalText(text []byte) error {
	turn := Turn(strings.ToLower(strings.TrimSpace(string(text))))
	switch number, err := strconv.Atoi(string(turn)); {
	case err == nil && number == 1:
		*t = FirstTurn
	case err == nil && number > 1:
		*t = Turn(strconv.Itoa(number))
	case slices.Contains([]Turn{FirstTurn, LastTurn, AnyTurn, AllTurns}, turn):
		*t = turn
	default:
		return errors.New("write last, first, any, all or a number from 1")
	}
	return nil
}

// MarshalJSON implements json.Marshaler.
func (t Turn) MarshalJSON() ([]byte, error) {
	if t.Number() > 1 {
		return []byte(t), nil
	}
	return []byte(doc.Quote(string(t))), nil
}

// words names the answers, as in "the first answer".
func (t Turn) words() string {
	switch t {
	case FirstTurn, LastTurn:
		return "the " + string(t) + " answer"
	case AnyTurn:
		return "any answer"
	case AllTurns:
		return "every answer"
	}
	return "answer " + string(t)
}
