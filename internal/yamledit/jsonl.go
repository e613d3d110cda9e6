package yamledit

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/doc"
)

// Line is a value in a JSONL file, with the comments that belong to it.
type Line struct {
	Comments string // whole lines
	Value    string // "" removes the line
}

// RewriteLines lets visit change the values on the given lines, which are sorted. A value's
// comments are those directly over it, or with claim all since the value before it.
func RewriteLines(text string, lines []int, visit func(number int, line func(claim bool) *Line) error) (string, error) {
	s := source(text)
	var splices []splice
	at, number := 0, 1
	for _, wanted := range lines {
		for ; number < wanted; number++ {
			at = s.nextLine(at)
		}
		raw := text[at:s.nextLine(at)]
		value := string(doc.JSONContent([]byte(raw)))
		var line Line
		var comments string
		start := at
		err := visit(number, func(claim bool) *Line {
			start = s.commentsOver(at, claim)
			comments = unixLines(text[start:at])
			line = Line{comments, value}
			return &line
		})
		if err != nil {
			return "", err
		}
		if line.Comments != comments || line.Value == "" {
			splices = append(splices, splice{start, at, line.Comments})
		}
		if from := at + strings.Index(raw, value); line.Value != "" {
			splices = append(splices, splice{from, from + len(value), line.Value})
		} else {
			splices = append(splices, splice{at, at + len(raw), ""})
		}
	}
	return s.apply(splices, 0, len(s), s.lineBreak())
}

func (s source) commentsOver(start int, pastBlanks bool) int {
	for start > 0 {
		line := string(s[s.lineStart(start-1):start])
		if !pastBlanks && isBlank(line) || doc.JSONContent([]byte(line)) != nil {
			break
		}
		start -= len(line)
	}
	return start
}

// AppendLines adds lines, each with its line break, to a JSONL file.
func AppendLines(text string, lines []string) string {
	added := strings.Join(lines, "")
	if text != "" && text[len(text)-1] != '\n' {
		added = "\n" + added
	}
	return text + strings.ReplaceAll(added, "\n", source(text).lineBreak())
}

// jsonMember is a member of an object as it is written: the text before its value, and that.
type jsonMember struct{ key, lead, value string }

// PatchJSON is Patch for a JSON value on one line.
func PatchJSON(text string, before, after *doc.Node) string {
	if same(before, after) {
		return text
	}
	members, end := jsonMembers(text)
	if len(members) == 0 || before == nil || before.Kind != doc.Mapping || after.Kind != doc.Mapping {
		return string(after.JSON())
	}
	first, colon, comma := members[0].lead, ":", ","
	if strings.HasSuffix(first, " ") {
		colon, comma = ": ", ", "
	}
	was, is := index(before), index(after)
	members = slices.DeleteFunc(members, func(m jsonMember) bool { return was[m.key] != nil && is[m.key] == nil })
	for i, m := range members {
		if is[m.key] != nil {
			members[i].value = PatchJSON(m.value, was[m.key], is[m.key])
			delete(is, m.key)
		}
	}
	for i := range after.Items {
		if member := &after.Items[i]; is[member.Key] != nil && !same(was[member.Key], member) {
			members = append(members, jsonMember{lead: comma + string(doc.Quote(member.Key)) + colon, value: string(member.JSON())})
		}
	}
	var b strings.Builder
	b.WriteString(text[:1+strings.IndexByte(first, '"')])
	for i, m := range members {
		if i == 0 {
			m.lead = m.lead[strings.IndexByte(m.lead, '"'):]
		}
		b.WriteString(m.lead + m.value)
	}
	return b.String() + text[end:]
}

// jsonMembers returns the members of an object and where the last ends; none for any other value.
func jsonMembers(text string) (members []jsonMember, end int) {
	dec := jsontext.NewDecoder(strings.NewReader(text), doc.Lenient)
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, 0
	}
	for end = 1; dec.PeekKind() == '"'; end = int(dec.InputOffset()) {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, 0
		}
		key := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return nil, 0
		}
		members = append(members, jsonMember{key, text[end : int(dec.InputOffset())-len(value)], string(value)})
	}
	return members, end
}
