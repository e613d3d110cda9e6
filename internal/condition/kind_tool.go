package condition

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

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
  args: {description: Values that the call's arguments include., type: object}
  times:
    description: 'How many such calls were made: a number, or {min, max}.'
    type: [integer, object]
    minimum: 0
    minProperties: 1
    additionalProperties: false
    properties:
      min: {description: The fewest calls., type: integer, minimum: 0}
      max: {description: The most calls., type: integer, minimum: 0}`,
	decode: decodeTool,
	encode: func(c Condition) (doc.JSON, error) { return doc.Marshal(toolOperand{c.Text, c.Value, c.Times}) },
	short: func(c Condition) string {
		return phrase.Join(" ", string(c.Kind), c.Text, string(c.Value), c.Times.String())
	},
	words: func(c Condition) string {
		return phrase.Join(" ", "Takes the action "+curlyQuoted(c.Text)+valuesInWords(" with ", c.Value), c.Times.String())
	},
	choice: "Takes the action",
	reads: func(c *Condition) Reading {
		return Reading{Calls: true, CallContent: c.Value != "", ByPresence: !c.Times.HasMax}
	},
	match: matchTool,
}

type toolOperand struct {
	Name  string   `json:"name"`
	Args  doc.JSON `json:"args,omitempty"`
	Times Times    `json:"times,omitzero"`
}

func decodeTool(c *Condition, d *doc.Decoder, n *doc.Node) {
	tool := toolOperand{Name: n.Text}
	if !n.Scalar() {
		d.Decode(n, &tool)
	}
	if tool.Name == "" || tool.Args != "" && tool.Args.Kind() != doc.Mapping {
		d.Fail(n, "tool takes a name and, optionally, a mapping of args: {name: issue_refund, args: {order: A-1}}")
	}
	c.Text, c.Value, c.Times = tool.Name, tool.Args, tool.Times
}

func matchTool(t *Trial, c *Condition, _ *Subject) Finding {
	const mostListed = 8
	want, err := parse(cmp.Or(c.Value, "{}"))
	if err != nil {
		return Found(Broken, "tool: %v", err)
	}
	if c.Times != (Times{}) {
		return countCalls(t, c, want)
	}
	var others []string // the names of other tools that were called
	var nearest *tally  // of the call with the fewest wrong arguments
	var unread *Finding // about a call whose arguments might have matched
	for _, call := range t.ToolCalls {
		if call.Name != c.Text {
			others = append(others, call.Name)
			continue
		}
		got, why := call.readArguments()
		if len(want.Items) == 0 || t.inclusionOf(c).holds(want, got) {
			return Found(Matched, "%s was called with %s", call.Name, phrase.Clip(string(call.Arguments()), quoteLength))
		}
		if why != nil {
			unread = why
		} else if tally := t.inclusionOf(c).tally("", want, got); nearest == nil || tally.wrong < nearest.wrong {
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

// countCalls decides only if the calls that may or may not count make no difference.
func countCalls(t *Trial, c *Condition, want *doc.Node) Finding {
	counting, lenient := t.inclusionOf(c), t.inclusionOf(c)
	if c.Times.HasMax { // a call in another spelling could then break the limit, or fill it
		counting.loose, lenient.loose = false, true
	}
	var named, certain, doubtful int
	var doubt *Finding
	for _, call := range t.ToolCalls {
		if call.Name != c.Text {
			continue
		}
		named++
		got, why := call.readArguments()
		switch {
		case len(want.Items) == 0 || counting.holds(want, got):
			certain++
		case why != nil:
			doubtful++
			doubt = why
		case lenient.holds(want, got):
			doubtful++
			doubt = new(Found(Absent, "%s was called with those args in another spelling: %s", c.Text, show(got)))
		}
	}
	detail := c.Text + " was called " + phrase.Count(named, "time")
	if len(want.Items) > 0 && named > 0 {
		detail += fmt.Sprintf(", %d of them with those args", certain)
	}
	switch most := certain + doubtful; {
	case c.Times.allows(certain) && c.Times.allows(most):
		return MatchedIf(true, detail)
	case most < c.Times.Min || c.Times.HasMax && certain > c.Times.Max:
		return MatchedIf(false, detail)
	}
	return *doubt
}

// readArguments returns a call's arguments, and says why if they are no mapping that could be checked.
func (call ToolCall) readArguments() (*doc.Node, *Finding) {
	got, err := parse(call.Arguments())
	switch {
	case call.Args == "":
		return nil, new(Found(Absent, "%s was called, but the reply does not give its args", call.Name))
	case errors.Is(err, doc.ErrTooManyValues):
		return nil, new(unreadable(err))
	case err != nil || got.Kind != doc.Mapping:
		given := Quote(call.Args.Text())
		return nil, new(Found(Absent, "%s was called with arguments that are no JSON mapping: %s", call.Name, given))
	}
	return got, nil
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

// Times is how many calls a tool condition asks for. The zero Times asks for any call at all.
type Times struct {
	Min, Max int
	HasMax   bool
}

func (t Times) allows(count int) bool { return count >= t.Min && (!t.HasMax || count <= t.Max) }

func (t Times) exact() bool { return t.HasMax && t.Min == t.Max }

// writtenTimes is the form {min, max}.
type writtenTimes struct {
	Min int  `json:"min,omitzero"`
	Max *int `json:"max,omitzero"`
}

// DecodeNode implements doc.Decodable.
func (t *Times) DecodeNode(d *doc.Decoder, n *doc.Node) {
	var written writtenTimes
	before := len(d.Problems)
	if n.Kind == doc.Mapping {
		d.Decode(n, &written)
	} else {
		d.Decode(n, &written.Min)
		written.Max = &written.Min
	}
	*t = Times{Min: written.Min}
	if written.Max != nil {
		t.Max, t.HasMax = *written.Max, true
	}
	switch {
	case len(d.Problems) > before:
	case n.Kind == doc.Null, t.Min < 0, !t.allows(t.Min):
		d.Fail(n, "times is a number of calls, or a range such as {min: 1, max: 3}")
	case *t == Times{}:
		d.Fail(n, "these times allow any number of calls; give a min above 0, or a max")
	}
}

// MarshalJSON implements json.Marshaler. Each range has one spelling, and so one digest.
func (t Times) MarshalJSON() ([]byte, error) {
	if t.exact() {
		return []byte(strconv.Itoa(t.Min)), nil
	}
	written := writtenTimes{Min: t.Min}
	if t.HasMax {
		written.Max = &t.Max
	}
	text, err := doc.Marshal(written)
	return []byte(text), err
}

// String returns words such as "at most 2 times", and "" for the zero Times.
func (t Times) String() string {
	switch {
	case t == Times{}:
		return ""
	case t.exact():
		return "exactly " + phrase.Count(t.Min, "time")
	case !t.HasMax:
		return "at least " + phrase.Count(t.Min, "time")
	case t.Min == 0:
		return "at most " + phrase.Count(t.Max, "time")
	}
	return fmt.Sprintf("%d to %d times", t.Min, t.Max)
}
