package condition

import (
	"cmp"

	"github.com/goldset/goldset/internal/phrase"
)

// Retrieved matches a trial in which the id or the text of a passage holds the text.
const Retrieved Kind = "retrieved"

var retrievedKind = definition{
	name:        Retrieved,
	takes:       modifiersTaken{exact: "letter for letter"},
	description: "The id or text of a passage in the reply's context holds this text.",
	short:       nameAndQuotedText,
	words:       func(c Condition) string { return "Draws on the source " + curlyQuoted(c.Text) },
	reads:       func(*Condition) Reading { return Reading{Context: true, ByPresence: true} },
	match:       matchRetrieved,
}

func matchRetrieved(t *Trial, c *Condition, _ *Subject) Finding {
	const mostListed, nameLength = 8, 40
	if len(t.Context) == 0 {
		return Found(Unmatched, "the reply has no context")
	}
	names := make([]string, len(t.Context))
	for i, p := range t.Context {
		names[i] = `"` + phrase.Clip(cmp.Or(p.ID, p.Text), nameLength) + `"`
		if contains(c, &Subject{Text: p.ID}) || contains(c, &Subject{Text: p.Text}) {
			return Found(Matched, "passage %d, %s, was retrieved", i+1, names[i])
		}
	}
	return Found(Unmatched, "retrieved instead: %s", phrase.List(names, mostListed))
}
