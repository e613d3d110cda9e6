package condition

import (
	"cmp"
	"errors"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
)

// Tool matches a trial in which the tool was called. Text is the tool's name, and Value the
// arguments that the call must include, if any.
const Tool Kind = "tool"

var toolKind = definition{
	name:        Tool,
	operand:     WordOrStructure,
	takes:       modifiersTaken{tolerance: true, unordered: true},
	description: "The system called this tool.",
	schema: `type: [string, object]
additionalProperties: false
required: [name]
properties:
  name: {description: The tool's name., type: string}
  args: {description: Values that the call's arguments include., type: object}`,
	decode: decodeTool,
	encode: func(c Condition) (doc.JSON, error) { return doc.Marshal(toolOperand{c.Text, c.Value}) },
	words: func(c Condition) string {
		return "Takes the action " + curlyQuoted(c.Text) + valuesInWords(" with ", c.Value)
	},
	choice: "Takes the action",
	reads: func(c *Condition) Reading {
		return Reading{Calls: true, CallContent: c.Value != "", ByPresence: true}
	},
	match: matchTool,
}

type toolOperand struct {
	Name string   `json:"name"`
	Args doc.JSON `json:"args,omitempty"`
}

func decodeTool(c *Condition, d *doc.Decoder, n *doc.Node) {
	tool := toolOperand{Name: n.Text}
	if !n.Scalar() {
		d.Decode(n, &tool)
	}
	if tool.Name == "" || tool.Args != "" && tool.Args.Kind() != doc.Mapping {
		d.Fail(n, "tool takes a name and, optionally, a mapping of args: {name: issue_refund, args: {order: A-1}}")
	}
	c.Text, c.Value = tool.Name, tool.Args
}

func matchTool(t *Trial, c *Condition, _ *Subject) Finding {
	const mostListed = 8
	want, err := parse(cmp.Or(c.Value, "{}"))
	if err != nil {
		return Found(Broken, "tool: %v", err)
	}
	var others []string // the names of other tools that were called
	var nearest *tally  // of the call with the fewest wrong arguments
	var unread *Finding // about a call whose arguments might have matched
	for _, call := range t.ToolCalls {
		if call.Name != c.Text {
			others = append(others, call.Name)
			continue
		}
		args := call.Arguments()
		got, err := parse(args)
		if len(want.Items) == 0 || err == nil && t.inclusionOf(c).holds(want, got) {
			return Found(Matched, "%s was called with %s", call.Name, phrase.Clip(string(args), quoteLength))
		}
		switch tally := t.inclusionOf(c).tally("", want, got); {
		case call.Args == "":
			unread = new(Found(Absent, "%s was called, but the reply does not give its args", c.Text))
		case errors.Is(err, doc.ErrTooManyValues):
			unread = new(unreadable(err))
		case err != nil || got.Kind != doc.Mapping:
			given := Quote(call.Args.Text())
			unread = new(Found(Absent, "%s was called with arguments that are no JSON mapping: %s", c.Text, given))
		case nearest == nil || tally.wrong < nearest.wrong:
			nearest = tally
		}
	}
	switch {
	case unread != nil:
		return *unread
	case nearest != nil:
		return Found(Unmatched, "%s was called, but %s", c.Text, nearest.detail())
	case len(others) == 0:
		return Found(Unmatched, "no tool was called")
	}
	slices.Sort(others)
	return Found(Unmatched, "called instead: %s", Clip(phrase.List(slices.Compact(others), mostListed)))
}

// Arguments returns a call's arguments as a mapping where it can. OpenAI gives them as JSON inside
// a string, and recordings keep that.
func (call ToolCall) Arguments() doc.JSON {
	if call.Args.Kind() == doc.Null {
		return "{}"
	}
	if call.Args.Kind() == doc.Text {
		if inner, err := parse(doc.JSON(call.Args.Text())); err == nil && inner.Kind == doc.Mapping {
			return inner.JSON()
		}
	}
	return call.Args
}
