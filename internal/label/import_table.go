package label

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// The headings of a table of labels, each with the others that people use for it.
const (
	caseHeadings      = "case,case id,id"
	outputHeadings    = "output,response,completion,reply,answer"
	labellerHeadings  = "labeller,labeler,labelled by,labeled by,annotator,rater,reviewer,who"
	verdictHeadings   = "verdict,label,judgement,judgment,pass/fail,pass,passed"
	conditionHeadings = "failed condition,condition"
	noteHeadings      = "note,notes,comment,comments"
	keyHeading        = "goldset item"
)

// columns holds where each part of a label is, or -1.
type columns struct{ caseID, output, labeller, verdict, condition, note, key int }

// File is a table of labels to be imported.
type File struct {
	table   *sheet.Table
	columns columns
	rows    []sheet.Row
}

// ReadFile reads a sheet of goldset's, or a table with a row for each label.
func ReadFile(name string, r io.Reader, o ImportOptions) (*File, error) {
	known := strings.Join([]string{
		caseHeadings, outputHeadings, labellerHeadings, verdictHeadings, conditionHeadings, noteHeadings, keyHeading,
	}, ",")
	options := sheet.Options{Encoding: o.Encoding, Sheet: o.Sheet, Known: sheet.Among(strings.Split(known, ",")...)}
	table, err := sheet.Read(name, r, options)
	if err != nil {
		return nil, err
	}
	find := func(headings string) int { return table.Column(strings.Split(headings, ",")...) }
	f := &File{table: table, columns: columns{
		find(caseHeadings), find(outputHeadings), find(labellerHeadings), find(verdictHeadings),
		find(conditionHeadings), find(noteHeadings), find(keyHeading),
	}}
	if err := f.checkColumns(o); err != nil {
		return nil, err
	}
	if f.rows, err = table.All(); err != nil {
		return nil, err
	}
	return f, f.checkScale()
}

func (f *File) checkColumns(o ImportOptions) error {
	t, at := f.table, f.columns
	for _, need := range []struct {
		name   string
		column int
	}{{"case", at.caseID}, {"output", max(at.output, at.key)}, {"verdict", at.verdict}, {"labeller", at.labeller}} {
		sameHeading := func(heading string) bool { return sheet.Key(heading) == sheet.Key(t.Columns[need.column]) }
		switch {
		case need.column >= 0 && slices.ContainsFunc(t.Columns[need.column+1:], sameHeading):
			return fault.Bad("%s:%d: there are two columns named %s", t.Name, t.Line, need.name).
				WithHint("give each label a row of its own")
		case need.column < 0 && need.name != "labeller":
			return fault.Bad("%s:%d: there is no column named %s", t.Name, t.Line, need.name).
				WithHint("a table of labels has one row for each label, and the columns case, output, labeller and verdict")
		case need.column < 0 && o.Labeller == "":
			return fault.Bad("%s:%d: there is no column named labeller", t.Name, t.Line).
				WithHint("add one, or say whose labels these are with --labeller NAME")
		}
	}
	return nil
}

// checkScale refuses ratings, in which a 1 is more likely the worst mark than a pass.
func (f *File) checkScale() error {
	for _, row := range f.rows {
		total := strings.TrimSpace(row.Cell(f.columns.output)+row.Cell(f.columns.key)) == "" // a row that sums the column
		if n, ok := number(row.Cell(f.columns.verdict)); ok && !total && n != 0 && n != 1 {
			return fault.Bad("%s:%d: the verdict %v is a rating, not a pass or a fail", f.table.Name, row.Line, n).
				WithHint("decide which ratings pass, and write pass and fail, or 1 and 0")
		}
	}
	return nil
}

// checkLabeller refuses a name that no label would get. The sheet was then made for
// someone else, under whose name its labels would stay.
func checkLabeller(files []*File, who string) (err error) {
	if person(who) == "" {
		return nil
	}
	for _, f := range files {
		for _, row := range f.rows {
			switch named := person(row.Cell(f.columns.labeller)); {
			case strings.TrimSpace(row.Cell(f.columns.verdict)) == "":
			case named == "" || named == person(who):
				return nil
			case err == nil:
				err = fault.Bad("%s:%d: every row names its labeller, and none names %s", f.table.Name, row.Line, who).
					WithHint("if the labels are theirs, clear or correct the labeller column; otherwise leave out --labeller")
			}
		}
	}
	return err
}

func number(text string) (float64, bool) {
	text = strings.Replace(fold(text), ",", ".", 1)
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && strings.ContainsAny(text, "0123456789")
}

// parseVerdict also reads the words that spreadsheets in other languages write for
// TRUE and FALSE. It leaves out x, which ticks a box for some and means wrong to others.
func parseVerdict(text string) (Verdict, bool) {
	if n, ok := number(text); ok {
		text = strconv.FormatFloat(n, 'f', -1, 64)
	}
	text = strings.Trim(fold(text), ".!'\ufe0f")
	if value, ok := sheet.Truth(text); ok {
		text = strconv.FormatBool(value)
	}
	switch text {
	case "pass", "passed", "passes", "p", "yes", "y", "true", "t", "1", "ok", "good", "correct",
		"✓", "✔", "✅", "ja", "oui", "sí":
		return Pass, true
	case "fail", "failed", "fails", "f", "no", "n", "false", "0", "bad", "incorrect", "wrong",
		"✗", "✘", "❌", "nein", "non":
		return Fail, true
	case "unsure", "not sure", "u", "?", "maybe", "unclear", "unknown":
		return Unsure, true
	}
	return "", false
}

// conditionNamed returns the number of the condition that a cell names by its number,
// words or criterion, or 0. Of several numbers it takes one that blocks.
func conditionNamed(h *set.Header, conditions []Condition, cell string) (named int) {
	isCell := func(name string) bool { return name != "" && strings.EqualFold(name, cell) }
	for i, c := range conditions {
		if isCell(c.Text) || isCell(c.String()) || isCell(c.Criterion) {
			return i + 1
		}
	}
	for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(" ,;.#+&/", r) }) {
		n, err := strconv.Atoi(word)
		switch {
		case word == "and" || word == "0": // as in "1 and 2" and "2.0"
		case err != nil || n < 1 || n > len(conditions):
			return 0
		case named == 0 || h.Blocking(conditions[n-1].Criterion):
			named = n
		}
	}
	return named
}

// ImportFiles adds the labels in the named files; "-" is stdin. If one cannot be read, none is imported.
func ImportFiles(ctx context.Context, s *set.Set, names []string, stdin io.Reader, o ImportOptions) (*Import, error) {
	files := make([]*File, len(names))
	for i, name := range names {
		var err error
		if files[i], err = readLabelFile(name, stdin, o); err != nil {
			return nil, err
		}
	}
	if err := s.Decrypt(set.Drawers()...); err != nil && !errors.Is(err, set.ErrNoKey) {
		return nil, err
	}
	st, err := Open(s)
	if err != nil {
		return nil, err
	}
	done, err := st.Import(files, o)
	if err != nil || o.DryRun {
		return done, err
	}
	warnings, err := done.scope.Record(ctx, s, "imported labels")
	done.Warnings = append(done.Warnings, warnings...)
	return done, err
}

func readLabelFile(name string, stdin io.Reader, o ImportOptions) (*File, error) {
	if name == "-" {
		return ReadFile("stdin", stdin, o)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadFile(name, file, o)
}
