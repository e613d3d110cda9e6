package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/sheet"
)

// read returns the header and then the rows.
func read(content string, o sheet.Options, guarded bool) ([][]string, error) {
	o.Known = sheet.Among("input", "expected")
	table, err := sheet.Read("f", strings.NewReader(content), o)
	if err != nil {
		return nil, err
	}
	table.Guarded = guarded
	rows, err := table.All()
	cells := [][]string{table.Columns}
	for _, row := range rows {
		cells = append(cells, row.Cells)
	}
	return cells, err
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	want := [][]string{{"input", "expected"}, {"Café, please", "1,50"}, {"two\nlines", `5" screen`}}
	for name, content := range map[string]string{
		"commas":       "input,expected\n\"Café, please\",\"1,50\"\n\"two\nlines\",\"5\"\" screen\"\n",
		"a bare quote": "input,expected\n\"Café, please\",\"1,50\"\n\"two\nlines\",5\" screen",
		"semicolons":   "\ufeffinput;expected\r\nCafé, please;1,50\r\n\"two\r\nlines\";5\" screen\r\n",
		"tabs":         "input\texpected\nCafé, please\t1,50\n\"two\nlines\"\t5\" screen\n",
		"Macintosh":    "input;expected\rCafé, please;1,50\r\"two\rlines\";5\" screen\r",
		"titles": "sep=;\nQuestions, by a, b, c;\n\ninput;\n;\ninput;expected\nCafé, please;1,50\n;\n\"two\n" +
			"lines\";5\" screen\n",
		"padding":       "input , expected\n\"Café, please\", \"1,50\"\n\"two\nlines\",  5\" screen \n",
		"joined files":  "input;expected\nCafé, please;1,50\n\ufeffinput;expected\n\"two\nlines\";5\" screen;;\n",
		"a pasted file": "```csv\ninput|expected\nCafé, please|1,50\n\"two\nlines\"|5\" screen\n```\n",
	} {
		if got, err := read(content, sheet.Options{}, false); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestHeaders(t *testing.T) {
	for content, want := range map[string][][]string{
		"input\nHello, world; hi\n\"a\nb\"\n":       {{"input"}, {"Hello, world; hi"}, {"a\nb"}},
		"Bericht\nFrage;Antwort\nWo, bitte?;Hier\n": {{"Frage", "Antwort"}, {"Wo, bitte?", "Hier"}},
		"input,b,c\nexpected,x\n":                   {{"input", "b", "c"}, {"expected", "x"}},
		"Frage,Antwort\nWo?,Hier\nWas?,input\n":     {{"Frage", "Antwort"}, {"Wo?", "Hier"}, {"Was?", "input"}},
	} {
		if got, err := read(content, sheet.Options{}, false); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"input,expected\nok,1\nHello, world,hi\n":         "f:3: line 3 has 3 fields and the header 2",
		"input,expected\n\"open,1\nnext,2\n":              "f:2: a cell starts with a double quote",
		"input,expected\n\"Hi\" she said,1\n\"next\",2\n": "f:2: a cell starts with a double quote",
		"input,expected\nok,1\nCaf\xe9,2": "f:3: the text is not Unicode save the file as UTF-8," +
			" or name its encoding, as in --encoding",
		"i\x00n\x00\n\x00": "--encoding utf-16le",
		"\xd0\xcf\x11\xe0": "save it as .xlsx",
		"PK\x03\x04":       "not a readable .xlsx",
		" \n,,\n":          "empty",
	} {
		_, err := read(content, sheet.Options{}, false)
		if err == nil || !strings.Contains(err.Error()+" "+fault.HintOf(err), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestLegacyEncoding(t *testing.T) {
	got, err := read("input\nCaf\xe9 \x80\n", sheet.Options{Encoding: "windows-1252"}, false)
	if err != nil || got[1][0] != "Café €" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWorkbookAsItsAuthorSeesIt(t *testing.T) {
	f := excelize.NewFile()
	_, err := f.NewSheet("Cases")
	zeros, _ := f.NewStyle(&excelize.Style{CustomNumFmt: new("000")})
	german, _ := f.NewStyle(&excelize.Style{CustomNumFmt: new("dd.mm.yyyy")})
	short, _ := f.NewStyle(&excelize.Style{NumFmt: 14})
	tenth := 0.1
	var content bytes.Buffer
	if err := errors.Join(err, f.SetCellStr("Sheet1", "A1", "Read me first"), f.SetCellStr("Cases", "A1", "Support cases"),
		f.SetSheetRow("Cases", "A3", &[]any{"input", "expected", "day", "group"}),
		f.SetSheetRow("Cases", "A4", &[]any{7, tenth + 0.2, 46115, "merged"}),
		f.SetSheetRow("Cases", "A5", &[]any{4111111111111111, true, time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)}),
		f.SetCellStyle("Cases", "A4", "A4", zeros), f.SetCellStyle("Cases", "C4", "C4", german),
		f.SetCellStyle("Cases", "C5", "C5", short),
		f.MergeCell("Cases", "D4", "D5"), f.Write(&content)); err != nil {
		t.Fatal(err)
	}
	want := [][]string{{"input", "expected", "day", "group"}, {"007", "0.3", "2026-04-03", "merged"},
		{"4111111111111111", "TRUE", "2026-03-04", "merged"}}
	if got, err := read(content.String(), sheet.Options{}, false); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	got, err := read(content.String(), sheet.Options{Sheet: "sheet1"}, false)
	if err != nil || got[0][0] != "Read me first" {
		t.Errorf("with a sheet's name: got %q, %v", got, err)
	}
}

func TestCellsNeverBecomeFormulas(t *testing.T) {
	s := sheet.Sheet{Columns: []sheet.Column{{Heading: "input"}, {Heading: "expected"}}, Guide: []string{"input"},
		Rows: [][]string{
			{"=1+1", "+1"}, {"-1", "@A1"}, {" =1", "'=1"}, {"'tis", "_x000D_\x1b_x0041\x01"},
			{strings.Repeat("😀", 40_000), "\t1"}}}
	var text, workbook bytes.Buffer
	if err := errors.Join(s.WriteCSV(&text), s.WriteXLSX(&workbook)); err != nil {
		t.Fatal(err)
	}
	if want := "\ufeffinput,expected\n'=1+1,'+1\n'-1,'@A1\n' =1,''=1\n'tis,"; !strings.HasPrefix(text.String(), want) {
		t.Errorf("the CSV starts with %.80q", text.String())
	}
	archive, err := zip.NewReader(bytes.NewReader(workbook.Bytes()), int64(workbook.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if cells, err := fs.ReadFile(archive, "xl/worksheets/sheet1.xml"); err != nil || bytes.Contains(cells, []byte("<f>")) {
		t.Errorf("the workbook has a formula, or %v", err)
	}
	for content, guarded := range map[string]bool{text.String(): true, workbook.String(): false} {
		if got, err := read(content, sheet.Options{}, guarded); err != nil || !reflect.DeepEqual(got[1:], s.Rows) {
			t.Errorf("%.2q came back as %.20q, %v", content, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	var workbook bytes.Buffer
	small := sheet.Sheet{Columns: []sheet.Column{{Heading: "input"}}, Rows: [][]string{{"a"}}}
	if err := small.WriteXLSX(&workbook); err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		"input,expected\n\"a\"\"\nb\",c\n", "Title\r\ninput; b\r\n;\r\n1;2", "\xff\xfei\x00\t\x00", "|a|b|\n|---|---|\n",
		workbook.String(),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		rows, _ := read(content, sheet.Options{}, true)
		for _, row := range rows {
			if len(row) != len(rows[0]) {
				t.Errorf("a row has %d cells and the header %d", len(row), len(rows[0]))
			}
		}
	})
}
