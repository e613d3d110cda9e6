// Package dataset reads the datasets of other evaluation tools: rows with an input
// and a right answer.
package dataset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/carry"
	"github.com/goldset/goldset/internal/exchange/foreign/chat"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// tool describes one tool's rows.
type tool struct {
	name          string
	input, answer string // the fields, for messages
	scorers       func() scorers
	recognise     func(first *doc.Node) bool

	// read fills in the record, and returns the right answers that the scorer is to make a condition of.
	read func(row *doc.Node, r *exchange.Record) (answers []string)
}

func (t tool) format() exchange.Format {
	return exchange.Format{Name: t.name, Read: t.readAll, Recognise: func(src *exchange.Source) bool {
		rows := rowsOf(src.FirstNode(t.headings()))
		return len(rows) > 0 && rows[0].Get("must") == nil && rows[0].Get("never") == nil && t.recognise(&rows[0])
	}}
}

func (t tool) headings() func(string) bool { return sheet.Among(t.input, t.answer) }

// rowsOf returns the rows in a page of an API, or else the row itself.
func rowsOf(n *doc.Node) []doc.Node {
	if rows := n.Either("data", "goldens", "examples"); rows.Is(doc.List) && n.Either("input", "inputs") == nil {
		return rows.Items
	}
	return n.AsList()
}

func (t tool) readAll(src *exchange.Source, emit func(exchange.Record) error) (extras exchange.Extras, err error) {
	scorer, assumed, err := choose(t.scorers(), src.Scorer, t.answer)
	if err != nil {
		return extras, err
	}
	for n, err := range src.Nodes(t.headings(), &extras.Notes) {
		if err != nil {
			return extras, err
		}
		for _, row := range rowsOf(n) {
			r := exchange.Record{Row: row.Line, Node: &row}
			answers := t.read(&row, &r)
			if r.Skip == "" && r.Case.Input == "" {
				r.Skip = "it has no " + t.input
			}
			r.Lost = append(r.Lost, scorer.apply(&r.Case, answers)...)
			if len(answers) > 0 && assumed != "" {
				extras.Notes, assumed = append(extras.Notes, src.Name+": "+assumed), ""
			}
			if err := emit(r); err != nil {
				return extras, err
			}
		}
	}
	extras.Mapping = []exchange.Mapped{{Field: "input", Column: t.input}, {Field: "must, solution", Column: t.answer}}
	return extras, nil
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
	if last := len(p.History) - 1; p.Input == "" && last >= 0 { // the whole task is in a system message
		p.Input, p.History = doc.Quote(p.History[last].Content), p.History[:last]
	}
	r.Case.Input, r.Case.History = p.Input, p.History
	if p.Media {
		r.Lost = append(r.Lost, "the input holds an image, a sound or a file; attach it under files")
	}
	if p.Steps {
		r.Lost = append(r.Lost, "a message is not the system's, the user's or the assistant's, and is left out")
	}
	if p.Trailer {
		r.Lost = append(r.Lost, "messages follow the user's last, and a case ends with the user's")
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

// describe fills in a case's capability, and its meta from the metadata and the row's fields that were not used.
func describe(c *set.Case, row, metadata *doc.Node, used ...string) {
	metadata = metadata.Unpacked()
	c.Capability = cmp.Or(carry.Capability(row), carry.Capability(metadata))
	rest := slices.DeleteFunc(slices.Clone(row.Members()), func(member doc.Node) bool {
		return member.Key == "capability" || slices.Contains(used, sheet.Key(member.Key))
	})
	c.Meta = carry.Meta(slices.Concat(metadata.Members(), rest))
}

// OpenAIEvals is the samples of an eval of openai/evals.
func OpenAIEvals() exchange.Format {
	return tool{
		name: "openai-evals", input: "input", answer: "ideal", scorers: openAIScorers,
		recognise: func(first *doc.Node) bool {
			return first.Either("input", "messages") != nil && first.Get("ideal") != nil
		},
		read: func(row *doc.Node, r *exchange.Record) []string {
			setInput(r, row.Either("input", "messages"))
			describe(&r.Case, row, row.At("metadata"), "input", "messages", "ideal", "metadata", "completion")
			return texts(row.At("ideal"))
		},
	}.format()
}
