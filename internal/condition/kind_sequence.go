package condition

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
)

// Sequence matches a trial in which some tools were called in order. Steps that are only names
// are kept in Text, as a person would type them in a form; otherwise Value is the list.
const Sequence Kind = "sequence"

var sequenceKind = definition{
	name:        Sequence,
	operand:     WordOrStructure,
	takes:       modifiersTaken{tolerance: true, unordered: true, exact: "and no others"},
	description: "The system made these tool calls in this order. Others may come between, unless exact is true.",
	schema: `type: [array, string]
items:
  type: [string, object]
  additionalProperties: false
  required: [name]
  properties:
    name: {description: The tool's name., type: string}
    args: {description: Values that the call's arguments include., type: object}`,
	decode: decodeSequence,
	encode: func(c Condition) (doc.JSON, error) { return doc.Marshal(c.Steps()) },
	empty:  func(c *Condition) bool { return c.Value == "" && len(c.Steps()) == 0 },
	lint:   lintSequence,
	short:  func(c Condition) string { return "sequence [" + joinSteps(c.Steps(), ", ", Step.String) + "]" },
	words:  sequenceInWords,
	choice: "Takes these actions in order (with commas between)",
	reads: func(c *Condition) Reading {
		// A later call cannot undo an order that was found, unless no others are allowed.
		return Reading{Calls: true, CallContent: c.Value != "", ByPresence: !c.Exact}
	},
	match: matchSequence,
}

// Step is one expected call of a sequence.
type Step struct {
	Name string   `json:"name"`
	Args doc.JSON `json:"args,omitempty"` // values that the call's arguments include
}

// DecodeNode accepts a bare name too.
func (s *Step) DecodeNode(d *doc.Decoder, n *doc.Node) {
	type fields Step
	if n.Kind == doc.Mapping {
		d.Decode(n, (*fields)(s))
	} else if n.Kind != doc.Null {
		s.Name = n.Text
	}
	s.Name = strings.TrimSpace(s.Name)
	if s.Name == "" || s.Args != "" && s.Args.Kind() != doc.Mapping {
		d.Fail(n, "each step of a sequence is a tool's name, or {name: issue_refund, args: {order: A-1}}")
	}
}

// MarshalJSON writes a step without arguments as its name.
func (s Step) MarshalJSON() ([]byte, error) {
	if s.Args == "" {
		return []byte(doc.Quote(s.Name)), nil
	}
	return []byte(`{"name":` + doc.Quote(s.Name) + `,"args":` + s.Args + `}`), nil
}

func (s Step) String() string { return phrase.Join(" ", s.Name, string(s.Args)) }

// NewSequence returns the condition that these calls were made in order.
func NewSequence(steps ...Step) Condition {
	needsList := func(s Step) bool { return s.Args != "" || !slices.Equal(splitNames(s.Name), []string{s.Name}) }
	if len(steps) == 0 || slices.ContainsFunc(steps, needsList) {
		list, _ := doc.Marshal(append([]Step{}, steps...)) // of text and valid JSON
		return Condition{Kind: Sequence, Value: list}
	}
	return Condition{Kind: Sequence, Text: joinSteps(steps, ", ", Step.String)}
}

// Steps returns the calls that a sequence expects.
func (c *Condition) Steps() (steps []Step) {
	if c.Value != "" {
		_ = doc.Unmarshal([]byte(c.Value), &steps) // NewSequence wrote it
		return steps
	}
	for _, name := range splitNames(c.Text) {
		steps = append(steps, Step{Name: name})
	}
	return steps
}

var separators = strings.NewReplacer("->", ",", "=>", ",", "→", ",", ">", ",", ";", ",", "\n", ",", " then ", ",")

