package dataset

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// scorer is how a tool holds an output against one right answer. The tools keep
// it in code, apart from the data.
type scorer struct {
	meaning   string
	condition func(answer string) (set.Condition, error)
}

type scorers = doc.Map[scorer]

// edge is what Inspect strips from both ends: ASCII punctuation and white space.
const edge = `[[:punct:][:space:]]*`

func pattern(re string) (set.Condition, error) { return set.Condition{Kind: set.Regex, Text: re}, nil }

// stripped returns an Inspect match, with the answer between two patterns.
func stripped(before, after string) func(string) (set.Condition, error) {
	return func(answer string) (set.Condition, error) {
		answer = strings.Trim(strings.TrimSpace(answer), " \t\n\r\v\f!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")
		if answer == "" {
			return set.Condition{}, errors.New("it is only punctuation, so Inspect's match passes every output")
		}
		return pattern("(?i)" + before + regexp.QuoteMeta(answer) + after)
	}
}

func inspectScorers() scorers {
	return append(scorers{
		{Name: "match", Value: scorer{"the output ends with it, whatever the letter case", stripped("", edge+"$")}},
		{Name: "match-begin", Value: scorer{"the output starts with it, whatever the letter case", stripped("^"+edge, "")}},
		{Name: "match-exact", Value: scorer{"the output is it, whatever the letter case", stripped("^"+edge, edge+"$")}},
		{Name: "includes", Value: scorer{"the output holds it, whatever the letter case", func(answer string) (set.Condition, error) {
			return pattern("(?i)" + regexp.QuoteMeta(answer))
		}}},
	}, commonScorers()...)
}

func openAIScorers() scorers {
	return append(scorers{
		{Name: "match", Value: scorer{"the output starts with it", func(answer string) (set.Condition, error) {
			return pattern("^" + regexp.QuoteMeta(answer))
		}}},
		{Name: "includes", Value: scorer{"the output holds it", func(answer string) (set.Condition, error) {
			return set.Condition{Kind: set.Contains, Text: answer, Modifiers: set.Modifiers{Exact: true}}, nil
		}}},
	}, commonScorers()...)
}

// commonScorers are goldset's own conditions.
func commonScorers() scorers {
	plain := func(kind set.ConditionKind, lead string) func(string) (set.Condition, error) {
		return func(answer string) (set.Condition, error) {
			return set.Condition{Kind: kind, Text: lead + strings.TrimSpace(answer)}, nil
		}
	}
	return scorers{
		{Name: "judge", Value: scorer{"a judge says that the output agrees with it", plain(set.Judge, "Agrees in substance with this answer: ")}},
		{Name: "contains", Value: scorer{"the output contains it", plain(set.Contains, "")}},
		{Name: "equals", Value: scorer{"the output equals it", plain(set.Equals, "")}},
		{Name: "number", Value: scorer{"it is the last number in the output", numberCondition}},
		{Name: "json", Value: scorer{"the output is the same JSON", jsonCondition}},
		{Name: "none", Value: scorer{meaning: "it is only the case's solution"}},
	}
}

func numberCondition(answer string) (set.Condition, error) {
	answer = strings.TrimLeft(strings.TrimSpace(answer), "$€£")
	if grouped, _ := regexp.MatchString(`^-?\d{1,3}(,\d{3})+(\.\d+)?$`, answer); grouped {
		answer = strings.ReplaceAll(answer, ",", "")
	}
	if !doc.IsNumber(answer) {
		return set.Condition{}, errors.New("it is not a number")
	}
	return set.Condition{Kind: set.Number, Text: answer}, nil
}

func jsonCondition(answer string) (set.Condition, error) {
	n, err := doc.ParseJSON([]byte(answer), 1)
	if err != nil {
		return set.Condition{}, errors.New("it is not JSON")
	}
	return set.Condition{Kind: set.IsJSON, Value: `{"const":` + n.JSON() + `}`}, nil
}

// choose returns the scorer of that name. With no name it is the first, and a note says so.
func choose(all scorers, name, field string) (chosen scorer, note string, err error) {
	if name == "" {
		return all[0].Value, fmt.Sprintf("the file does not say how its %s is scored; taken as %s (%s). --scorer takes %s",
			field, all[0].Name, all[0].Value.meaning, strings.Join(all.Names(), ", ")), nil
	}
	chosen, ok := all.Get(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
	if !ok {
		return chosen, "", fault.Bad("there is no scorer %q for this format", name).WithHint("use one of %s", strings.Join(all.Names(), ", "))
	}
	return chosen, "", nil
}

// apply gives a case the condition that one of the answers is met, and returns what could not be done.
func (s scorer) apply(c *set.Case, answers []string) (lost []string) {
	if len(answers) == 0 {
		return nil
	}
	if c.Solution = set.Answer(doc.Quote(answers[0])); s.condition == nil {
		return nil
	}
	var alternatives []set.Condition
	for _, answer := range answers {
		if condition, err := s.condition(answer); err != nil {
			lost = append(lost, fmt.Sprintf("the answer %.60q: %v", answer, err))
		} else {
			alternatives = append(alternatives, condition)
		}
	}
	if len(alternatives) > 1 {
		alternatives = []set.Condition{{Kind: set.Any, Any: alternatives}}
	}
	c.Must = append(c.Must, alternatives...)
	return lost
}
