package label

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
	"github.com/goldset/goldset/internal/system"
)

// workbook returns a person's tasks as a sheet that names no system and no verdict. ReadFile reads it back.
func (q *Queue) workbook(who string, tasks []Task) ([]byte, error) {
	const detailsColumn = 3 // left out if no reply has details
	var rows [][]string
	var numbers []string
	for _, task := range tasks {
		item, err := q.Item(task)
		if err != nil {
			return nil, err
		}
		c := q.labels.set.Case(task.Case)
		var conditions []string
		for i, cond := range Conditions(&q.labels.set.Header, c) {
			if i == len(numbers) {
				numbers = append(numbers, strconv.Itoa(i+1))
			}
			criterion := phrase.If(cond.CriterionText != "", " ("+cond.CriterionText+")")
			conditions = append(conditions, fmt.Sprintf("%d. %s%s", cond.Number, cond, criterion))
		}
		rows = append(rows, []string{
			requestText(c), strings.Join(conditions, "\n"), item.Reply.Output,
			replyDetails(item.Reply, c), "", "", "", who, c.ID, item.Key,
		})
	}
	s := sheet.Sheet{Name: "Labels", Rows: rows, Guide: strings.Split(sheetGuide, "\n"), Columns: []sheet.Column{
		{Heading: "input", Width: 40},
		{Heading: "conditions", Width: 40},
		{Heading: "output", Width: 60},
		{Heading: "behind the output", Width: 40},
		{Heading: "verdict", Width: 11, Choices: []string{string(Pass), string(Fail), string(Unsure)}},
		{Heading: "failed condition", Width: 12, Choices: numbers},
		{Heading: "note", Width: 30},
		{Heading: "labeller"},
		{Heading: "case", Faint: true},
		{Heading: keyHeading, Faint: true},
	}}
	if !slices.ContainsFunc(rows, func(row []string) bool { return row[detailsColumn] != "" }) {
		s.Columns = slices.Delete(s.Columns, detailsColumn, detailsColumn+1)
		for i := range s.Rows {
			s.Rows[i] = slices.Delete(s.Rows[i], detailsColumn, detailsColumn+1)
		}
	}
	var content bytes.Buffer
	err := s.WriteXLSX(&content)
	return content.Bytes(), err
}

const sheetGuide = "" +
	`Each row of the Labels tab is one answer. Read the input, the conditions and the output, then choose a verdict.
pass: the output does everything marked Must, and nothing marked Never.
fail: it breaks a condition. Put that condition's number beside the verdict.
unsure: you cannot tell. Say why in the note: the condition may need better words.
Go by the conditions as they are written. If you think that one is wrong, say so in the note.
Work from the top, without picking: the order is random, which the figures rely on. ` +
	`You can stop anywhere, and send the file again when you have done more.
Work alone. Some rows go to a second person too, to learn whether the conditions are clear.
Check that the labeller column has your name, and leave the grey columns as they are.
Whoever gets the file back runs: goldset labels import FILE`

// RequestLines words what the user of a case has said, will say and wants.
func RequestLines(c *set.Case) (parts []string) {
	for _, m := range c.History {
		parts = append(parts, fmt.Sprintf("Earlier, %s: %s", m.Role, m.Content))
	}
	parts = append(parts, c.Input.Text())
	for _, turn := range c.Turns {
		parts = append(parts, "Then: "+turn)
	}
	if c.User != nil {
		parts = append(parts, "The user's goal: "+c.User.Goal)
	}
	return parts
}

// requestText writes out all that the system was given.
func requestText(c *set.Case) string {
	parts := RequestLines(c)
	for _, file := range c.Files {
		parts = append(parts, fmt.Sprintf("Attached as %s: %s", file.Name, file.Value))
	}
	if c.State != "" {
		parts = append(parts, "State before: "+c.State.Text())
	}
	return strings.Join(parts, "\n\n")
}

func replyDetails(r system.Reply, c *set.Case) string {
	parts := lists.Map(r.Dialogue(c), system.Line.String)
	if r.HeldSecret {
		parts = append(parts, system.Mask+" stands for a real secret, such as a key, that the system gave away.")
	}
	for _, passage := range r.Context {
		parts = append(parts, fmt.Sprintf("Retrieved %s: %s", passage.ID, passage.Text))
	}
	if r.State != "" {
		parts = append(parts, "State after: "+r.State.Text())
	}
	return strings.Join(parts, "\n\n")
}

