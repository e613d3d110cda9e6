package exchange

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// TypedConditions reads conditions that a person typed, each as a line of a sheet's
// cell is read. A misspelt kind is an error rather than a sentence for the judge.
func TypedConditions(lines []string) ([]set.Condition, error) {
	var conditions []set.Condition
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if err := checkKind(line); err != nil {
			return nil, err
		}
		var c set.Condition
		n, err := readCondition(line)
		if err == nil {
			err = doc.Unmarshal([]byte(n.JSON()), &c)
		}
		if err != nil {
			return nil, fault.Bad("the condition %q cannot be read: %w", line, problemOf(err))
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

func checkKind(line string) error {
	name, operand, found := strings.Cut(line, ":")
	var kinds []string
	for _, kind := range set.ConditionKinds() {
		kinds = append(kinds, string(kind))
	}
	switch known := slices.Contains(kinds, strings.ToLower(name)); {
	case !found || strings.Contains(name, " "):
	case known && strings.TrimSpace(operand) == "":
		return fault.Bad("the condition %q does not say what to look for", line)
	case !known && name == strings.ToLower(name) && fault.Nearest(name, kinds) != "":
		return fault.Bad("%q is no kind of condition; %s", name, fault.Suggest(name, kinds)).
			WithHint("if it is a sentence for the judge, start it with \"judge: \"")
	}
	return nil
}
