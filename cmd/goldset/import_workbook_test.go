package main

import (
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/testkit"
)

// shownAs is a number in a workbook, with its format.
type shownAs struct {
	value  float64
	format string
}

func saveWorkbook[Cell any](t *testing.T, path string, rows [][]Cell) {
	t.Helper()
	book := excelize.NewFile()
	var err error
	for y, row := range rows {
		for x, content := range row {
			cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
			if n, ok := any(content).(shownAs); ok {
				style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &n.format})
				err = errors.Join(err, book.SetCellValue("Sheet1", cell, n.value), book.SetCellStyle("Sheet1", cell, cell, style))
			} else {
				err = errors.Join(err, book.SetCellValue("Sheet1", cell, content))
			}
		}
	}
	if err := errors.Join(err, book.SaveAs(path)); err != nil {
		t.Fatal(err)
	}
}

func TestWorkbookScoresAreNotRounded(t *testing.T) {
	u := user{t: t, dir: testkit.Tree(t, "-- goldset.yaml --\nformat: 1\nname: books\n")}
	saveWorkbook(t, filepath.Join(u.dir, "scores.xlsx"), [][]any{{"system", "case", "score"},
		{"s", "a", shownAs{0.996, "0.00"}}, {"s", "b", shownAs{0.6, "0"}}, {"s", "c", shownAs{1, "0%"}},
		{"s", "d", shownAs{0.79, "0.0"}}})
	wantAll(t, u.exits(0, "import", "scores.xlsx").stdout, "25.0%")
	wantAll(t, u.exits(0, "import", "scores.xlsx", "--scorer", ">=0.8").stdout, "50.0%")
}

func TestWorkbookNumbersNeedNoDecimalFlag(t *testing.T) {
	u := user{t: t, dir: testkit.Tree(t, "-- goldset.yaml --\nformat: 1\nname: books\n")}
	saveWorkbook(t, filepath.Join(u.dir, "sums.xlsx"), [][]any{{"question", "must number"},
		{"grouped", shownAs{1234, "#,##0"}}, {"plain", 2.345}, {"red", shownAs{-5, "0;[Red]0"}}, {"typed", "7,891"},
		{"typed too", "1,5"}})
	for _, flags := range [][]string{nil, {"--decimal-comma"}} {
		o := u.exits(0, append([]string{"import", "sums.xlsx", "--dry-run", "--json"}, flags...)...)
		wantAll(t, strings.Join(strings.Fields(o.stdout), ""), `"number":1234}`, `"number":2.345}`, `"number":-5}`,
			`"number":7.891}`)
	}
}

func TestExportSavedInTheOtherFormatChangesNothing(t *testing.T) {
	u := user{t: t, dir: testkit.Tree(t, `-- goldset.yaml --
format: 1
name: books
-- dev/cases.yaml --
- {id: formula, input: '=1+1', note: "'=2", must: [{number: 2}], capability: sums}
- {id: long, input: `+strings.Repeat("word ", 14_000)+`end, must: [Reads it.], capability: sums}
`)}
	u.exits(0, "export", "-o", "out.csv")
	u.exits(0, "export", "-o", "out.xlsx")

	text, _ := os.ReadFile(filepath.Join(u.dir, "out.csv"))
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(text), "\ufeff"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	saveWorkbook(t, filepath.Join(u.dir, "saved.xlsx"), rows[:2])
	wantAll(t, u.exits(0, "import", "saved.xlsx", "--update").stdout, "Imported 0 cases; 1 already there.")

	book, err := excelize.OpenFile(filepath.Join(u.dir, "out.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err = book.GetRows("Cases")
	var saved strings.Builder
	if err := errors.Join(err, csv.NewWriter(&saved).WriteAll(rows),
		os.WriteFile(filepath.Join(u.dir, "saved.csv"), []byte(saved.String()), 0o644)); err != nil {
		t.Fatal(err)
	}
	wantAll(t, u.exits(0, "import", "saved.csv", "--update").stdout, "Imported 0 cases; 2 already there.")
}
