package plain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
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
		return conditionKinds()
	}
	return nil
}

func caseKeys() []string {
	return lists.Keep(doc.Keys[set.Case](), func(key string) bool { return key != "locked" })
}

func parseField(name string) (field, error) {
	key, part, _ := strings.Cut(strings.TrimSpace(name), ".")
	f := field{strings.ToLower(key), part}
	if usual := usualColumnOf(f.key); usual.keys != nil && part == "" && !slices.Contains(caseKeys(), f.key) {
		return usual.field, nil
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

// badValue is the error of a value that does not fit its field. It costs one row, where any other costs the file.
type badValue string

func (b badValue) Error() string { return string(b) }

func badValuef(format string, args ...any) error { return badValue(fmt.Sprintf(format, args...)) }

// asBadValue drops the line from an error of package doc, since it counts from the start of the cell.
func asBadValue(err error) error {
	if at, ok := errors.AsType[*doc.Error](err); ok {
		return badValue(at.Message)
	} else if err != nil {
		return badValue(err.Error())
	}
	return nil
}

func isBadValue(err error) bool {
	_, ok := errors.AsType[badValue](err)
	return ok
}

// put fills a field. Lists grow, and a value that does not fit changes nothing.
func (d *draft) put(f field, value doc.Node) error {
	switch c := &d.Case; {
	case f.key == "meta" && f.part == "":
		d.meta.Put(nil, value)
	case f.key == "meta":
		d.meta.Put([]string{f.part}, value)
	case f == field{key: "input"} && value.Kind == doc.Text:
		c.Input = value.JSON()
	case f.key == "input" && f.part != "":
		c.Input = putJSON(c.Input, strings.Split(f.part, "."), value)
	case f.key == "state" && f.part != "":
		c.State = putJSON(c.State, strings.Split(f.part, "."), value)
	case (f.key == "input" || f.key == "history") && value.Kind == doc.List:
		return d.putMessages(f, value.Items)
	case f.isCondition() && f.part != "":
		return d.decode(f.key, conditionsOf(condition.Kind(f.part), value))
	case f.part != "":
		return d.decode(f.key, mapping(member(f.part, value)))
	case f.key == "origin" && value.Scalar():
		return d.put(field{"origin", "kind"}, value)
	case f.key == "id" && strings.ContainsFunc(value.Text, func(r rune) bool { return r < ' ' || isLostInSheet(r) }):
		return badValuef("an id is one line of printable text")
	default:
		return d.decode(f.key, value)
	}
	return nil
}

// conditionsOf returns a list of conditions of one kind as a set's files hold it: one for the value, or for each item.
func conditionsOf(kind condition.Kind, value doc.Node) doc.Node {
	operands := value.AsList()
	// A list is one operand if the kind takes lists, except that a list of states is several.
	if kind.Operand() == condition.Structure && kind != condition.State {
		operands = []doc.Node{value}
	}
	list := doc.Node{Kind: doc.List}
	for _, operand := range operands {
		if kind == condition.Contains || kind == condition.WholeWords || kind == condition.Equals {
			operand = text(operand.AsText())
		}
		list.Items = append(list.Items, mapping(member(string(kind), operand)))
	}
	return list
}

// decode fills a field as a set's own file would.
func (d *draft) decode(key string, value doc.Node) error {
	var decoder doc.Decoder
	changed := d.Case
	decoder.Decode(new(mapping(member(key, value))), &changed)
	if len(decoder.Problems) > 0 {
		return badValue(strings.TrimPrefix(decoder.Problems[0].Message, key+": "))
	}
	d.Case = changed
	return nil
}

func putJSON(into doc.JSON, path []string, value doc.Node) doc.JSON {
	if into == "" && path == nil {
		return value.JSON()
	}
	whole, _ := doc.ParseJSON([]byte(into), 1)
	whole.Put(path, value)
	return whole.JSON()
}

// putMessages takes a conversation as the history. As an input it ends at the user's last message: what follows is
// the recorded answer, and the system prompt belongs to the system.
func (d *draft) putMessages(f field, items []doc.Node) error {
	var messages []set.Message
	hadMedia := false
	for i := range items {
		if items[i].Either("role", "from", "type") == nil {
			return badValuef("a list must hold messages, each with a role and content")
		}
		role, content := chat.Message(&items[i])
		said, media := chat.Text(content)
		hadMedia = hadMedia || media
		if role != "" && (f.key == "history" || role != set.RoleSystem && (said != "" || media)) {
			messages = append(messages, set.Message{Role: role, Content: said})
		}
	}
	if hadMedia {
		d.OmitMedia()
	}
	if f.key == "history" {
		d.Case.History = append(d.Case.History, messages...)
	} else if p := chat.PromptOf(messages); p.Input != "" {
		d.Case.Input = p.Input
		d.Case.History = append(d.Case.History, p.History...)
	}
	return nil
}
