package exchange

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/sheet"
)

// stampColumn marks an exported sheet, and holds each row's curate.Stamp.
const stampColumn = "goldset_stamp"

type usualColumn struct {
	field field
	keys  []string // the likeliest first
}

func usualColumns() []usualColumn {
	return []usualColumn{
		{field{"input", ""}, []string{"input", "question", "prompt", "query", "user_input", "user_query", "user_question", "user_message",
			"customer_message", "input_text", "text", "message", "utterance", "instruction", "q", "inputs", "questions", "prompts", "queries", "messages"}},
		{field{"must", "contains"}, []string{"expected", "expected_output", "expected_answer", "expected_response", "expected_result", "target", "ideal",
			"ideal_answer", "ground_truth", "correct_answer", "reference_answer", "golden_answer", "gold_answer", "answer", "answers"}},
		{field{"capability", ""}, []string{"capability", "category", "intent", "topic"}},
		{field{"id", ""}, []string{"id", "case_id", "test_id"}},
		{field{"origin", "date"}, []string{"origin_date", "date", "timestamp", "created_at", "created"}},
		{field{"origin", "ref"}, []string{"origin_ref", "ref", "trace_id"}},
		{field{"never", ""}, []string{"never", "must_not"}},
		{field{"never", "contains"}, []string{"must_not_contain", "never_contain"}},
		{field{"must", "contains"}, []string{"must_contain", "must_include"}},
	}
}

func usualField(key string) (field, bool) {
	for _, usual := range usualColumns() {
		if slices.Contains(usual.keys, key) {
			return usual.field, true
		}
	}
	return field{}, false
}

// IsInput reports whether a heading's sheet.Key is a usual one for a case's input.
func IsInput(key string) bool {
	f, _ := usualField(key)
	return f.key == "input"
}

// namedField returns the field that a heading names, as "Must contains" or "origin.date" do.
func namedField(heading string) (field, bool) {
	key := sheet.Key(heading)
	if slices.Contains(caseKeys(), key) {
		return field{key: key}, true
	}
	if first, rest, _ := strings.Cut(key, "_"); slices.Contains(parts(first), rest) {
		return field{first, rest}, true
	}
	f, err := parseField(heading)
	return f, err == nil && strings.Contains(heading, ".")
}

// isRecordedAnswer reports whether a column holds what a system said. Conditions
// are written before anyone sees that.
func isRecordedAnswer(key string) bool {
	words := strings.Split(withoutForm(key), "_")
	said := slices.Contains([]string{"output", "outputs", "response", "completion", "reply", "answer", "prediction", "generation", "choices"}, words[len(words)-1])
	speaker := slices.Contains([]string{"actual", "model", "llm", "bot", "chatbot", "gpt", "system", "assistant", "ai", "generated", "agent", "recorded"}, words[0])
	return len(words) == 1 && (said || slices.Contains([]string{"actual", "assistant", "resp"}, words[0])) ||
		len(words) == 2 && speaker && (said || words[1] == "message")
}

// withoutForm returns response for response_text.
func withoutForm(key string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(key, "_text"), "_content"), "_body")
}

// binding ties a field to a column.
type binding struct {
	field  field
	column int      // among the row's members
	path   []string // further down in it
	name   string   // of the column or path

	guessed  bool // by the column's name, so a value that does not fit goes to meta
	expected bool // the column holds an answer, and no flag says how to compare it
}

// layout says where the columns of a row go.
type layout struct {
	headings []string
	bindings []binding
	leftOut  []int
	stamp    int // the column, or -1
}

func (r *reader) layOut(headings []string) *layout {
	headings = headings[:min(len(headings), sheet.MaxColumns)]
	keys := make([]string, len(headings))
	for i, heading := range headings {
		keys[i] = sheet.Key(heading)
	}
	l := &layout{headings: headings, stamp: slices.Index(keys, stampColumn)}
	for _, m := range r.mapped {
		if column, path := locate(headings, m.column); column >= 0 {
			l.bindings = append(l.bindings, binding{field: m.field, column: column, path: path, name: m.column})
		}
	}
	guess := func(f field, column int, expected bool) {
		if !r.settled(f) && l.free(f, column) {
			l.bindings = append(l.bindings, binding{field: f, column: column, name: headings[column], guessed: l.stamp < 0, expected: expected})
		}
	}
	for column, heading := range headings {
		if f, ok := namedField(heading); ok {
			guess(f, column, false)
		}
	}
	for _, usual := range usualColumns() {
		if column := r.likeliest(keys, usual.keys); column >= 0 && (l.stamp < 0 || usual.field.key == "must") {
			guess(usual.field, column, usual.keys[0] == "expected")
		}
	}
	for column := range headings {
		l.keep(column, r.log)
	}
	slices.SortStableFunc(l.bindings, func(a, b binding) int { return cmp.Compare(a.column, b.column) })
	return l
}

