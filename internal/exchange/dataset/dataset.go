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
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// Tool describes one tool's rows.
type Tool struct {
	input, reference string            // what it calls them
	scorers          []exchange.Scorer // its own, the default first
	recognise        func(first *doc.Node) bool

	// read fills in the record, and returns the right answers that the scorer is to make a condition of.
	read func(row *doc.Node, r *exchange.Record) (references []string)
}

// Recognise reports whether a source's first row is one of the tool's, and has no conditions of goldset's.
func (t Tool) Recognise(src *exchange.Source) bool {
	first := src.FirstItem(sheet.Among(t.input, t.reference))
	return first.Get("must") == nil && first.Get("never") == nil && t.recognise(first)
}

// Read makes a case of each row.
func (t Tool) Read(src *exchange.Source, out *exchange.Output) error {
	scorer, assumption, err := exchange.ChooseScorer(t.scorers, src.Scorer, t.reference)
	if err != nil {
		return err
	}
	out.Mapping = []exchange.Mapped{{Field: "input", Column: t.input}, {Field: "must, solution", Column: t.reference}}
	return src.EachItem(sheet.Among(t.input, t.reference), func(row *doc.Node) error {
		r := exchange.Record{Node: row}
		r.Row = row.Line
		references := t.read(row, &r)
		if r.Skip == "" && r.Case.Input == "" {
			r.Skip = "it has no " + t.input
		}
		scorer.Apply(&r, references)
		if len(references) > 0 && assumption != "" {
			src.Warn("%s: %s", src.Name, assumption)
			assumption = ""
		}
		return out.Add(r)
	})
}

// setInput takes text and mappings as they are. Of messages, the system's are part of the task and stay.
func setInput(r *exchange.Record, input *doc.Node) {
	messages := chat.Find(input)
	if input.Is(doc.Text) && strings.HasPrefix(input.Text, "[") { // a cell of a CSV
		messages = chat.Find(input.Unpacked())
	}
	switch {
	case messages != nil:
		setMessages(r, chat.Split(messages))
	case input.Is(doc.Mapping):
		r.Case.Input = chat.Read(input).Input
	case strings.TrimSpace(input.AsText()) != "":
		r.Case.Input = doc.Quote(input.AsText())
	}
}

func setMessages(r *exchange.Record, p chat.Prompt) {
	r.Case.Input, r.Case.History = p.Input, p.History
	if last := len(p.History) - 1; p.Input == "" && last >= 0 { // the whole task is in a system message
		r.Case.Input, r.Case.History = doc.Quote(p.History[last].Content), p.History[:last]
	}
	if p.HadMedia {
		r.Omit("the input holds an image, a sound or a file; attach it under files")
	}
	if p.HadTools {
		r.Omit("a message is not the system's, the user's or the assistant's, and is left out")
	}
	if p.HadTrailing {
		r.Omit("messages follow the user's last, and a case ends with the user's")
	}
}

// texts returns a value's items that are not blank.
func texts(n *doc.Node) (texts []string) {
	for _, item := range n.AsList() {
		if text := item.AsText(); strings.TrimSpace(text) != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// setMetadata fills in a case's capability, and its meta from the metadata and the row's fields that were not used.
func setMetadata(c *set.Case, row, metadata *doc.Node, used ...string) {
	metadata = metadata.Unpacked()
	c.Capability = cmp.Or(exchange.Capability(row), exchange.Capability(metadata))
	rest := slices.DeleteFunc(slices.Clone(row.Members()), func(member doc.Node) bool {
		return member.Key == "capability" || slices.Contains(used, sheet.Key(member.Key))
	})
	c.Meta = exchange.Meta(slices.Concat(metadata.Members(), rest))
}

// hasAny reports whether a row has one of the keys, even if its value is null.
func hasAny(row *doc.Node, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return row.Get(key) != nil })
}

func pattern(re string) condition.Condition {
	return condition.Condition{Kind: condition.Regex, Text: re}
}

// OpenAIEvals is the samples of an eval of openai/evals.
var OpenAIEvals = Tool{
	input: "input", reference: "ideal",
	recognise: func(first *doc.Node) bool { return first.Either("input", "messages") != nil && hasAny(first, "ideal") },
	read: func(row *doc.Node, r *exchange.Record) []string {
		setInput(r, row.Either("input", "messages"))
		setMetadata(&r.Case, row, row.At("metadata"), "input", "messages", "ideal", "metadata", "completion")
		return texts(row.At("ideal"))
	},
	scorers: []exchange.Scorer{
		{Name: "match", Meaning: "the output starts with it", Condition: func(ideal string) (condition.Condition, error) {
			return pattern("^" + regexp.QuoteMeta(ideal)), nil
		}},
		{Name: "includes", Meaning: "the output holds it", Condition: func(ideal string) (condition.Condition, error) {
			return condition.Condition{Kind: condition.Contains, Text: ideal, Modifiers: condition.Modifiers{Exact: true}}, nil
		}},
	},
}
