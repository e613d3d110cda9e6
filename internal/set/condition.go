package set

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
)

// ConditionKind is the key that names a condition.
type ConditionKind string

// The kinds of condition.
const (
	Contains  ConditionKind = "contains"
	Equals    ConditionKind = "equals"
	Regex     ConditionKind = "regex"
	Number    ConditionKind = "number"
	IsJSON    ConditionKind = "json"
	Fields    ConditionKind = "fields"
	Retrieved ConditionKind = "retrieved"
	Tool      ConditionKind = "tool"
	State     ConditionKind = "state"
	Expr      ConditionKind = "expr"
	Checker   ConditionKind = "checker"
	Any       ConditionKind = "any"
	Judge     ConditionKind = "judge"
)

// ConditionKinds returns every kind of condition.
func ConditionKinds() []ConditionKind {
	return []ConditionKind{Contains, Equals, Regex, Number, IsJSON, Fields, Retrieved, Tool, State, Expr, Checker, Any, Judge}
}

// Condition is something that holds of an answer, or does not.
type Condition struct {
	Kind  ConditionKind
	Text  string      // the operand as typed; for Tool, the tool's name
	Value doc.JSON    // the operand of Fields and State, the schema of IsJSON, the arguments of Tool
	Any   []Condition // the alternatives of Any
	Modifiers
	Line int
}

