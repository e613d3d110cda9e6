package condition

import (
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
)

// Any matches if one of its alternatives does.
const Any Kind = "any"

var anyKind = definition{
	name:        Any,
	operand:     Structure,
	takes:       modifiersTaken{selectors: true},
	description: "At least one of these conditions matches.",
	schema:      "minItems: 1\nallOf: [{$ref: '#/definitions/conditions'}]",
	decode: func(c *Condition, d *doc.Decoder, n *doc.Node) {
		d.Decode(n, &c.Any)
		if len(c.Any) == 0 {
			d.Fail(n, "any needs a list of conditions")
		}
	},
	encode: func(c Condition) (doc.JSON, error) { return doc.Marshal(c.Any) },
	empty:  func(c *Condition) bool { return len(c.Any) == 0 },
	short:  func(c Condition) string { return "any of (" + joinAlternatives(c, Condition.String, "; ") + ")" },
	words:  func(c Condition) string { return "One of: " + joinAlternatives(c, Condition.Words, "; or: ") },
	reads:  func(*Condition) Reading { return Reading{ByPresence: true} }, // its alternatives do the reading
	match:  matchAny,
}

func joinAlternatives(c Condition, word func(Condition) string, separator string) string {
	return strings.Join(lists.Map(c.Any, word), separator)
}

func matchAny(t *Trial, c *Condition, s *Subject) Finding {
	f := AnyOf(len(c.Any), func(i int) Finding { return t.Outside.Evaluate(&c.Any[i], s) })
	f.Fields = nil // which alternative got tallied would depend on the reply
	return f
}
