package plain

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
)

// writeCondition returns a line such as "contains: 30 days [criterion: policy]".
func writeCondition(n *doc.Node) string {
	line := n.Text
	if n.Kind == doc.Mapping {
		pairs := lists.Map(n.Items, func(member doc.Node) string { return member.Key + ": " + member.AsText() })
		line = pairs[0]
		if modifiers := pairs[1:]; len(modifiers) > 0 {
			line = strings.TrimPrefix(line, string(condition.Judge)+": ") + " [" + strings.Join(modifiers, ", ") + "]"
		}
	}
	back, err := readCondition(line)
	if err == nil && back.JSON() == n.JSON() && survives(line) && !strings.Contains(line, "\n") {
		return line
	}
	if n.Kind == doc.Text {
		n = new(mapping(member(string(condition.Judge), *n)))
	}
	return exchange.EscapeJSON(n.JSON(), isLostInSheet)
}

// readCondition reads a line: KIND: OPERAND, a sentence for the judge, or JSON.
func readCondition(line string) (doc.Node, error) {
	for _, bullet := range []string{"- ", "* ", "• "} {
		line = strings.TrimPrefix(line, bullet)
	}
	if strings.HasPrefix(line, `{"`) {
		n, err := doc.ParseJSON([]byte(line), 1)
		return asSentence(n), asBadValue(err)
	}
	line, modifiers := cutModifiers(line)
	name, operand, _ := strings.Cut(line, ":")
	kind := condition.Kind(strings.ToLower(strings.TrimSpace(name)))
	operand = strings.TrimSpace(operand)
	if !kind.Known() || operand == "" || isSentence(kind, name, operand) {
		kind, operand = condition.Judge, line
	}
	value, err := readOperand(kind, operand)
	return asSentence(mapping(append([]doc.Node{member(string(kind), value)}, modifiers...)...)), err
}

// isSentence tells "State: Ohio is named" from a condition of that kind.
func isSentence(kind condition.Kind, name, operand string) bool {
	switch kind.Operand() {
	case condition.Structure:
		return name != string(kind) && strings.IndexAny(operand, "{[") != 0
	case condition.WordOrStructure:
		return name != string(kind) && strings.IndexAny(operand, "{[") != 0 && strings.Contains(operand, " ")
	}
	return false
}

// asSentence returns a judged condition without modifiers as its sentence, as files have it.
func asSentence(n doc.Node) doc.Node {
	if sentence := n.Get(string(condition.Judge)); len(n.Items) == 1 && sentence.Is(doc.Text) {
		return text(sentence.Text)
	}
	return n
}

func readOperand(kind condition.Kind, operand string) (doc.Node, error) {
	switch kind.Operand() {
	case condition.WordOrStructure, condition.Structure:
		if n, err := doc.ParseJSON([]byte(operand), 1); err == nil {
			return n, nil
		}
		if strings.IndexAny(operand, "{[") != 0 {
			break
		}
		documents, err := doc.ParseYAML([]byte(operand))
		if err != nil || len(documents) == 0 {
			return doc.Node{}, badValuef("%s takes JSON, such as {\"total\": 12.5}", kind)
		}
		return documents[0], nil
	}
	return text(operand), nil
}

// cutModifiers takes a closing "[criterion: policy, exact: true]" off a line.
func cutModifiers(line string) (string, []doc.Node) {
	start := strings.LastIndex(line, " [")
	if start < 0 || !strings.HasSuffix(line, "]") {
		return line, nil
	}
	var modifiers []doc.Node
	for part := range strings.SplitSeq(line[start+2:len(line)-1], ",") {
		key, value, ok := strings.Cut(part, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		n := text(strings.TrimSpace(value))
		switch {
		case !ok || !slices.Contains(doc.Keys[condition.Modifiers](), key):
			return line, nil
		case key == "exact" || key == "unordered":
			n = readMark(n.Text)
		case (key == "tolerance" || key == "turn") && doc.IsNumber(n.Text):
			n.Kind = doc.Number
		}
		modifiers = append(modifiers, member(key, n))
	}
	return strings.TrimSpace(line[:start]), modifiers
}

// ParseConditions reads conditions that a person typed, each as a line of a sheet's
// cell is read. A misspelt kind is an error rather than a sentence for the judge.
func ParseConditions(lines []string) ([]condition.Condition, error) {
	var conditions []condition.Condition
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if err := checkKind(line); err != nil {
			return nil, err
		}
		var c condition.Condition
		n, err := readCondition(line)
		if err == nil {
			err = doc.Unmarshal([]byte(n.JSON()), &c)
		}
		if err != nil {
			return nil, fault.Bad("the condition %q cannot be read: %w", line, asBadValue(err))
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

func checkKind(line string) error {
	name, operand, found := strings.Cut(line, ":")
	kinds := conditionKinds()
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

func conditionKinds() []string {
	return lists.Map(condition.Kinds(), func(kind condition.Kind) string { return string(kind) })
}