func (r *reader) likeliest(keys, usual []string) int {
	for _, key := range usual {
		if column := slices.Index(keys, key); column >= 0 && (!r.log || !isRecordedAnswer(key)) {
			return column
		}
	}
	return -1
}

// settled reports whether a flag says what fills a field.
func (r *reader) settled(f field) bool {
	same := func(other field) bool { return other == f || f.key == "input" && other.key == f.key }
	return slices.ContainsFunc(r.mapped, func(m mappedField) bool { return same(m.field) }) ||
		!f.isCondition() && f.key != "tags" && slices.ContainsFunc(r.fixed, func(v fixedValue) bool { return v.field == f })
}

// free reports whether a field and a column can still be tied. The column that
// gives the capability or the input may give a condition too, as a classifier's labels do.
func (l *layout) free(f field, column int) bool {
	return !slices.ContainsFunc(l.bindings, func(b binding) bool {
		taken := b.column == column && (f.key != "capability" && f.key != "input" || !b.field.isCondition())
		filled := b.field == f && !isList(f.key) || f == field{key: "input"} && b.field.key == "input"
		return taken || filled
	})
}

// keep sends a column that has no field to meta, unless it holds a recorded answer.
func (l *layout) keep(column int, log bool) {
	heading := l.headings[column]
	switch {
	case column == l.stamp || slices.ContainsFunc(l.bindings, func(b binding) bool { return b.column == column }):
	case isRecordedAnswer(sheet.Key(heading)) && (log || withoutForm(sheet.Key(heading)) != "answer"):
		l.leftOut = append(l.leftOut, column)
	default:
		name := heading
		if name == "" || slices.Index(l.headings, heading) < column {
			name = fmt.Sprintf("%s %d", cmp.Or(heading, "column"), column+1)
		}
		l.bindings = append(l.bindings, binding{field: field{"meta", name}, column: column, name: name, guessed: true})
	}
}

func (l *layout) fills(key string) bool {
	return slices.ContainsFunc(l.bindings, func(b binding) bool { return b.field.key == key })
}

// locate finds a column by its name, or by the start of a path such as request.messages[-1].content.
func locate(headings []string, name string) (column int, path []string) {
	if column := find(headings, name); column >= 0 {
		return column, nil
	}
	path = strings.FieldsFunc(strings.TrimPrefix(name, "$"), func(r rune) bool { return strings.ContainsRune(`.[]'"`, r) })
	for n := len(path); n > 0; n-- {
		if column := find(headings, strings.Join(path[:n], ".")); column >= 0 {
			return column, path[n:]
		}
	}
	return -1, nil
}

// cellAt returns the value in a row's column or at a path, or nil.
func cellAt(row *doc.Node, name string) *doc.Node {
	if column, path := locate(headingsOf(row), name); column >= 0 {
		return follow(&row.Items[column], path)
	}
	return nil
}

func find(headings []string, name string) int {
	if i := slices.Index(headings, name); i >= 0 || sheet.Key(name) == "" {
		return i
	}
	return slices.IndexFunc(headings, func(heading string) bool {
		return strings.EqualFold(heading, name) || sheet.Key(heading) == sheet.Key(name)
	})
}

// follow goes down a path, through JSON inside text and keys that hold dots. A
// negative index counts from the end.
func follow(n *doc.Node, path []string) *doc.Node {
	if len(path) == 0 || n == nil {
		return n
	}
	n = n.Unpacked()
	if index, err := strconv.Atoi(path[0]); err == nil && n.Kind == doc.List {
		if index < 0 {
			index += len(n.Items)
		}
		if index < 0 || index >= len(n.Items) {
			return nil
		}
		return follow(&n.Items[index], path[1:])
	}
	for end := 1; end <= len(path); end++ {
		key := strings.Join(path[:end], ".")
		i := slices.IndexFunc(n.Members(), func(member doc.Node) bool { return strings.EqualFold(member.Key, key) })
		if i < 0 {
			continue
		}
		if found := follow(cmp.Or(n.Get(key), &n.Items[i]), path[end:]); found != nil {
			return found
		}
	}
	return nil
}
