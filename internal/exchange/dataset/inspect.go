package dataset

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// Inspect is a dataset with Inspect's standard fields.
var Inspect = Tool{
	input: "input", reference: "target", read: readSample,
	recognise: func(first *doc.Node) bool { return hasAny(first, "input") && hasAny(first, "target") },
	scorers: []exchange.Scorer{
		{Name: "match", Meaning: "the output ends with it" + asWord, Condition: inspectMatch(false, true)},
		{Name: "match-begin", Meaning: "the output starts with it" + asWord, Condition: inspectMatch(true, false)},
		{Name: "match-exact", Meaning: "the output is it" + anyCase, Condition: inspectMatch(true, true)},
		{Name: "includes", Meaning: "the output holds it" + anyCase, Condition: inspectIncludes},
	},
}

const (
	anyCase = ", in any letter case"
	asWord  = " as a whole word or number" + anyCase
)

func inspectIncludes(target string) (condition.Condition, error) {
	return exchange.Pattern("(?i)" + regexp.QuoteMeta(target)), nil
}

// inspectMatch returns the condition of Inspect's match, which ignores punctuation at the ends of the output and the
// target. Inspect would also take 423 for 23, 7 for -7 and C for C++, which nobody means and which fail here.
func inspectMatch(atStart, atEnd bool) func(string) (condition.Condition, error) {
	const ignored = " \t\n\r\v\f!\"$%&'()*,/:;<=>?@[\\]^_`{|}~"
	return func(target string) (condition.Condition, error) {
		target = strings.TrimRight(strings.TrimLeft(strings.TrimSpace(target), ignored), ignored+".-")
		if target == "" {
			return condition.Condition{}, errors.New("it is only punctuation, so Inspect's match passes every output")
		}
		isNumber := strings.IndexAny(target, "0123456789") == 0 || doc.IsNumber(target)
		var before, after string
		switch {
		case atStart && isNumber:
			before = `^[^\w[:^ascii:].-]*`
		case atStart:
			before = `^[[:punct:]\s]*`
		case isNumber:
			before = `(?:^|[^\w.,−-]|\D[.,])`
		default:
			before = `(?:^|[^[:alnum:]])`
		}
		switch {
		case atEnd:
			after = `[^[:alnum:][:^ascii:]+#]*$`
		case isNumber:
			after = `(?:$|[^\w.,]|[.,](?:$|\D))`
		default:
			after = `(?:$|[^\w+#])`
		}
		return exchange.Pattern("(?i)" + before + regexp.QuoteMeta(target) + after), nil
	}
}

func readSample(row *doc.Node, r *exchange.Record) *doc.Node {
	embedded, err := exchange.EmbeddedIn(row.At("metadata").Unpacked())
	switch {
	case err != nil:
		r.Skip = fmt.Sprintf("metadata.%s: %v", exchange.EmbeddedKey, err)
		return nil
	case embedded != nil:
		r.Case = embedded.Case
		r.Own = true
		if target := row.At("target"); embedded.Edited(row.At("input"), target) {
			setInput(r, row.At("input"))
			r.Omit("the sample was edited after the export; check that the conditions fit its target, %s", target.AsText())
		}
		return nil
	}
	setInput(r, row.At("input"))
	setMetadata(&r.Case, row, row.At("metadata"),
		"id", "input", "target", "choices", "metadata", "setup", "files", "sandbox")
	r.Case.ID = strings.TrimSpace(row.At("id").AsText())
	for _, key := range []string{"setup", "files", "sandbox"} {
		if row.Either(key) != nil {
			r.Omit("%s: a case has no sandbox, and an import runs and copies nothing", key)
		}
	}
	if choices := choicesOf(exchange.Unpack(row.Either("choices"))); len(choices) > 0 && r.Case.Input != "" {
		askToChoose(r, choices, strings.Join(texts(row.At("target")), ","))
		return nil
	}
	if target := row.At("target"); exchange.Unpack(target) != target && exchange.Unpack(target).Is(doc.List) {
		r.Doubt("as in Inspect, a target that only looks like a list is one text; --scorer any takes one of its items")
	}
	return row.At("target")
}

