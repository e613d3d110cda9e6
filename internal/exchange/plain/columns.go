package plain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/sheet"
)

// stampColumn marks an exported sheet, and holds each row's curate.Stamp.
const stampColumn = "goldset_stamp"

// usualColumn lists the headings that people use for a field.
type usualColumn struct {
	field       field
	isReference bool
	keys        []string // the likeliest first
}

var usualColumns = sync.OnceValue(func() []usualColumn {
	return []usualColumn{
		{field{"input", ""}, false, strings.Fields(`input question prompt query user_input user_query user_question
			user_message customer_message input_text text message utterance instruction q
			inputs questions prompts queries messages`)},
		{field{"must", "contains"}, true, strings.Fields(`expected expected_output expected_answer expected_response
			expected_result target ideal ideal_answer ground_truth correct_answer reference_answer golden_answer
			gold_answer expected_answers accepted_answers correct_answers ground_truths expected_label gold_label
			answer answers reference references`)},
		{field{"capability", ""}, false, []string{"capability", "category", "intent", "topic"}},
		{field{"id", ""}, false, []string{"id", "case_id", "test_id"}},
		{field{"origin", "date"}, false, []string{"origin_date", "date", "timestamp", "created_at", "created"}},
		{field{"origin", "ref"}, false, []string{"origin_ref", "ref", "trace_id"}},
		{field{"never", ""}, false, []string{"never", "must_not"}},
		{field{"never", "contains"}, false, []string{"must_not_contain", "never_contain"}},
		{field{"must", "contains"}, false, []string{"must_contain", "must_include"}},
	}
})

// usualColumnOf returns the zero column for a heading's sheet.Key that is not a usual one.
func usualColumnOf(key string) usualColumn {
	for _, usual := range usualColumns() {
		if slices.Contains(usual.keys, key) {
			return usual
		}
	}
	return usualColumn{}
}

// IsReference reports whether a heading's sheet.Key is a usual one for a right answer.
func IsReference(key string) bool { return usualColumnOf(key).isReference }

// isLabel reports whether a heading is one that a classifier's right answers have. In other files the same
// headings hold a rating or a tag, so they are suggested and never guessed.
func isLabel(key string) bool {
	return slices.ContainsFunc(strings.Split(key, "_"), func(word string) bool {
		return slices.Contains([]string{"label", "labels", "class", "sentiment", "gold", "truth"}, word)
	})
}

// IsInput reports whether a heading's sheet.Key is a usual one for a case's input.
func IsInput(key string) bool { return usualColumnOf(key).field.key == "input" }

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

// isRecordedAnswer reports whether a column holds what a system said. Conditions are written before anyone sees that.
func isRecordedAnswer(key string) bool {
	return recordedAnswer().MatchString(withoutForm(key))
}

const (
	answerWords  = "outputs?|response|completion|reply|answer|prediction|generation|choices"
	speakerWords = "actual|model|llm|bot|chatbot|gpt|system|assistant|ai|generated|agent|recorded"
)

var recordedAnswer = lazy.Regexp(
	"^(" + answerWords + "|actual|assistant|resp|(" + speakerWords + ")_(" + answerWords + "|message))$")

// withoutForm returns response for response_text.
func withoutForm(key string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(key, "_text"), "_content"), "_body")
}

// binding ties a field to a column.
type binding struct {
	field  field
	column int      // among the row's members, or -1
	path   []string // further down in it
	name   string   // of the column or path

	guessed     bool // by the column's name, so a value that does not fit goes to meta
	isReference bool // the column holds a right answer, of which a scorer makes the condition
}

// layout says where the columns of a row go.
type layout struct {
	headings []string
	bindings []binding
	leftOut  []string // headings
	stamp    int      // the column, or -1
}

// layOut gives columns their fields: by --map, then by a field's own name, then by a usual heading.
func (r *reader) layOut(headings []string) *layout {
	headings = headings[:min(len(headings), sheet.MaxColumns)]
	keys := lists.Map(headings, sheet.Key)
	l := &layout{headings: headings, stamp: slices.Index(keys, stampColumn)}
	for _, b := range r.mapped {
		b.column, b.path = locate(headings, b.name)
		if b.column >= 0 {
			l.bindings = append(l.bindings, b)
		}
	}
	guess := func(b binding) {
		b.name = headings[b.column]
		b.guessed = l.stamp < 0
		if !r.setByFlag(b.field) && l.canBind(b.field, b.column) {
			l.bindings = append(l.bindings, b)
		}
	}
	for column, heading := range headings {
		if f, ok := namedField(heading); ok {
			guess(binding{field: f, column: column})
		}
	}
	present := func(key string) bool { return slices.Contains(keys, key) && (!r.isLog || !isRecordedAnswer(key)) }
	for _, usual := range usualColumns() {
		if i := slices.IndexFunc(usual.keys, present); i >= 0 && (l.stamp < 0 || usual.field.key == "must") {
			guess(binding{field: usual.field, column: slices.Index(keys, usual.keys[i]), isReference: usual.isReference})
		}
	}
	for column, key := range keys {
		l.keepInMeta(column, isRecordedAnswer(key) && (r.isLog || withoutForm(key) != "answer"))
	}
	slices.SortStableFunc(l.bindings, func(a, b binding) int { return cmp.Compare(a.column, b.column) })
	return l
}

// canBind reports whether a field and a column are both still free. The column that gives the capability or the
// input may give a condition too, as a classifier's labels do.
func (l *layout) canBind(f field, column int) bool {
	return !slices.ContainsFunc(l.bindings, func(b binding) bool {
		taken := b.column == column && (f.key != "capability" && f.key != "input" || !b.field.isCondition())
		filled := b.field == f && !isList(f.key) || f == field{key: "input"} && b.field.key == "input"
		return taken || filled
	})
}

// keepInMeta sends a column that has no field to meta, unless it holds a recorded answer.
func (l *layout) keepInMeta(column int, recorded bool) {
	name := l.headings[column]
	switch {
	case column == l.stamp || slices.ContainsFunc(l.bindings, func(b binding) bool { return b.column == column }):
	case recorded:
		l.leftOut = append(l.leftOut, name)
	default:
		if name == "" || slices.Index(l.headings, name) < column {
			name = fmt.Sprintf("%s %d", cmp.Or(name, "column"), column+1)
		}
		l.bindings = append(l.bindings, binding{field: field{"meta", name}, column: column, name: name, guessed: true})
	}
}

func headingsOf(row *doc.Node) []string {
	return lists.Map(row.Members(), func(member doc.Node) string { return member.Key })
}

func (l *layout) fills(key string) bool {
	return slices.ContainsFunc(l.bindings, func(b binding) bool { return b.field.key == key })
}

// locate finds a column by its name, or by the start of a path such as request.messages[-1].content.
func locate(headings []string, name string) (column int, path []string) {
	if column := findHeading(headings, name); column >= 0 {
		return column, nil
	}
	path = strings.FieldsFunc(strings.TrimPrefix(name, "$"), func(r rune) bool { return strings.ContainsRune(`.[]'"`, r) })
	for n := len(path); n > 0; n-- {
		if column := findHeading(headings, strings.Join(path[:n], ".")); column >= 0 {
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

func findHeading(headings []string, name string) int {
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
