package dataset

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/carry"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Inspect is a dataset with Inspect's standard fields.
func Inspect() exchange.Format {
	return tool{
		name: "inspect", input: "input", answer: "target", scorers: inspectScorers, read: readSample,
		recognise: func(first *doc.Node) bool { return first.Get("input") != nil && first.Get("target") != nil },
	}.format()
}

func readSample(row *doc.Node, r *exchange.Record) []string {
	parcel, err := carry.Unpack(row.At("metadata").Unpacked())
	switch {
	case err != nil:
		r.Skip = fmt.Sprintf("metadata.%s: %v", carry.Key, err)
		return nil
	case parcel != nil:
		if r.Case, r.Own = parcel.Case, true; parcel.Edited(row.At("input"), row.At("target")) {
			setInput(r, row.At("input"))
			r.Lost = append(r.Lost, "the sample was edited after the export; check that the conditions fit its target, "+row.At("target").AsText())
		}
		return nil
	}
	setInput(r, row.At("input"))
	describe(&r.Case, row, row.At("metadata"), "id", "input", "target", "choices", "metadata", "setup", "files", "sandbox")
	r.Case.ID = strings.TrimSpace(row.At("id").AsText())
	for _, key := range []string{"setup", "files", "sandbox"} {
		if row.Either(key) != nil {
			r.Lost = append(r.Lost, key+": a case has no sandbox, and an import runs and copies nothing")
		}
	}
	if choices := choicesOf(row.Either("choices")); len(choices) > 0 && r.Case.Input != "" {
		askToChoose(r, choices, texts(row.At("target")))
		return nil
	}
	return texts(row.At("target"))
}

func choicesOf(n *doc.Node) (choices []string) {
	if n = n.Unpacked(); !n.Is(doc.Text) {
		for _, item := range n.AsList() {
			choices = append(choices, item.AsText())
		}
		return choices
	}
	if !strings.Contains(n.Text, ",") {
		return strings.Fields(n.Text)
	}
	for choice := range strings.SplitSeq(n.Text, ",") {
		choices = append(choices, strings.TrimSpace(choice))
	}
	return choices
}

// askToChoose puts the choices in the input, as Inspect's multiple_choice solver does.
func askToChoose(r *exchange.Record, choices, targets []string) {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	var question strings.Builder
	question.WriteString(r.Case.Input.Text() + "\n\n")
	for i, choice := range choices[:min(len(choices), len(letters))] {
		fmt.Fprintf(&question, "%c) %s\n", letters[i], choice)
	}
	question.WriteString("\nEnd your reply with the line ANSWER: and the letter of your choice.")
	r.Case.Input = doc.Quote(question.String())
	letter := strings.ToUpper(strings.TrimSpace(strings.Join(targets, ",")))
	if len(choices) > len(letters) || len(letter) != 1 || !strings.Contains(letters[:len(choices)], letter) {
		r.Lost = append(r.Lost, fmt.Sprintf("the target %.60q is not one letter of up to 26 choices", strings.Join(targets, ",")))
		return
	}
	r.Case.Solution = set.Answer(doc.Quote("ANSWER: " + letter))
	r.Case.Must = []set.Condition{{Kind: set.Equals, Text: letter, Modifiers: set.Modifiers{Extract: `(?i)ANSWER\s*:\s*([A-Z](?:\s*,\s*[A-Z])*)\b`}}}
}

// InspectExporter writes a JSONL dataset for Inspect's json_dataset.
func InspectExporter() exchange.Exporter {
	return exchange.Exporter{Name: "inspect", Write: writeSamples}
}

type sample struct {
	ID       string          `json:"id"`
	Input    doc.JSON        `json:"input"`
	Target   doc.JSON        `json:"target"`
	Metadata doc.Map[string] `json:"metadata"`
}

func writeSamples(w io.Writer, s *set.Set, cases []*set.Case) ([]string, error) {
	var gaps carry.Gaps
	if len(s.Header.Must)+len(s.Header.Never) > 0 {
		gaps.Add("Inspect cannot check the set-wide conditions", set.HeaderFile)
	}
	out := bufio.NewWriter(w)
	for _, c := range cases {
		gaps.AddUnseen(c, "Inspect")
		line, err := sampleLine(c, &gaps)
		if err != nil {
			return nil, err
		}
		_, _ = out.WriteString(string(line) + "\n") // Flush reports any error
	}
	return gaps.Notes(), out.Flush()
}

func sampleLine(c *set.Case, gaps *carry.Gaps) (line doc.JSON, err error) {
	row := sample{ID: c.ID, Input: doc.Quote(c.Input.Text())}
	if len(c.History) > 0 {
		if row.Input, err = doc.Marshal(slices.Concat(c.History, system.InputRequest(c.Input).Messages)); err != nil {
			return "", err
		}
	}
	targets, advice := targetsOf(c)
	gaps.Add(advice, c.ID)
	if row.Target, err = doc.Marshal(targets); len(targets) <= 1 {
		row.Target = doc.Quote(strings.Join(targets, ""))
	} else if err != nil {
		return "", err
	}
	packed, err := carry.Pack(c, row.Input, row.Target)
	if err != nil {
		return "", err
	}
	row.Metadata = doc.Map[string]{{Name: "capability", Value: c.Capability}, {Name: carry.Key, Value: packed}}
	return doc.Marshal(row)
}

// targetsOf returns answers of which any one is right, and what Inspect can do with them.
func targetsOf(c *set.Case) (targets []string, advice string) {
	if len(c.Must) == 1 && len(c.Never) == 0 && c.Must[0].Path+c.Must[0].Extract == "" && c.Must[0].Turn == "" {
		alternatives := c.Must
		if c.Must[0].Kind == set.Any {
			alternatives = c.Must[0].Any
		}
		scorer := map[set.ConditionKind]string{
			set.Contains: "includes()", set.Equals: `match("exact")`, set.Number: "match(numeric=True)", set.Judge: "model_graded_qa()",
		}[alternatives[0].Kind]
		for _, alternative := range alternatives {
			whole := alternative.Path+alternative.Extract == "" && alternative.Turn == ""
			if alternative.Kind == alternatives[0].Kind && whole {
				targets = append(targets, alternative.Text)
			}
		}
		if scorer != "" && len(targets) == len(alternatives) {
			return targets, "a dataset names no scorer; the nearest to the condition is " + scorer
		}
	}
	var demands []string
	for _, condition := range c.Must {
		demands = append(demands, "Must: "+condition.String())
	}
	for _, condition := range c.Never {
		demands = append(demands, "Never: "+condition.String())
	}
	return []string{strings.Join(demands, "\n")}, "no scorer of Inspect checks these conditions; the target words them for model_graded_qa()"
}
