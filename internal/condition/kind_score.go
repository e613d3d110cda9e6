package condition

import (
	"fmt"
	"strconv"

	"github.com/goldset/goldset/internal/doc"
)

// Score matches a trial whose score of that name, one of the header's, is at the value or above.
const Score Kind = "score"

var scoreKind = definition{
	name:        Score,
	operand:     Structure,
	description: "The header's score of this name is at this value or above, as in {helpful: 4}.",
	schema:      "type: object\nminProperties: 1\nmaxProperties: 1\nadditionalProperties: {type: number}",
	lint: func(c *Condition) []Flaw {
		if _, _, ok := c.Threshold(); ok {
			return nil
		}
		return []Flaw{{Rule: "bad-value", What: "score takes one name and a number", Fix: "write it as {helpful: 4}"}}
	},
	refers: func(c *Condition) []Reference {
		if name, _, ok := c.Threshold(); ok {
			return []Reference{{"score", name}}
		}
		return nil
	},
	words: func(c Condition) string {
		name, least, _ := c.Threshold()
		return fmt.Sprintf("Scores %g or more for %s", least, curlyQuoted(name))
	},
	// A score has one value for the whole trial, and itself refuses a part of the reply that was not seen.
	reads: func(*Condition) Reading { return Reading{} },
	match: func(t *Trial, c *Condition, _ *Subject) Finding {
		name, least, _ := c.Threshold()
		return t.Outside.ScoreReaches(name, least)
	},
}

// Threshold returns the score that a score condition names, and the least value that matches.
// It reports false for any other condition.
func (c *Condition) Threshold() (name string, least float64, ok bool) {
	if c.Kind != Score {
		return "", 0, false
	}
	n, err := parse(c.Value)
	if err != nil || n.Kind != doc.Mapping || len(n.Items) != 1 || !doc.IsNumber(n.Items[0].Text) {
		return "", 0, false
	}
	least, err = strconv.ParseFloat(n.Items[0].Text, 64)
	return n.Items[0].Key, least, err == nil
}
