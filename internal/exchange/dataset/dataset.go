// Package dataset reads the datasets of other evaluation tools: rows with an input
// and a right answer.
package dataset

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// Tool describes one tool's rows.
type Tool struct {
	input, reference string            // what it calls them
	scorers          []exchange.Scorer // its own, the default first
	recognise        func(first *doc.Node) bool

	// read fills in the record, and returns the right answer that the scorer is to make a condition of, or nil.
	read func(row *doc.Node, r *exchange.Record) (reference *doc.Node)

	calls    []string // the keys of a row's list of expected tool calls
	inOrder  bool     // the tool wants just those calls, in that order
	passages []string // the keys of the passages that should be retrieved
}

// Recognise reports whether a source's first row is one of the tool's, and has no conditions of goldset's.
func (t Tool) Recognise(src *exchange.Source) bool {
	first := src.FirstItem(sheet.Among(t.input, t.reference))
	return first.Get("must") == nil && first.Get("never") == nil && t.recognise(first)
}

// Read makes a case of each row.
func (t Tool) Read(src *exchange.Source, out *exchange.Output) error {
	usual := exchange.Judge
	if len(t.scorers) > 0 {
		usual = t.scorers[0].Name
	}
	references, err := src.References(t.scorers, usual)
	if err != nil {
		return err
	}
	references.Solves = true
	column := src.ColumnOf(t.reference, func(row *doc.Node) *doc.Node { return t.read(row, new(exchange.Record)) })
	out.Mapping = []exchange.Mapped{{Field: "input", Column: t.input}, {Field: "must, solution", Column: t.reference}}
	err = src.EachItem(sheet.Among(t.input, t.reference), func(row *doc.Node) error {
		r := exchange.Record{Node: row}
		r.Row = row.Line
		reference := t.read(row, &r)
		if r.Skip == "" && r.Case.Input == "" {
			r.Skip = "it has no " + t.input
		}
		references.Apply(&r, reference, column)
		t.addCalls(&r, row.Either(t.calls...), src.AnyArgs)
		t.notePassages(&r, row, src.Map)
		return out.Add(r)
	})
	out.Choices = references.Choices
	if len(out.Choices) > 0 && src.Scorer == "" {
		src.Warn("%s: the file does not say how its %s is scored; taken as %s (%s). --scorer takes %s",
			src.Name, t.reference, usual, references.Scorer().Meaning, references.Names())
	}
	return err
}

// setInput takes text and mappings as they are. Of messages, the system's are part of the task and stay.
func setInput(r *exchange.Record, input *doc.Node) {
	messages := chat.Find(input)
	if input.Is(doc.Text) && strings.HasPrefix(input.Text, "[") { // a cell of a CSV
		messages = chat.Find(exchange.Unpack(input))
	}
	switch {
	case messages != nil:
		setMessages(r, chat.Split(messages))
		if others := besideMessages(input); len(others) > 0 {
			r.Doubt("the input's %s, beside its messages, is left out", phrase.List(others, 5))
		}
	case input.Is(doc.Mapping):
		r.Case.Input = chat.Read(input).Input
	case strings.TrimSpace(input.AsText()) != "":
		r.Case.Input = doc.Quote(input.AsText())
	}
	// These stand in the text for what the tool stores elsewhere.
	for _, mark := range []string{"[DEEPEVAL:IMAGE:", "[DEEPEVAL:PDF:", "@@@langfuseMedia:"} {
		if strings.Contains(string(r.Case.Input), mark) {
			r.OmitMedia()
		}
	}
}

// besideMessages names the values of an input that are not its conversation.
func besideMessages(input *doc.Node) (keys []string) {
	if role, _ := chat.Message(input); role != "" {
		return nil
	}
	for _, member := range input.Members() {
		if member.Kind != doc.Null && member.Key != "input" && chat.Find(&member) == nil {
			keys = append(keys, member.Key)
		}
	}
	return keys
}

func setMessages(r *exchange.Record, p chat.Prompt) {
	r.Case.Input, r.Case.History = p.Input, p.History
	if last := len(p.History) - 1; p.Input == "" && last >= 0 { // the whole task is in a system message
		r.Case.Input, r.Case.History = doc.Quote(p.History[last].Content), p.History[:last]
	}
	if p.HadMedia {
		r.OmitMedia()
	}
	if p.HadTools {
		r.Omit("a message is not the system's, the user's or the assistant's, and is left out")
	}
	if p.HadTrailing {
		r.Omit("messages follow the user's last, and a case ends with the user's")
	}
}

// texts returns a value's items that are not blank.
func texts(n *doc.Node) []string {
	return lists.Keep(exchange.Texts(n), func(text string) bool { return strings.TrimSpace(text) != "" })
}

