package plain

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// A cell of an exported sheet holds a field as a person would type it. What would
// not come back unchanged from that form, or from a spreadsheet, is written as JSON.

// writeCell returns the cell for a field's value.
func writeCell(field string, value doc.JSON) string {
	n, err := doc.ParseJSON([]byte(value), 1)
	if err != nil {
		return ""
	}
	if cell := typedCell(field, &n); survives(cell) {
		if back, err := readCell(field, cell); err == nil && back.JSON() == value {
			return cell
		}
	}
	return exchange.EscapeJSON(value, isLostInSheet)
}

// typedCell returns a value as a person would type it.
func typedCell(field string, n *doc.Node) string {
	lines := lists.Map(n.Items, func(item doc.Node) string {
		switch field {
		case "must", "never":
			return writeCondition(&item)
		case "history":
			return item.At("role").AsText() + ": " + item.At("content").AsText()
		}
		return item.Text
	})
	switch {
	case field == "critical":
		return "yes"
	case field == "tags":
		return strings.Join(lines, ", ")
	case n.Kind == doc.List:
		return strings.Join(lines, "\n")
	}
	return n.Text
}

// readCell returns the value in a cell of an exported sheet.
func readCell(field, cell string) (doc.Node, error) {
	if n, ok := readJSONCell(field, cell); ok {
		return n, nil
	}
	return readTypedCell(field, cell)
}

// readJSONCell reads a cell that writeCell wrote as JSON. Quotes around text that needs
// none are part of the text.
func readJSONCell(field, cell string) (doc.Node, bool) {
	if strings.IndexAny(cell, `"[{`) != 0 {
		return doc.Node{}, false
	}
	n, err := doc.ParseJSON([]byte(cell), 1)
	if err != nil || n.Kind != doc.Text {
		return n, err == nil && (n.Kind == doc.List || field != "must" && field != "never")
	}
	_, nested := readJSONCell(field, n.Text)
	return n, nested || !survives(n.Text) || holdsJSON(field)
}

func holdsJSON(field string) bool {
	return slices.Contains([]string{"state", "meta", "files", "tool_results", "user", "burned"}, field)
}

// readTypedCell returns the value that a person means by a cell.
func readTypedCell(field, cell string) (doc.Node, error) {
	if holdsJSON(field) || isList(field) && strings.HasPrefix(cell, "[") {
		if n, err := doc.ParseJSON([]byte(cell), 1); err == nil {
			return n, nil
		} else if strings.IndexAny(cell, "{[") == 0 && holdsJSON(field) {
			return n, asBadValue(err)
		}
	}
	if field == "critical" {
		return readMark(cell), nil
	}
	if !isList(field) {
		return text(cell), nil
	}
	list := doc.Node{Kind: doc.List}
	separates := func(r rune) bool { return r == '\n' || field == "tags" && (r == ',' || r == ';') }
	for line := range strings.FieldsFuncSeq(cell, separates) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		if len(list.Items) == doc.MaxItemValues {
			return list, set.ErrTooLarge
		}
		item, err := readItem(field, line)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func isList(field string) bool {
	return slices.Contains([]string{"must", "never", "history", "turns", "wrong", "tags", "todo"}, field)
}

func readItem(field, line string) (doc.Node, error) {
	switch field {
	case "must", "never":
		return readCondition(line)
	case "history":
		var role set.Role
		name, content, _ := strings.Cut(line, ":")
		if role.UnmarshalText([]byte(name)) != nil || role == "" {
			return doc.Node{}, badValuef("start each line with user: or assistant:")
		}
		return mapping(member("role", text(string(role))), member("content", text(strings.TrimSpace(content)))), nil
	}
	return text(line), nil
}

// readMark reads yes and no, also in a spreadsheet's other languages, or a tick in a column.
func readMark(cell string) doc.Node {
	value, ok := sheet.Truth(cell)
	if !ok {
		value, ok = doc.ParseBool(cell)
	}
	if ticked := slices.Contains([]string{"x", "X", "✓", "✔"}, cell); ok || ticked {
		return doc.Node{Kind: doc.Bool, Text: strconv.FormatBool(value || ticked)}
	}
	return text(cell)
}

// survives reports whether text comes back unchanged from a CSV or a workbook.
func survives(text string) bool {
	return text != "" && text == strings.TrimSpace(text) && text == sheet.Unguard(text) &&
		!strings.ContainsFunc(text, isLostInSheet) && !isFormulaError(text)
}

func isFormulaError(cell string) bool {
	codes := []string{"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"}
	return slices.Contains(codes, cell)
}

// isLostInSheet reports whether a spreadsheet may drop or change a character.
func isLostInSheet(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\ufeff' || r == '\ufffe' || r == '\uffff'
}

func text(content string) doc.Node { return doc.Node{Kind: doc.Text, Text: content} }

func mapping(members ...doc.Node) doc.Node { return doc.Node{Kind: doc.Mapping, Items: members} }

func member(key string, value doc.Node) doc.Node {
	value.Key = key
	return value
}
