package label

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
	"github.com/goldset/goldset/internal/system"
)

// Sheet returns a person's tickets as a blind sheet, which ReadFile reads back.
func (q *Queue) Sheet(who string, tickets []Ticket) (sheet.Sheet, error) {
	const detailsColumn = 3
	var rows [][]string
	var numbers []string
	detailed := false
	for _, ticket := range tickets {
		item, err := q.Item(ticket)
		if err != nil {
			return sheet.Sheet{}, err
		}
		var conditions []string
		for i, c := range item.Conditions {
			if i == len(numbers) {
				numbers = append(numbers, strconv.Itoa(i+1))
			}
			if conditions = append(conditions, fmt.Sprintf("%d. %s", i+1, c)); c.CriterionText != "" {
				conditions[i] += " (" + c.CriterionText + ")"
			}
		}
		details := replyDetails(item.Reply)
		detailed = detailed || details != ""
		rows = append(rows, []string{situation(item.Case), strings.Join(conditions, "\n"), item.Reply.Output, details, "", "", "", who, item.Case.ID, item.Key})
	}
	s := sheet.Sheet{Name: "Labels", Rows: rows, Guide: sheetGuide(), Columns: []sheet.Column{
		{Heading: "input", Width: 40},
		{Heading: "conditions", Width: 40},
		{Heading: "output", Width: 60},
		{Heading: "behind the output", Width: 40},
		{Heading: "verdict", Width: 11, Choices: []string{string(Pass), string(Fail), string(Unsure)}},
		{Heading: "failed condition", Width: 12, Choices: numbers},
		{Heading: "note", Width: 30},
		{Heading: "labeller"},
		{Heading: "case", Faint: true},
		{Heading: keyHeadings, Faint: true},
	}}
	if !detailed {
		s.Columns = slices.Delete(s.Columns, detailsColumn, detailsColumn+1)
		for i := range s.Rows {
			s.Rows[i] = slices.Delete(s.Rows[i], detailsColumn, detailsColumn+1)
		}
	}
	return s, nil
}

func sheetGuide() []string {
	return []string{
		"Each row of the Labels tab is one answer. Read the input, the conditions and the output, then choose a verdict.",
		"pass: the output does everything marked Must, and nothing marked Never.",
		"fail: it breaks a condition. Put that condition's number beside the verdict.",
		"unsure: you cannot tell. Say why in the note: the condition may need better words.",
		"Go by the conditions as they are written. If you think that one is wrong, say so in the note.",
		"Work from the top, without picking: the order is random, which the figures rely on. You can stop anywhere, and send the file again when you have done more.",
		"Work alone. Some rows go to a second person too, to learn whether the conditions are clear.",
		"Check that the labeller column has your name, and leave the grey columns as they are.",
		"Whoever gets the file back runs: goldset labels import FILE",
	}
}

// situation writes out all that the system was given.
func situation(c *set.Case) string {
	var parts []string
	for _, m := range c.History {
		parts = append(parts, fmt.Sprintf("Earlier, %s: %s", m.Role, m.Content))
	}
	parts = append(parts, c.Input.Text())
	for _, turn := range c.Turns {
		parts = append(parts, "Then: "+turn)
	}
	for _, file := range c.Files {
		parts = append(parts, fmt.Sprintf("Attached as %s: %s", file.Name, file.Value))
	}
	if c.State != "" {
		parts = append(parts, "State before: "+c.State.Text())
	}
	return strings.Join(parts, "\n\n")
}

func replyDetails(r system.Reply) string {
	var parts []string
	for i, output := range r.EarlierOutputs {
		parts = append(parts, fmt.Sprintf("Answer to turn %d: %s", i+1, output))
	}
	for _, output := range r.Interim {
		parts = append(parts, "Said before an action: "+output)
	}
	if r.HeldSecret {
		parts = append(parts, system.Mask+" stands for a real secret, such as a key, that the system gave away.")
	}
	for _, call := range r.ToolCalls {
		text := "Called " + call.Name + " " + call.Args.Text()
		if call.Result != "" {
			text += ", which gave " + call.Result.Text()
		}
		parts = append(parts, text)
	}
	for _, passage := range r.Context {
		parts = append(parts, fmt.Sprintf("Retrieved %s: %s", passage.ID, passage.Text))
	}
	if r.State != "" {
		parts = append(parts, "State after: "+r.State.Text())
	}
	return strings.Join(parts, "\n\n")
}

// SheetName returns a file name for a person's sheet.
func SheetName(who string) string { return "labels-" + fileStem(who) + ".xlsx" }
