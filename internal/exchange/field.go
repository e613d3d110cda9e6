package exchange

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// field is a part of a case that a column or a flag fills: a key, and perhaps a
// part of it, as in origin.date, must.contains or state.order.id.
type field struct{ key, part string }

func (f field) String() string { return strings.TrimSuffix(f.key+"."+f.part, ".") }

func (f field) isCondition() bool { return f.key == "must" || f.key == "never" }

func (f field) isDate() bool {
	return slices.Contains([]string{"origin.date", "burned.date", "verified", "added", "expires"}, f.String())
}

// parts returns the parts that a key has, and nil if it has none or any.
func parts(key string) []string {
	switch key {
	case "origin":
		return doc.Keys[set.Origin]()
	case "burned":
		return doc.Keys[set.Burn]()
	case "must", "never":
		var kinds []string
		for _, kind := range set.ConditionKinds() {
			kinds = append(kinds, string(kind))
		}
		return kinds
	}
	return nil
}

func caseKeys() []string {
	return slices.DeleteFunc(slices.Clone(doc.Keys[set.Case]()), func(key string) bool { return key == "locked" })
}

func parseField(name string) (field, error) {
	key, part, _ := strings.Cut(strings.TrimSpace(name), ".")
	f := field{strings.ToLower(key), part}
	if usual, ok := usualField(f.key); ok && part == "" && !slices.Contains(caseKeys(), f.key) {
		return usual, nil
	}
	switch known := parts(f.key); {
	case !slices.Contains(caseKeys(), f.key):
		return f, fault.Bad("a case has no field %q", name).WithHint("%s", fault.Suggest(f.key, caseKeys()))
	case part == "" || f.key == "input" || f.key != "burned" && holdsJSON(f.key):
	case known == nil:
		return f, fault.Bad("the field %s has no parts, such as %q", f.key, part)
	case !slices.Contains(known, strings.ToLower(part)):
		return f, fault.Bad("a case has no field %q", name).WithHint("after %s., %s", f.key, fault.Suggest(part, known))
	default:
		f.part = strings.ToLower(part)
	}
	return f, nil
}

// valueProblem is a value that does not fit its field. It costs one row, where
// any other error costs the file.
type valueProblem string

func (p valueProblem) Error() string { return string(p) }

func problem(format string, args ...any) error { return valueProblem(fmt.Sprintf(format, args...)) }

func problemOf(err error) error {
	if at, ok := errors.AsType[*doc.Error](err); ok {
		return valueProblem(at.Message)
	}
	return valueProblem(err.Error())
}

func isProblem(err error) bool { return errors.As(err, new(valueProblem)) }

// draft is a case that is being put together.
type draft struct {
	set.Case
	meta doc.Node
}

func (d *draft) finish() set.Case {
	if d.Meta != "" && d.meta.Kind != doc.Null {
		whole, _ := doc.ParseJSON([]byte(d.Meta), 1)
		whole.Put(nil, d.meta)
		d.meta = whole
	}
	if d.meta.Kind != doc.Null {
		d.Meta = d.meta.JSON()
	}
	d.Line = 0
	return d.Case
}

// put fills a field. Lists grow, and a value that does not fit changes nothing.
func (d *draft) put(f field, value doc.Node) error {
	switch {
	case f.key == "meta" && f.part == "":
		d.meta.Put(nil, value)
	case f.key == "meta":
		d.meta.Put([]string{f.part}, value)
	case f == field{key: "input"} && value.Kind == doc.Text:
		d.Input = value.JSON()
	case f.key == "input" && f.part != "":
		d.Input = putJSON(d.Input, f.part, value)
	case f.key == "state" && f.part != "":
		d.State = putJSON(d.State, f.part, value)
	case f.key == "input" && value.Kind == doc.List, f.key == "history" && value.Kind == doc.List:
		return d.putMessages(f, value.Items)
	case f.isCondition() && f.part != "":
		return d.decode(f.key, conditions(set.ConditionKind(f.part), value))
	case f.part != "":
		return d.decode(f.key, mapping(member(f.part, value)))
	case f.key == "origin" && value.Scalar():
		return d.put(field{"origin", "kind"}, value)
	case f.key == "id" && strings.ContainsFunc(value.Text, func(r rune) bool { return r < ' ' || fragile(r) }):
		return problem("an id is one line of printable text")
	default:
		return d.decode(f.key, value)
	}
	return nil
}

func (d *draft) decode(key string, value doc.Node) error {
	var decoder doc.Decoder
	changed := d.Case
	if decoder.Decode(new(mapping(member(key, value))), &changed); len(decoder.Problems) > 0 {
		return valueProblem(strings.TrimPrefix(decoder.Problems[0].Message, key+": "))
	}
	d.Case = changed
	return nil
}

func putJSON(into doc.JSON, path string, value doc.Node) doc.JSON {
	whole, _ := doc.ParseJSON([]byte(into), 1)
	whole.Put(strings.Split(path, "."), value)
	return whole.JSON()
}

// conditions returns a condition of one kind for the value, or for each of its items.
func conditions(kind set.ConditionKind, value doc.Node) doc.Node {
	operands := value.AsList()
	// A list is one operand if the kind takes lists, except that a list of states is several.
	if kind.Operand() == condition.Structure && kind != set.State {
		operands = []doc.Node{value}
	}
	list := doc.Node{Kind: doc.List}
	for _, operand := range operands {
		if kind == set.Contains || kind == set.Equals {
			operand = text(operand.AsText())
		}
		list.Items = append(list.Items, mapping(member(string(kind), operand)))
	}
	return list
}

// expectation returns the condition for an expected answer that no flag explains:
// text must be there, one of a list is enough, and a mapping gives fields.
func expectation(value doc.Node) doc.Node {
	switch {
	case value.Kind == doc.Mapping:
		return conditions(set.Fields, value)
	case len(value.Items) > 1:
		return mapping(member(string(set.Any), conditions(set.Contains, value)))
	}
	return conditions(set.Contains, value)
}

// putMessages takes a conversation as the history. As an input it ends at the
// user's last message: what follows is the recorded answer, and the system prompt
// belongs to the system.
func (d *draft) putMessages(f field, items []doc.Node) error {
	var messages []set.Message
	asked := -1
	for i := range items {
		var role set.Role
		name := strings.ToLower(items[i].Either("role", "from", "type").AsText())
		if name == "" {
			return problem("a list must hold messages, each with a role and content")
		}
		_ = role.UnmarshalText([]byte(strings.NewReplacer("human", "user", "gpt", "assistant", "model", "assistant").Replace(name)))
		content := contentOf(items[i].Either("content", "text", "value", "parts"))
		if role == "" || f.key == "input" && (role == set.RoleSystem || content == "") {
			continue
		}
		if role == set.RoleUser {
			asked = len(messages)
		}
		messages = append(messages, set.Message{Role: role, Content: content})
	}
	if f.key == "history" {
		d.History = append(d.History, messages...)
	} else if asked >= 0 {
		d.Input, d.History = doc.Quote(messages[asked].Content), append(d.History, messages[:asked]...)
	}
	return nil
}

func contentOf(content *doc.Node) string {
	var texts []string
	for _, part := range content.AsList() {
		if part.Scalar() {
			texts = append(texts, part.Text)
		} else if said := part.Either("text"); said != nil {
			texts = append(texts, said.AsText())
		}
	}
	return strings.Join(texts, "\n")
}