// splitNames reads a line such as "find_order, then issue_refund" or "find_order -> issue_refund".
func splitNames(line string) (names []string) {
	for name := range strings.SplitSeq(separators.Replace(line), ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func decodeSequence(c *Condition, d *doc.Decoder, n *doc.Node) {
	var steps []Step
	switch {
	case n.Kind == doc.List:
		d.Decode(n, &steps)
	case n.Kind == doc.Text && len(splitNames(n.Text)) > 0:
		steps = (&Condition{Text: n.Text}).Steps()
	default:
		d.Fail(n, "sequence takes a list of calls, such as [find_order, {name: issue_refund, args: {order: A-1}}]")
	}
	built := NewSequence(steps...)
	c.Text, c.Value = built.Text, built.Value
}

func lintSequence(c *Condition) []Flaw {
	if c.Exact || len(c.Steps()) > 0 {
		return nil
	}
	const fix = "list the calls, or add exact: true to say that there are none"
	return []Flaw{{Rule: "bad-value", What: "an empty sequence matches every trial", Fix: fix}}
}

func sequenceInWords(c Condition) string {
	steps := c.Steps()
	if len(steps) == 0 {
		return "Takes no action"
	}
	inWords := func(s Step) string { return curlyQuoted(s.Name) + valuesInWords(" with ", s.Args) }
	if c.Unordered {
		return "Takes the actions " + joinSteps(steps, " and ", inWords)
	}
	return "Takes the action " + joinSteps(steps, ", then ", inWords)
}

func joinSteps(steps []Step, separator string, word func(Step) string) string {
	return strings.Join(lists.Map(steps, word), separator)
}

// comparison holds a sequence beside a trial's calls.
type comparison struct {
	*Condition
	inclusion inclusion
	steps     []Step
	calls     []ToolCall
	want, got []*doc.Node // the arguments of steps and calls; nil if none are asked for, or they cannot be read
}

func matchSequence(t *Trial, c *Condition, _ *Subject) Finding {
	m := comparison{Condition: c, inclusion: t.inclusionOf(c), steps: c.Steps(), calls: t.ToolCalls}
	withArguments := map[string]bool{}
	for _, step := range m.steps {
		want, err := parse(cmp.Or(step.Args, "{}"))
		if err != nil {
			return Found(Broken, "sequence: %v", err)
		}
		if len(want.Items) == 0 {
			want = nil
		}
		m.want = append(m.want, want)
		withArguments[step.Name] = withArguments[step.Name] || want != nil
	}
	var unread *Finding // about a call whose arguments might have matched
	m.got = make([]*doc.Node, len(m.calls))
	for i, call := range m.calls {
		if withArguments[call.Name] {
			var why *Finding
			m.got[i], why = call.readArguments()
			unread = cmp.Or(unread, why)
		}
	}
	partners := m.pair(m.fits)
	switch {
	case m.holds(partners):
		return Found(Matched, "called: %s", m.called())
	case unread != nil && m.holds(m.pair(m.mayFit)):
		return *unread
	}
	expected := joinSteps(m.steps, ", ", func(s Step) string { return s.Name })
	expected = phrase.Clip(cmp.Or(expected, "no call"), DetailLength/2)
	return Found(Unmatched, "%s; expected: %s; called: %s", Clip(m.fault(partners)), expected, m.called())
}

func (m *comparison) fits(step, call int) bool {
	named := m.steps[step].Name == m.calls[call].Name
	return named && (m.want[step] == nil || m.inclusion.holds(m.want[step], m.got[call]))
}

// mayFit gives the benefit of the doubt to arguments that cannot be read.
func (m *comparison) mayFit(step, call int) bool {
	return m.fits(step, call) || m.steps[step].Name == m.calls[call].Name && m.got[call] == nil
}

// pair returns the call of each step. In order, the earliest call that fits leaves the most for
// the later steps, and no step after one without a call has any.
func (m *comparison) pair(fits func(step, call int) bool) []int {
	if m.Unordered {
		return maximumMatching(len(m.steps), len(m.calls), fits)
	}
	partners := slices.Repeat([]int{unpaired}, len(m.steps))
	step := 0
	for call := 0; call < len(m.calls) && step < len(m.steps); call++ {
		if fits(step, call) {
			partners[step] = call
			step++
		}
	}
	return partners
}

func (m *comparison) holds(partners []int) bool {
	return !slices.Contains(partners, unpaired) && (!m.Exact || len(m.calls) == len(m.steps))
}

// fault says what first goes wrong in a sequence that does not hold.
func (m *comparison) fault(partners []int) string {
	step := slices.Index(partners, unpaired)
	if step < 0 {
		extra := 0
		for slices.Contains(partners, extra) {
			extra++
		}
		return fmt.Sprintf("call %d, %s, is not among the steps", extra+1, m.calls[extra].Name)
	}
	name := fmt.Sprintf("step %d, %s,", step+1, m.steps[step].Name)
	var nearest *tally // of the call with the fewest wrong arguments
	early := false
	for call := range m.calls {
		switch {
		case slices.Contains(partners, call) || m.calls[call].Name != m.steps[step].Name:
		case m.fits(step, call):
			early = true
		case m.got[call] != nil:
			if tally := m.inclusion.tally("", m.want[step], m.got[call]); nearest == nil || tally.wrong < nearest.wrong {
				nearest = tally
			}
		}
	}
	switch {
	case early:
		return fmt.Sprintf("%s was called before %s, and not after", name, m.steps[step-1].Name)
	case nearest != nil:
		return name + " was called, but " + nearest.detail()
	}
	return name + " is missing"
}

func (m *comparison) called() string {
	names := lists.Map(m.calls, func(call ToolCall) string { return call.Name })
	return phrase.Clip(cmp.Or(strings.Join(names, ", "), "nothing"), DetailLength/2)
}
