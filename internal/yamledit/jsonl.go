package yamledit

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/doc"
)

// line is a value in a JSONL file, with the comments directly over it.
type line struct {
	ed    *editor
	start int // of its comments
	at    int // of the line itself
	value string
}

// RewriteLines is Rewrite for a JSONL file. It visits the values on the given lines, and no others.
func RewriteLines(text string, numbers []int, visit func(number int, item Editable) error) (string, error) {
	ed := &editor{source: source(text)}
	at, number := 0, 1
	for _, wanted := range numbers {
		for ; number < wanted; number++ {
			at = ed.nextLine(at)
		}
		value := doc.JSONContent([]byte(text[at:ed.nextLine(at)]))
		if err := visit(number, &line{ed, ed.commentsOver(at, false), at, string(value)}); err != nil {
			return "", err
		}
	}
	return ed.apply(ed.splices, 0, len(text), ed.source.lineBreak())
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

func (l *line) comments() string { return unixLines(string(l.ed.source[l.start:l.at])) }

func (l *line) setValue(value string) {
	from := l.at + strings.Index(string(l.ed.source[l.at:]), l.value)
	l.ed.splice(from, from+len(l.value), value)
}

func (l *line) IncludeLooseComments() { l.start = l.ed.commentsOver(l.at, true) }

func (l *line) Text() (string, error) { return l.comments() + l.value + "\n", nil }

func (l *line) Patch(before, after *doc.Node) { l.setValue(PatchJSON(l.value, before, after)) }

func (l *line) Remove() { l.ed.splice(l.start, l.ed.nextLine(l.at), "") }

func (l *line) Replace(text string) bool {
	comments, value := SplitLine(text)
	if value == "" {
		return false
	}
	if comments != l.comments() {
		l.ed.splice(l.start, l.at, comments)
	}
	l.setValue(value)
	return true
}

// SplitLine splits the text of a JSONL item into its comments and its object. For YAML both are "".
func SplitLine(text string) (comments, object string) {
	at := 0
	for line := range strings.Lines(text) {
		value := doc.JSONContent([]byte(line))
		if value != nil && value[0] == '{' {
			return text[:at], string(value)
		} else if value != nil {
			break
		}
		at += len(line)
	}
	return "", ""
}

// AppendLines adds lines, each with its line break, to a JSONL file.
func AppendLines(text string, lines []string) string {
	added := strings.Join(lines, "")
	if text != "" && text[len(text)-1] != '\n' {
		added = "\n" + added
	}
	return text + strings.ReplaceAll(added, "\n", source(text).lineBreak())
}

// jsonMember is a member of an object as it is written.
type jsonMember struct {
	key, value string
	lead       string // all between the value before and this one: the comma, the key, the colon and spaces
}

// PatchJSON is Patch for a JSON value on one line.
func PatchJSON(text string, before, after *doc.Node) string {
	if same(before, after) {
		return text
	}
	members, end := jsonMembers(text)
	if len(members) == 0 || before == nil || before.Kind != doc.Mapping || after.Kind != doc.Mapping {
		return string(after.JSON())
	}
	first := members[0].lead
	colon, comma := ":", ","
	if strings.HasSuffix(first, " ") {
		colon, comma = ": ", ", "
	}
	was, is := membersByKey(before), membersByKey(after)
	members = slices.DeleteFunc(members, func(m jsonMember) bool { return was[m.key] != nil && is[m.key] == nil })
	for i, m := range members {
		if is[m.key] != nil {
			members[i].value = PatchJSON(m.value, was[m.key], is[m.key])
			delete(is, m.key)
		}
	}
	for i := range after.Items {
		if member := &after.Items[i]; is[member.Key] != nil && !same(was[member.Key], member) {
			lead := comma + string(doc.Quote(member.Key)) + colon
			members = append(members, jsonMember{lead: lead, value: string(member.JSON())})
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
		members = append(members, jsonMember{key, string(value), text[end : int(dec.InputOffset())-len(value)]})
	}
	return members, end
}
