package condition

import (
	"cmp"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
)

// kinds is the table of kinds, in the order in which messages and the JSON Schema list them.
var kinds []*definition

// The table is filled here because any words its alternatives through it, which Go would
// refuse as a cycle in a variable's initial value.
func init() {
	kinds = []*definition{
		&containsKind,
		&wholeWordsKind,
		&equalsKind,
		&regexKind,
		&numberKind,
		&jsonKind,
		&fieldsKind,
		&retrievedKind,
		&toolKind,
		&sequenceKind,
		&stateKind,
		&exprKind,
		&checkerKind,
		&scoreKind,
		&anyKind,
		&judgeKind,
	}
}

// Kind is the key that names a condition.
type Kind string

// definition is all that the program knows of a kind. Only name, description, reads and match are required.
type definition struct {
	name Kind

	// How it is written.
	operand     Operand
	takes       modifiersTaken
	description string // a sentence for editors
	schema      string // the operand's JSON Schema, as YAML; by default any scalar
	// By default, a Structure is kept in Value and may not be empty, and any other operand is one
	// text, kept in Text, that may not be blank.
	decode func(c *Condition, d *doc.Decoder, n *doc.Node)
	encode func(c Condition) (doc.JSON, error)
	empty  func(c *Condition) bool

	// What is checked before a run.
	lint   func(c *Condition) []Flaw
	refers func(c *Condition) []Reference

	// How it is worded, without its modifiers. The short form is stored with results, so it must not change.
	short  func(c Condition) string // by default the name and the operand
	words  func(c Condition) string // for people who read no YAML; by default the short form
	choice string                   // its label, if the pages' form offers it with one line of text

	// How it is checked.
	reads    func(c *Condition) Reading
	match    func(t *Trial, c *Condition, s *Subject) Finding
	seesList bool // it gets all that a wildcard in its path selects as one list, and not each value in turn
}

// Operand is the shape of what follows a kind's key. It says how to read one typed into a spreadsheet's cell.
type Operand uint8

// The shapes of an operand.
const (
	Prose           Operand = iota // any text
	WordOrStructure                // a number or one word, or else a list or a mapping
	Structure                      // a list or a mapping
)

// modifiersTaken is the modifiers that have a meaning for a kind. Criterion always has one.
type modifiersTaken struct {
	selectors bool // path, extract and turn
	tolerance bool
	unordered bool
	exact     string // what exact: true means, in plain words; "" if nothing
}

// Reading is what a condition's finding rests on. Package check lets no condition pass on a part of
// a reply that was not reported, not reached or redacted.
type Reading struct {
	Answer, Context, State bool
	Calls                  bool // which tools were called
	CallContent            bool // and their arguments or results
	AllArguments           bool // it would take arguments that were not reported for none
	// ByPresence is set if it matches only by finding its operand, so that a match stands whatever
	// else the reply holds or lacks. A count, an order or a pattern does not.
	ByPresence bool
}

// Actions reports whether it rests on what the system did, which a person's typed answer cannot show.
func (r Reading) Actions() bool { return r.Calls || r.Context || r.State }

// MayStopMatching reports whether a match in the first part of a trial could be undone by the rest.
func (r Reading) MayStopMatching() bool {
	return r.State || !r.ByPresence && (r.Actions() || !r.Answer)
}

func readsAnswer(*Condition) Reading { return Reading{Answer: true} }

func findsInAnswer(*Condition) Reading { return Reading{Answer: true, ByPresence: true} }

// Reads returns what the condition itself reads, leaving out its alternatives.
func (c *Condition) Reads() Reading { return c.Kind.definition().reads(c) }

// unknownKind stands for a kind that the table lacks. A condition of it is Empty, and never matched.
var unknownKind = definition{reads: readsAnswer}

func (k Kind) definition() *definition {
	for _, kind := range kinds {
		if kind.name == k {
			return kind
		}
	}
	return &unknownKind
}

// Kinds returns every kind.
func Kinds() []Kind { return lists.Map(kinds, func(kind *definition) Kind { return kind.name }) }

// Known reports whether the table has the kind.
func (k Kind) Known() bool { return k.definition() != &unknownKind }

// Operand returns the shape of the kind's operand.
func (k Kind) Operand() Operand { return k.definition().operand }

// Choice returns the label under which a form offers the kind, or "" if it cannot be typed as one line.
func (k Kind) Choice() string { return k.definition().choice }

// Schema returns the JSON Schema of the kind's operand, as YAML.
func (k Kind) Schema() string {
	kind := k.definition()
	keywords := cmp.Or(kind.schema, "type: [string, number, boolean]")
	return "description: " + string(doc.Quote(kind.description)) + "\n" + keywords
}