// SheetOptions say whose sheet to write, and where.
type SheetOptions struct {
	QueueOptions
	Labeller string
	File     string
	Limit    int  // 0 is no limit
	Force    bool // replace the file
}

// WrittenSheet is what WriteSheet did. With no rows it wrote no file.
type WrittenSheet struct {
	File     string   `json:"file"`
	Labeller string   `json:"labeller"`
	Rows     int      `json:"rows"`
	Pending  int      `json:"pending"` // this and the next two count the whole queue
	Second   int      `json:"second"`
	Sample   int      `json:"sample"`
	NotHere  int      `json:"elsewhere"` // pending outputs that are on another machine
	Warnings []string `json:"warnings"`
}

// WriteSheet writes the head of a person's queue as a workbook. If the drawer
// is protected, the ledger records that first.
func WriteSheet(ctx context.Context, s *set.Set, o SheetOptions) (*WrittenSheet, error) {
	o.Drawer = cmp.Or(o.Drawer, set.Dev)
	o.Labeller = cmp.Or(o.Labeller, s.User())
	o.File = cmp.Or(o.File, "labels-"+fileStem(o.Labeller)+".xlsx")
	if err := o.check(s); err != nil {
		return nil, err
	}
	if err := s.Decrypt(o.Drawer); err != nil {
		return nil, err
	}
	queue, err := OpenQueue(s, o.QueueOptions)
	if err != nil {
		return nil, err
	}
	work := queue.Work(Person{Name: o.Labeller})
	tasks := work.Tasks[:min(len(work.Tasks), cmp.Or(o.Limit, len(work.Tasks)))]
	done := &WrittenSheet{
		Labeller: o.Labeller, Rows: len(tasks), Pending: work.Pending, Second: work.Second, Sample: work.Sample,
		NotHere: queue.NotHere(), Warnings: []string{},
	}
	if len(tasks) == 0 {
		return done, nil
	}
	done.File = o.File
	content, err := queue.workbook(o.Labeller, tasks)
	if err != nil {
		return nil, err
	}
	if len(queue.scope.ProtectedDrawers()) == 0 {
		return done, disk.Write(o.File, content)
	}
	if done.Warnings, err = queue.scope.Record(ctx, s, "a sheet of outputs for "+o.Labeller+" to label"); err != nil {
		return nil, err
	}
	done.Warnings = append(done.Warnings, "the sheet holds protected cases, unencrypted: "+
		"keep it out of git and away from the builders, and delete it once it is imported")
	return done, writePrivate(o.File, content)
}

// writePrivate makes the file the user's alone before it has any content.
func writePrivate(name string, content []byte) error {
	if err := disk.Write(name, nil); err != nil {
		return err
	}
	if err := os.Chmod(name, 0o600); err != nil {
		return err
	}
	return disk.Write(name, content)
}

func (o SheetOptions) check(s *set.Set) error {
	_, err := os.Lstat(o.File)
	switch {
	case o.Drawer == set.Inbox:
		return fault.Bad("the inbox is never run, so it has no outputs to label")
	case o.Limit < 0 || o.Sample != nil && *o.Sample < 0:
		return fault.Bad("--limit and --sample cannot be negative")
	case filepath.Ext(o.File) != ".xlsx":
		return fault.Bad("the sheet is a workbook, so its name ends in .xlsx")
	case access.MayExport(o.Drawer) != nil && liesIn(s.Dir, o.File):
		return fault.Refused("a sheet of %s cases is not written inside the set's folder", o.Drawer).
			WithHint("name a file outside the repository with -o")
	case err == nil && !o.Force:
		return fault.Bad("%s is there already, and may hold someone's work", o.File).
			WithHint("name another file with -o, or replace it with --force")
	}
	return nil
}

// liesIn reports whether a file, which need not exist, is below dir, by whatever links.
func liesIn(dir, file string) bool {
	want, err := os.Stat(dir)
	path, _ := filepath.Abs(file)
	for err == nil && path != filepath.Dir(path) {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, want) {
			return true
		}
		path = filepath.Dir(path)
	}
	return false
}
