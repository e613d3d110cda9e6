package exchange

import (
	"errors"
	"regexp"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/lazy"
)

// Scorer is a way to hold an output against a reference: the right answer that a row gives beside its input.
type Scorer struct {
	Name      string // for --scorer
	Meaning   string // in which "it" is the reference
	Condition func(reference string) (condition.Condition, error)
}

// The scorers that every format takes, as far as code names them.
const (
	Auto  = "auto"
	Judge = "judge"
	None  = "none"

	anyOne    = "any"
	allOf     = "all"
	contains  = "contains"
	equals    = "equals"
	fields    = "fields"
	letter    = "letter"
	number    = "number"
	sameJSON  = "json"
	statement = "statement"
	word      = "word"
	yesNo     = "yes-no"
)

// commonScorers returns goldset's own. Those without a Condition are carried out by References.
func commonScorers() []Scorer {
	of := func(kind condition.Kind, lead string) func(string) (condition.Condition, error) {
		return func(reference string) (condition.Condition, error) {
			return condition.Condition{Kind: kind, Text: lead + strings.TrimSpace(reference)}, nil
		}
	}
	return []Scorer{
		{Auto, "each is checked as suits it", nil},
		{Judge, "a judge says that the output agrees with it", of(condition.Judge, "Agrees in substance with this answer: ")},
		{statement, "a judge says that it is true of the output", of(condition.Judge, "")},
		{contains, "the output contains it", of(condition.Contains, "")},
		{word, "the output has it, and not just inside a longer word or number", wordCondition},
		{equals, "the output equals it", of(condition.Equals, "")},
		{number, "it is the last number in the output", of(condition.Number, "")},
		{yesNo, "it is the first yes or no in the output", yesNoCondition},
		{letter, `it starts the output, or follows "answer"`, letterCondition},
		{fields, "the output is JSON with these values", fieldsCondition},
		{sameJSON, "the output is the same JSON", jsonCondition},
		{anyOne, "one of them is enough", nil},
		{allOf, "each of them is needed", nil},
		{None, "it is only the case's solution", nil},
	}
}

// Pattern returns a regex condition.
func Pattern(re string) condition.Condition {
	return condition.Condition{Kind: condition.Regex, Text: re}
}

var wordCharacter = lazy.Regexp(`\w`)

func wordCondition(reference string) (condition.Condition, error) {
	reference = strings.TrimSpace(reference)
	switch {
	case len(reference) != 1:
		return condition.Condition{Kind: condition.WholeWords, Text: reference}, nil
	case wordCharacter().MatchString(reference): // in any letter case, A would be found in most sentences
		return Pattern(`\b` + reference + `\b`), nil
	}
	return Pattern(regexp.QuoteMeta(reference)), nil
}

func yesNoCondition(reference string) (condition.Condition, error) {
	answer := strings.ToLower(strings.Trim(reference, " .!"))
	first := condition.Modifiers{Extract: condition.FirstYesOrNo}
	switch answer {
	case "yes", "no":
	case "true", "false":
		first.Extract = condition.FirstTrueOrFalse
	default:
		return condition.Condition{}, errors.New("it is not yes, no, true or false")
	}
	return condition.Condition{Kind: condition.Equals, Text: answer, Modifiers: first}, nil
}

func letterCondition(reference string) (condition.Condition, error) {
	choice := strings.ToUpper(strings.Trim(reference, " ()."))
	if len(choice) != 1 || choice[0] < 'A' || choice[0] > 'Z' {
		return condition.Condition{}, errors.New("it is not one letter")
	}
	chosen := condition.Modifiers{Extract: condition.ChosenLetter}
	return condition.Condition{Kind: condition.Equals, Text: choice, Modifiers: chosen}, nil
}

func fieldsCondition(reference string) (condition.Condition, error) {
	n := Unpack(&doc.Node{Kind: doc.Text, Text: reference})
	if len(n.Items) == 0 {
		return condition.Condition{}, errors.New("it is no JSON with values in it")
	}
	return condition.Condition{Kind: condition.Fields, Value: n.JSON()}, nil
}

func jsonCondition(reference string) (condition.Condition, error) {
	n, err := doc.ParseJSON([]byte(Unpack(&doc.Node{Kind: doc.Text, Text: reference}).AsText()), 1)
	if err != nil {
		return condition.Condition{}, errors.New("it is not JSON")
	}
	return condition.Condition{Kind: condition.JSON, Value: `{"const":` + n.JSON() + `}`}, nil
}

// ToolConditions returns the conditions that all these calls are made, in any order. A call that is expected twice
// must be made twice.
func ToolConditions(calls []chat.Call) (must []condition.Condition) {
	times := map[chat.Call]int{}
	for _, call := range calls {
		times[chat.Call{Name: call.Name}]++
		if call.Args != "" {
			times[call]++
		}
	}
	add := func(call chat.Call) {
		c := condition.Condition{Kind: condition.Tool, Text: call.Name, Value: call.Args}
		if times[call] > 1 {
			c.Times.Min = times[call]
		}
		if times[call] > 0 {
			must = append(must, c)
		}
		delete(times, call)
	}
	for _, call := range calls {
		byName := chat.Call{Name: call.Name}
		if call != byName && times[call] == times[byName] { // its arguments say it all
			delete(times, byName)
		}
		add(call)
		add(byName)
	}
	return must
}
