package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
)

// trajectoryRule translates an assertion about the steps of a trace, as far as those are calls of tools.
func trajectoryRule(kind string, value, assertion *doc.Node) (rule, error) {
	switch strings.TrimPrefix(kind, "trajectory:") {
	case "tool-used":
		return toolUsedRule(value, strings.HasPrefix(assertion.At("type").AsText(), "not-"))
	case "tool-sequence":
		return sequenceRule(value)
	case "tool-args-match":
		return argumentsRule(value)
	case "step-count":
		return stepCountRule(value)
	case "goal-success":
		goal := cmp.Or(value.At("goal"), value)
		if !goal.Is(doc.Text) || strings.TrimSpace(goal.Text) == "" {
			return rule{}, errors.New("it has no goal")
		}
		return judgedRule(kind, "Achieves this goal: "+goal.Text, assertion)
	}
	return rule{}, errors.New("goldset has no such condition")
}

// toolName returns the one tool that a name, or a mapping with a name or a pattern, stands for.
func toolName(matcher *doc.Node) (string, error) {
	name := cmp.Or(matcher.Either("pattern", "name"), matcher)
	switch kind := matcher.At("type").AsText(); {
	case kind != "" && kind != "tool":
		return "", errors.New("goldset sees calls of tools, and no other steps")
	case !name.Is(doc.Text) || strings.TrimSpace(name.Text) == "":
		return "", errors.New("it names no tool")
	case strings.ContainsAny(name.Text, "*?"):
		return "", errors.New("a tool is named in full; for a pattern, write an expr over tool_calls")
	}
	return name.Text, nil
}

// countOf reads min and max. least stands for a min that is not given.
func countOf(value *doc.Node, least int) (times condition.Times, err error) {
	times = condition.Times{Min: least, HasMax: value.At("max") != nil}
	for bound, into := range map[string]*int{"min": &times.Min, "max": &times.Max} {
		if n := value.At(bound); n != nil {
			if *into, err = strconv.Atoi(n.Text); err != nil || n.Kind != doc.Number || *into < 0 {
				return times, errors.New("its min and max must be whole numbers")
			}
		}
	}
	if times == (condition.Times{}) || times.HasMax && times.Max < times.Min {
		return times, errors.New("its min and max allow any number of calls, or none at all")
	}
	return times, nil
}

func toolUsedRule(value *doc.Node, negated bool) (rule, error) {
	if value.Is(doc.Mapping) {
		least := 1
		if value.At("max") != nil {
			least = 0
		}
		return toolCountRule(value, least)
	}
	var rules []rule
	for _, item := range value.AsList() {
		name, err := toolName(&item)
		if err != nil {
			return rule{}, err
		}
		rules = append(rules, conditionRule(condition.Condition{Kind: condition.Tool, Text: name}))
	}
	switch {
	case len(rules) == 0:
		return rule{}, errors.New("it names no tool")
	case negated: // it then forbids each of them
		return anyOf(rules), nil
	}
	return allOf(rules), nil
}

func toolCountRule(value *doc.Node, least int) (rule, error) {
	name, unnamed := toolName(value)
	times, err := countOf(value, least)
	if err := cmp.Or(unnamed, err); err != nil {
		return rule{}, err
	}
	called := condition.Condition{Kind: condition.Tool, Text: name}
	if times != (condition.Times{Min: 1}) {
		called.Times = times
	}
	return conditionRule(called), nil
}

func stepCountRule(value *doc.Node) (rule, error) {
	if value.At("type").AsText() != "tool" {
		return rule{}, errors.New("goldset sees calls of tools, and no other steps; give it type: tool")
	}
	if value.Either("pattern", "name") != nil {
		return toolCountRule(value, 0)
	}
	times, err := countOf(value, 0)
	switch {
	case err != nil:
		return rule{}, err
	case times.HasMax:
		return exprRule(fmt.Sprintf("len(tool_calls) in %d..%d", times.Min, times.Max)), nil
	}
	return exprRule(fmt.Sprintf("len(tool_calls) >= %d", times.Min)), nil
}

func sequenceRule(value *doc.Node) (rule, error) {
	var steps []condition.Step
	for _, item := range cmp.Or(value.At("steps"), value).AsList() {
		name, err := toolName(&item)
		if err != nil {
			return rule{}, err
		}
		steps = append(steps, condition.Step{Name: name})
	}
	mode := value.At("mode").AsText()
	if len(steps) == 0 || !slices.Contains([]string{"", "in_order", "exact"}, mode) {
		return rule{}, errors.New("it needs steps, and the mode in_order or exact")
	}
	sequence := condition.NewSequence(steps...)
	sequence.Exact = mode == "exact"
	return conditionRule(sequence), nil
}

func argumentsRule(value *doc.Node) (rule, error) {
	name, err := toolName(value)
	args := value.Either("args", "arguments")
	if err != nil || !args.Is(doc.Mapping) {
		return rule{}, cmp.Or(err, errors.New("its args are no mapping"))
	}
	partial := conditionRule(condition.Condition{Kind: condition.Tool, Text: name, Value: args.JSON()})
	known := []string{"name", "pattern", "type", "args", "arguments", "mode"}
	for _, setting := range value.Members() {
		if !slices.Contains(known, setting.Key) {
			return partial, fmt.Errorf("its setting %.40q is not carried over", setting.Key)
		}
	}
	if mode := value.At("mode").AsText(); mode != "" && mode != "partial" {
		return partial, errors.New("the condition written here allows other arguments beside these")
	}
	return partial, nil
}