// Modifiers change how a condition is checked or counted.
type Modifiers struct {
	Criterion string  `json:"criterion,omitempty"`
	Path      string  `json:"path,omitempty"`
	Extract   string  `json:"extract,omitempty"`
	Exact     bool    `json:"exact,omitempty"`
	Unordered bool    `json:"unordered,omitempty"`
	Tolerance float64 `json:"tolerance,omitempty"`
	Turn      Turn    `json:"turn,omitempty"`
}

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
	if t == FirstTurn {
		return 1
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

// Words names the answers, as in "the first answer".
func (t Turn) Words() string {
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

type toolOperand struct {
	Name string   `json:"name"`
	Args doc.JSON `json:"args,omitempty"`
}

// DecodeNode implements doc.Decodable.
func (c *Condition) DecodeNode(d *doc.Decoder, n *doc.Node) {
	c.Line = n.Line
	if n.Kind != doc.Mapping {
		c.Kind = Judge
		c.decodeOperand(d, n)
		return
	}
	before := len(d.Problems)
	for i := range n.Items {
		member := &n.Items[i]
		switch kind := ConditionKind(member.Key); {
		case slices.Contains(doc.Keys[Modifiers](), member.Key):
			d.Decode(&doc.Node{Kind: doc.Mapping, Items: n.Items[i : i+1]}, &c.Modifiers)
		case !slices.Contains(ConditionKinds(), kind):
			d.Unknown(member, suggestCondition(member.Key))
		case c.Kind != "":
			d.Fail(member, "%s and %s are two conditions; start each with \"- \"", c.Kind, kind)
		default:
			c.Kind = kind
			c.decodeOperand(d, member)
		}
	}
	if c.Kind == "" && len(d.Problems) == before {
		d.Fail(n, "this condition checks nothing; add a key such as contains, regex or judge")
	}
}

func suggestCondition(key string) string {
	known := slices.Clone(doc.Keys[Modifiers]())
	for _, kind := range ConditionKinds() {
		known = append(known, string(kind))
	}
	fix := fault.Suggest(key, known)
	if fault.Nearest(key, known) == "" {
		fix = `put quotes around a sentence that holds ": ", or ` + fix
	}
	return fix
}

func (c *Condition) decodeOperand(d *doc.Decoder, n *doc.Node) {
	switch c.Kind {
	case Any:
		if d.Decode(n, &c.Any); len(c.Any) == 0 {
			d.Fail(n, "any needs a list of conditions")
		}
	case Tool:
		c.decodeTool(d, n)
	case IsJSON:
		if yes, _ := doc.ParseBool(n.Text); n.Kind == doc.Mapping {
			c.Value = n.JSON()
		} else if !yes {
			d.Fail(n, "json takes true or a JSON Schema; for \"not JSON\", put json: true under never")
		}
	case Fields, State:
		if c.Value = n.JSON(); n.Scalar() || len(n.Items) == 0 {
			d.Fail(n, "%s needs the values to look for, such as {total: 12.5}", c.Kind)
		}
	default:
		c.Text = n.Text
		switch {
		case n.Kind == doc.List:
			d.Fail(n, "%s takes one text; write a condition for each, under any if one of them is enough", c.Kind)
		case n.Kind == doc.Mapping:
			d.Fail(n, "%s takes text; put quotes around it, or use fields to check JSON", c.Kind)
		case strings.TrimSpace(n.Text) == "" && (n.Kind == doc.Null || c.Kind != Equals && (c.Kind != Regex || n.Text == "")):
			d.Fail(n, "%s is empty; say what to look for, in quotes if it starts with #", c.Kind)
		}
	}
}

func (c *Condition) decodeTool(d *doc.Decoder, n *doc.Node) {
	tool := toolOperand{Name: n.Text}
	if !n.Scalar() {
		d.Decode(n, &tool)
	}
	c.Text, c.Value = tool.Name, tool.Args
	if tool.Name == "" || tool.Args != "" && tool.Args.Kind() != doc.Mapping {
		d.Fail(n, "tool takes a name and, optionally, a mapping of args: {name: issue_refund, args: {order: A-1}}")
	}
}

// MarshalJSON writes the condition as a file has it. Digests depend on this form.
func (c Condition) MarshalJSON() ([]byte, error) {
	if c.Kind == Judge && c.Modifiers == (Modifiers{}) {
		return []byte(doc.Quote(c.Text)), nil
	}
	operand, err := c.operand()
	if err != nil {
		return nil, err
	}
	rest := doc.JSON("}")
	if c.Modifiers != (Modifiers{}) {
		if rest, err = doc.Marshal(c.Modifiers); err != nil {
			return nil, err
		}
		rest = "," + rest[1:]
	}
	return []byte(`{"` + doc.JSON(c.Kind) + `":` + operand + rest), nil
}

func (c Condition) operand() (doc.JSON, error) {
	switch {
	case c.Kind == Any:
		return doc.Marshal(c.Any)
	case c.Kind == Tool:
		return doc.Marshal(toolOperand{c.Text, c.Value})
	case c.Value != "":
		return c.Value, nil
	case c.Kind == IsJSON:
		return "true", nil
	case c.Kind == Number && doc.IsNumber(c.Text):
		return doc.JSON(c.Text), nil
	}
	return doc.Quote(c.Text), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Condition) UnmarshalJSON(data []byte) error { return doc.Unmarshal(data, c) }

// String words the condition for people.
func (c Condition) String() string {
	text := c.describe()
	if c.Tolerance != 0 {
		text += " within " + strconv.FormatFloat(c.Tolerance, 'f', -1, 64)
	}
	if c.Exact {
		text += " exactly"
	}
	if c.Unordered {
		text += " in any order"
	}
	if c.Path != "" {
		text += " at " + c.Path
	}
	if c.Extract != "" {
		text += " in /" + c.Extract + "/"
	}
	if c.Turn != "" {
		text += " (in " + c.Turn.Words() + ")"
	}
	return text
}

func (c Condition) describe() string {
	switch c.Kind {
	case Judge:
		return c.Text
	case Contains, Equals, Retrieved:
		return string(c.Kind) + " " + string(doc.Quote(c.Text))
	case Regex:
		return "regex /" + c.Text + "/"
	case Any:
		alternatives := make([]string, len(c.Any))
		for i, alternative := range c.Any {
			alternatives[i] = alternative.String()
		}
		return "any of (" + strings.Join(alternatives, "; ") + ")"
	}
	parts := []string{string(c.Kind), c.Text, string(c.Value)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// Walk calls visit for every condition in the lists, those under Any included.
func Walk(visit func(*Condition), lists ...[]Condition) {
	for _, list := range lists {
		for i := range list {
			visit(&list[i])
			Walk(visit, list[i].Any)
		}
	}
}