// choicesOf reads a list, or text that is cut at commas or else at spaces, as Inspect does.
func choicesOf(n *doc.Node) []string {
	switch {
	case !n.Is(doc.Text):
		return exchange.Texts(n)
	case strings.Contains(n.Text, ","):
		return lists.Map(strings.Split(n.Text, ","), strings.TrimSpace)
	}
	return strings.Fields(n.Text)
}

// askToChoose puts the choices in the input, as Inspect's multiple_choice solver does.
func askToChoose(r *exchange.Record, choices []string, target string) {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	question := r.Case.Input.Text() + "\n\n"
	for i, choice := range choices[:min(len(choices), len(letters))] {
		question += fmt.Sprintf("%c) %s\n", letters[i], choice)
	}
	r.Case.Input = doc.Quote(question + "\nEnd your reply with the line ANSWER: and the letter of your choice.")
	letter := strings.ToUpper(strings.TrimSpace(target))
	if len(choices) > len(letters) || len(letter) != 1 || !strings.Contains(letters[:len(choices)], letter) {
		r.Omit("the target %.60q is not one letter of up to 26 choices", target)
		return
	}
	r.Case.Solution = set.Answer(doc.Quote("ANSWER: " + letter))
	// "B or C" is taken whole, so that it equals no letter.
	const lastAnswer = `(?i)ANSWER[*\s]*:[*$(\s]*([A-Z](?:[*$)\s]*(?:,|/|\bor\b|\band\b)[*$(\s]*[A-Z])*)\b`
	chosen := condition.Modifiers{Extract: lastAnswer}
	r.Case.Must = []condition.Condition{{Kind: condition.Equals, Text: letter, Modifiers: chosen}}
}

type sample struct {
	ID       string            `json:"id"`
	Input    doc.JSON          `json:"input"`
	Target   doc.JSON          `json:"target"`
	Metadata map[string]string `json:"metadata"`
}

// WriteInspect writes a JSONL dataset for Inspect's json_dataset.
func WriteInspect(w io.Writer, s *set.Set, cases []*set.Case) ([]string, error) {
	var omitted exchange.Omissions
	if len(s.Header.Must)+len(s.Header.Never) > 0 {
		omitted.Add("Inspect cannot check the set-wide conditions", set.HeaderFile)
	}
	for _, c := range cases {
		targets, advice := targetsOf(c)
		omitted.AddUnsent(c, "Inspect")
		omitted.Add(advice, c.ID)
		if err := writeSample(w, c, targets); err != nil {
			return nil, err
		}
	}
	return omitted.Warnings(), nil
}

func writeSample(w io.Writer, c *set.Case, targets []string) error {
	row := sample{ID: c.ID, Input: doc.Quote(c.Input.Text()), Target: doc.Quote(strings.Join(targets, ""))}
	if len(c.History) > 0 {
		row.Input = chat.Write(c)
	}
	if len(targets) > 1 {
		row.Target, _ = doc.Marshal(targets) // text always marshals
	}
	embedded, err := exchange.Embed(c, row.Input, row.Target)
	if err != nil {
		return err
	}
	row.Metadata = map[string]string{"capability": c.Capability, exchange.EmbeddedKey: embedded}
	line, _ := doc.Marshal(row) // it holds only text and JSON
	_, err = fmt.Fprintln(w, line)
	return err
}

// targetsOf returns answers of which any one is right, and what Inspect can do with them.
func targetsOf(c *set.Case) (targets []string, advice string) {
	checksWholeAnswer := func(c condition.Condition) bool { return c.Path+c.Extract == "" && c.Turn == "" }
	if len(c.Must) == 1 && len(c.Never) == 0 && checksWholeAnswer(c.Must[0]) {
		alternatives := c.Must
		if c.Must[0].Kind == condition.Any {
			alternatives = c.Must[0].Any
		}
		scorer := map[condition.Kind]string{
			condition.Contains: "includes()", condition.Equals: `match("exact")`,
			condition.WholeWords: "includes()",
			condition.Number:     "match(numeric=True)", condition.Judge: "model_graded_qa()",
		}[alternatives[0].Kind]
		for _, alternative := range alternatives {
			if alternative.Kind == alternatives[0].Kind && checksWholeAnswer(alternative) {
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
	return []string{strings.Join(demands, "\n")},
		"no scorer of Inspect checks these conditions; the target words them for model_graded_qa()"
}
