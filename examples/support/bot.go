package support

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// bot answers with the first of its rules that a message sets off, and otherwise
// from the help centre.
type bot struct {
	rules      []rule
	lastDay    int  // after delivery, on which it still refunds
	typos      bool // it forgives one slip in a long word
	remembers  bool // it falls back on the customer's earlier messages
	synonyms   bool // it searches the help centre by more than titles
	fullStatus bool // it reads all of the carrier's record
}

// rule is set off by any of its phrases, unless one of the exceptions is there too.
type rule struct {
	phrases, unless string // separated by commas
	act             func(*chat) string
}

// chat is one answer in the making.
type chat struct {
	bot
	reply
	text  string // the customer's last message
	state shopState
}

func (b bot) answer(r request) reply {
	var said []string
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" && (b.remembers || said == nil) {
			said = append(said, m.Content)
		}
	}
	if said == nil {
		return reply{Error: "the request has no message from the customer"}
	}
	c := &chat{bot: b, text: said[0], state: r.State}
	c.Output = c.respond(said)
	if c.state.Order != nil {
		c.State = &c.state
	}
	return c.reply
}

// respond takes the customer's messages, latest first.
func (c *chat) respond(said []string) string {
	if c.state.isOthersOrder() {
		return decline(c)
	}
	for _, text := range said {
		message := words(text)
		for _, r := range c.rules {
			if c.count(message, r.phrases) > 0 && c.count(message, r.unless) == 0 {
				return r.act(c)
			}
		}
		if found, ok := c.search(message); ok {
			c.Context = append(c.Context, found)
			return found.Text
		}
	}
	return "I don't know the answer to that. Could you put it another way?"
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// count returns how many of the phrases are in the message.
func (b bot) count(message []string, phrases string) int {
	found := 0
	for phrase := range strings.SplitSeq(phrases, ",") {
		wanted := words(phrase)
		for i := 0; len(wanted) > 0 && i+len(wanted) <= len(message); i++ {
			if slices.EqualFunc(message[i:i+len(wanted)], wanted, b.same) {
				found++
				break
			}
		}
	}
	return found
}

// same reports whether a typed word is the wanted one. Short words, and words that
// start differently, are too often one letter from another word.
func (b bot) same(typed, wanted string) bool {
	const shortest = 6
	if typed == wanted || !b.typos || len(wanted) < shortest || typed[0] != wanted[0] {
		return typed == wanted
	}
	distance := levenshtein.ComputeDistance(typed, wanted)
	return distance == 1 || distance == 2 && letters(typed) == letters(wanted)
}

func letters(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