// setMetadata fills in a case's capability, and its meta from the metadata and the row's fields that were not used.
func setMetadata(c *set.Case, row, metadata *doc.Node, used ...string) {
	metadata = exchange.Unpack(metadata.Unpacked())
	c.Capability = cmp.Or(exchange.Capability(row), exchange.Capability(metadata))
	rest := lists.Keep(row.Members(), func(member doc.Node) bool {
		return member.Key != "capability" && !slices.Contains(used, sheet.Key(member.Key))
	})
	c.Meta = exchange.Meta(slices.Concat(metadata.Members(), rest))
}

// hasAny reports whether a row has one of the keys, even if its value is null.
func hasAny(row *doc.Node, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return row.Get(key) != nil })
}

// judged returns a condition for each sentence.
func judged(sentences *doc.Node) (conditions []condition.Condition) {
	for _, sentence := range texts(sentences) {
		conditions = append(conditions, condition.Condition{Kind: condition.Judge, Text: strings.TrimSpace(sentence)})
	}
	return conditions
}

// filled returns the first of a row's members that holds anything, unpacked if a cell holds it as text, or nil.
func filled(row *doc.Node, keys ...string) *doc.Node {
	if n := exchange.Unpack(row.Either(keys...)); n != nil && (n.Scalar() || len(n.Items) > 0) {
		return n
	}
	return nil
}

// addCalls puts the conditions for a list of expected tool calls before a case's others.
func (t Tool) addCalls(r *exchange.Record, list *doc.Node, anyArgs bool) {
	calls, ok := chat.ReadCalls(exchange.Unpack(list).AsList())
	if !ok {
		r.Omit("%s is not a list of tools, each with a name and a mapping of arguments", list.Key)
	} else if list != nil && len(calls) == 0 {
		r.Doubt("an empty list of %s is not checked; to forbid every call, add {sequence: [], exact: true}", list.Key)
	}
	must := t.callConditions(calls)
	if anyArgs {
		withArgs := must
		for i := range calls {
			calls[i].Args = ""
		}
		must = t.callConditions(calls)
		either := slices.Concat(withArgs, must)
		letFlagReplace(r, func(c condition.Condition) bool {
			return slices.ContainsFunc(either, func(other condition.Condition) bool {
				return other.Canonical() == c.Canonical()
			})
		})
	}
	if slices.ContainsFunc(calls, func(call chat.Call) bool { return call.Args != "" }) {
		r.Doubt("a call must have the arguments in %s, letter for letter; --any-args checks its name alone", list.Key)
	}
	r.Case.Must = append(slices.Clip(must), r.Case.Must...)
}

// notePassages says how to check retrieval, unless a flag does that.
func (t Tool) notePassages(r *exchange.Record, row *doc.Node, mapped []exchange.Assignment) {
	if slices.ContainsFunc(mapped, func(a exchange.Assignment) bool { return sheet.Key(a.Field) == "must_retrieved" }) {
		letFlagReplace(r, func(c condition.Condition) bool { return c.Kind == condition.Retrieved })
	} else if i := slices.IndexFunc(t.passages, func(key string) bool { return filled(row, key) != nil }); i >= 0 {
		r.Doubt("the reference contexts are kept in meta, and retrieval is not checked; "+
			"--map must.retrieved=%s demands each of them", t.passages[i])
	}
}

// letFlagReplace lets a second import, with a flag, replace these conditions of the first.
func letFlagReplace(r *exchange.Record, replaceable func(condition.Condition) bool) {
	others := r.ComesOfReference
	r.ComesOfReference = func(c condition.Condition) bool { return replaceable(c) || others != nil && others(c) }
}

func (t Tool) callConditions(calls []chat.Call) []condition.Condition {
	if !t.inOrder || len(calls) == 0 {
		return exchange.ToolConditions(calls)
	}
	steps := lists.Map(calls, func(call chat.Call) condition.Step { return condition.Step(call) })
	sequence := condition.NewSequence(steps...)
	sequence.Exact = true
	return []condition.Condition{sequence}
}

// OpenAIEvals is the samples of an eval of openai/evals.
var OpenAIEvals = Tool{
	input: "input", reference: "ideal",
	recognise: func(first *doc.Node) bool { return first.Either("input", "messages") != nil && hasAny(first, "ideal") },
	read: func(row *doc.Node, r *exchange.Record) *doc.Node {
		setInput(r, row.Either("input", "messages"))
		setMetadata(&r.Case, row, row.At("metadata"), "input", "messages", "ideal", "metadata", "completion")
		return row.At("ideal")
	},
	scorers: []exchange.Scorer{
		{Name: "match", Meaning: "the output starts with it", Condition: func(ideal string) (condition.Condition, error) {
			return exchange.Pattern("^" + regexp.QuoteMeta(ideal)), nil
		}},
		{Name: "includes", Meaning: "the output holds it", Condition: func(ideal string) (condition.Condition, error) {
			return condition.Condition{Kind: condition.Contains, Text: ideal, Modifiers: condition.Modifiers{Exact: true}}, nil
		}},
	},
}
