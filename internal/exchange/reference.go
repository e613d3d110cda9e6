package exchange

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// This file chooses the condition for a reference: the right answer that a row gives beside its input.

// GuessConditions returns the conditions for a reference in a plain file that no flag explains: text must be in the
// output, one item of a list is enough, and a mapping gives fields. kind names the choice in the report.
func GuessConditions(reference doc.Node) (kind condition.Kind, conditions doc.Node) {
	switch {
	case reference.Kind == doc.Mapping:
		return condition.Fields, Conditions(condition.Fields, reference)
	case len(reference.Items) > 1:
		return condition.Contains, Conditions(condition.Any, Conditions(condition.Contains, reference))
	}
	return condition.Contains, Conditions(condition.Contains, reference)
}

// Conditions returns a list of conditions of one kind as a set's files hold it: one for the value, or for each item.
func Conditions(kind condition.Kind, value doc.Node) doc.Node {
	operands := value.AsList()
	// A list is one operand if the kind takes lists, except that a list of states is several.
	if kind.Operand() == condition.Structure && kind != condition.State {
		operands = []doc.Node{value}
	}
	list := doc.Node{Kind: doc.List}
	for _, operand := range operands {
		if kind == condition.Contains || kind == condition.Equals {
			operand = doc.Node{Kind: doc.Text, Text: operand.AsText()}
		}
		operand.Key = string(kind)
		list.Items = append(list.Items, doc.Node{Kind: doc.Mapping, Items: []doc.Node{operand}})
	}
	return list
}

// Scorer is how another tool holds an output against a reference. The tools keep it in code, apart from the data.
type Scorer struct {
	Name      string // for --scorer
	Meaning   string // in which "it" is the reference
	Condition func(reference string) (condition.Condition, error)
}

// commonScorers are goldset's own conditions, which every dataset can be read with.
func commonScorers() []Scorer {
	of := func(kind condition.Kind, lead string) func(string) (condition.Condition, error) {
		return func(reference string) (condition.Condition, error) {
			return condition.Condition{Kind: kind, Text: lead + strings.TrimSpace(reference)}, nil
		}
	}
	return []Scorer{
		{"judge", "a judge says that the output agrees with it",
			of(condition.Judge, "Agrees in substance with this answer: ")},
		{"contains", "the output contains it", of(condition.Contains, "")},
		{"equals", "the output equals it", of(condition.Equals, "")},
		{"number", "it is the last number in the output", numberCondition},
		{"json", "the output is the same JSON", jsonCondition},
		{"none", "it is only the case's solution", nil},
	}
}

func numberCondition(reference string) (condition.Condition, error) {
	number := strings.TrimLeft(strings.TrimSpace(reference), "$€£")
	if grouped, _ := regexp.MatchString(`^-?\d{1,3}(,\d{3})+(\.\d+)?$`, number); grouped {
		number = strings.ReplaceAll(number, ",", "")
	}
	if !doc.IsNumber(number) {
		return condition.Condition{}, errors.New("it is not a number")
	}
	return condition.Condition{Kind: condition.Number, Text: number}, nil
}

func jsonCondition(reference string) (condition.Condition, error) {
	n, err := doc.ParseJSON([]byte(reference), 1)
	if err != nil {
		return condition.Condition{}, errors.New("it is not JSON")
	}
	return condition.Condition{Kind: condition.JSON, Value: `{"const":` + n.JSON() + `}`}, nil
}

// ChooseScorer returns the scorer of that name, among a tool's own and the common ones. With no name it is the
// first, and warning says so. field is what the tool calls its reference.
func ChooseScorer(own []Scorer, name, field string) (chosen Scorer, warning string, err error) {
	all := slices.Concat(own, commonScorers())
	var names []string
	for _, scorer := range all {
		if scorer.Name == strings.ReplaceAll(strings.ToLower(name), "_", "-") {
			return scorer, "", nil
		}
		names = append(names, scorer.Name)
	}
	choices := strings.Join(names, ", ")
	if name != "" {
		return chosen, "", fault.Bad("there is no scorer %q for this format", name).WithHint("use one of %s", choices)
	}
	return all[0], fmt.Sprintf("the file does not say how its %s is scored; taken as %s (%s). --scorer takes %s",
		field, all[0].Name, all[0].Meaning, choices), nil
}

// Apply gives a record's case the first reference as its solution, and the condition that any one of them is met.
func (s Scorer) Apply(r *Record, references []string) {
	var alternatives []condition.Condition
	for i, reference := range references {
		if i == 0 {
			r.Case.Solution = set.Answer(doc.Quote(reference))
		}
		if s.Condition == nil {
			return
		}
		if c, err := s.Condition(reference); err != nil {
			r.Omit("the answer %.60q: %v", reference, err)
		} else {
			alternatives = append(alternatives, c)
		}
	}
	if len(alternatives) > 1 {
		alternatives = []condition.Condition{{Kind: condition.Any, Any: alternatives}}
	}
	r.Case.Must = append(r.Case.Must, alternatives...)
}
