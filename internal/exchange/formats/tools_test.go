package formats

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/testkit"
)

// toolFiles returns files that other tools wrote. The scripts in ../testdata/generate say what each was given.
func toolFiles(t *testing.T, patterns string) (paths []string) {
	for pattern := range strings.FieldsSeq(patterns) {
		found, _ := filepath.Glob(filepath.Join("..", "testdata", "tools", pattern))
		if len(found) == 0 {
			t.Fatalf("no file is named %s", pattern)
		}
		paths = append(paths, found...)
	}
	return paths
}

func contentOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// meaning words what a record sends and demands.
func meaning(r exchange.Record) string {
	parts := []string{r.Case.Input.Text()}
	for _, message := range r.Case.History {
		parts = append(parts, "after "+message.Content)
	}
	for _, turn := range r.Case.Turns {
		parts = append(parts, "then "+turn)
	}
	for _, c := range r.Case.Must {
		parts = append(parts, c.String())
	}
	for _, c := range r.Case.Never {
		parts = append(parts, "never "+c.String())
	}
	return phrase.Join(" | ", append(parts, phrase.If(len(r.Lost) > 0, "todo"), phrase.If(r.Skip != "", "skipped"))...)
}

func TestFilesThatToolsWrote(t *testing.T) {
	const (
		agrees = "Agrees in substance with this answer: "
		prose  = agrees + "The café opens at nine on weekdays, and an hour later on Saturdays."
	)
	chats := []string{
		"When does the café open?",
		"It's broken; can I \"return\" it,\nplease? | after I bought a heater. | after How can I help?",
		"What is this? | todo",
	}
	traffic := append(slices.Clone(chats), "Do you ship to Mars?")
	for _, e := range []struct {
		files, format string
		want          []string
	}{
		{"openinference.* vercel-* langfuse.otlp.jsonl phoenix-spans.*", "otel", traffic},
		// That library does not trace the Responses API, and in attributes it records no part of a message with an image.
		{"genai-events.*", "otel", chats},
		{"genai-attributes.*", "otel", []string{chats[0], chats[1], "skipped"}},
		{"openai-requests.jsonl", "chat", traffic},
		{"langsmith-runs.jsonl", "langsmith", traffic},
		{"langsmith-examples.jsonl", "langsmith", []string{
			"As text? | " + prose, "As message? | " + prose, "As dumped message? | " + prose, "As completion? | " + prose,
			"As generations? | " + prose, `As tool call? | tool hours {"day":1}`,
			"As fields? | " + agrees + `{"opens":9,"closes":17}`,
		}},
		{"langfuse-items.jsonl", "langfuse-dataset", []string{
			"As text? | " + prose, "As a message? | " + prose, "As a list? | any of (" + agrees + "9; " + agrees + "nine)",
		}},
		{"phoenix-dataset.*", "phoenix-dataset", []string{
			"When does the café open? | " + prose, "How many days do I have? | " + agrees + "30",
		}},
		{"ragas-testset.*", "ragas", []string{
			"When does the café open? | " + prose + " | todo", "How many days do I have? | " + agrees + "30",
		}},
		{"ragas-conversations.*", "ragas", []string{
			`Refund A-1. | then Yes, all of it. | sequence [find_order {"order":"A-1"}, refund {"all":true}] exactly | ` +
				"Answers only on these topics: orders; refunds | " + agrees + "The order is refunded in full.",
		}},
		{"deepeval-goldens.*", "deepeval", []string{
			"When does the café open? | " + prose,
			`Refund A-1 and A-2. | tool refund {"order":"A-1"} | tool refund at least 2 times | tool refund {"order":"A-2"}`,
			"Look twice. | tool search at least 2 times",
			"I am furious. | Apologises | never Blames the customer",
		}},
		{"deepeval-conversations.*", "deepeval", []string{
			"My heater is broken. | The customer is told how to return it. | " +
				"user: Wants a refund for a broken heater. Brief and impatient.",
			"Hello. | The hours are given. | user: Wants to know the opening hours. ",
		}},
	} {
		for _, path := range toolFiles(t, e.files) {
			var got []string
			format, err := readText(contentOf(t, path), "", func(r exchange.Record) error {
				got = append(got, meaning(r))
				if user := r.Case.User; user != nil {
					got[len(got)-1] += " | user: " + user.Goal + " " + user.Manner
				}
				if written, _ := doc.Marshal(r.Case); strings.Contains(string(written), "RECORDED") {
					t.Errorf("%s: a recorded answer is in %s", path, written)
				}
				if ref := r.Case.Origin.Ref; e.format == "otel" && (len(ref) != 32 || strings.Trim(ref, "0123456789abcdef") != "") {
					t.Errorf("%s: %q is no trace id in hex", path, ref)
				}
				return nil
			})
			slices.Sort(got)
			if want := slices.Sorted(slices.Values(e.want)); err != nil || format != e.format || !slices.Equal(got, want) {
				t.Errorf("%s is read as %s, %v:\n%q\nwant\n%q", path, format, err, got, want)
			}
		}
	}
}

func TestExportsGiveTheSameVerdictsInOtherTools(t *testing.T) {
	for file, cases := range map[string]int{"inspect-log.json": 10, "promptfoo-results.jsonl": 16} {
		verdicts, err := allIn(file, contentOf(t, toolFiles(t, file)[0]))
		differs := func(verdict string) bool { return verdict[0] != verdict[len(verdict)-1] } // "pass-any p"
		if err != nil || len(verdicts) != cases || slices.ContainsFunc(verdicts, differs) {
			t.Errorf("%s: %v, %v", file, verdicts, err)
		}
	}
	grader, err := check.New(&set.Set{Dir: t.TempDir()}, nil, check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	cases := contentOf(t, filepath.Join("..", "testdata", "generate", "verdicts.yaml"))
	for item, err := range doc.YAMLItems([]byte(cases)) {
		var c set.Case
		if err := errors.Join(err, doc.Unmarshal([]byte(item.JSON()), &c)); err != nil {
			t.Fatal(err)
		}
		grade, err := grader.Grade(t.Context(), &c, system.Reply{Output: strings.Trim(c.Input.Text(), "«»")})
		if err != nil || !strings.HasPrefix(c.ID, string(grade.Verdict)) {
			t.Errorf("%s: %+v, %v", c.ID, grade, err)
		}
	}
}

func TestReportOfPytest(t *testing.T) {
	got, err := allIn("pytest.xml", contentOf(t, toolFiles(t, "pytest.xml")[0]))
	want := []string{
		"test_shop.test_ships_to[Ghent] p", `test_shop.test_ships_to[Li\xe8ge] p`, "test_shop.test_ships_to[Mars] f",
		"test_shop.test_crashes e", "test_shop.test_known_to_fail f",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%q, %v", got, err)
	}
}

// resaved returns a file as editors on Windows and, if it is a table, spreadsheets save it.
func resaved(t *testing.T, path string) map[string]string {
	text := strings.ReplaceAll(strings.TrimPrefix(contentOf(t, path), "\ufeff"), "\r\n", "\n")
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	files := map[string]string{"a BOM and CRLF": "\ufeff" + crlf, "empty lines at the end": crlf + "\r\n\r\n"}
	files["UTF-16"], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if western, err := charmap.Windows1252.NewEncoder().String(crlf); err == nil {
		files["Windows-1252"] = western
	}
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if filepath.Ext(path) != ".csv" || err != nil {
		return files
	}
	blank := make([]string, len(rows[0]))
	title := append([]string{"Exported in March"}, blank[1:]...)
	for name, saved := range map[string]struct {
		comma rune
		rows  [][]string
	}{
		"semicolons": {';', rows}, "tabs": {'\t', rows}, "empty rows": {',', append(slices.Clone(rows), blank, blank)},
		"a title row": {',', append([][]string{title, blank}, rows...)},
	} {
		var b bytes.Buffer
		w := csv.NewWriter(&b)
		w.Comma, w.UseCRLF = saved.comma, true
		_ = w.WriteAll(saved.rows)
		files[name] = b.String()
	}
	book := excelize.NewFile()
	for i := range rows {
		_ = book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &rows[i])
	}
	workbook, _ := book.WriteToBuffer()
	files["a workbook"] = workbook.String()
	return files
}

// allIn returns all that a file gives: its cases with their todos, or the verdicts of its runs.
func allIn(path, text string) (all []string, err error) {
	_, runs, err := readFile(path, text, "", func(r exchange.Record) error {
		written, err := doc.Marshal(r.Case)
		all = append(all, fmt.Sprint(written, len(r.Lost), r.Skip != ""))
		return err
	})
	for _, run := range runs {
		for _, row := range run.Rows {
			all = append(all, row.ID+" "+row.Trials.Marks())
		}
	}
	return all, err
}

func checkResaved(t *testing.T, paths []string) {
	same := 0
	for _, path := range paths {
		want, err := allIn(path, contentOf(t, path))
		if err != nil || slices.Contains([]string{".eval", ".xlsx"}, filepath.Ext(path)) {
			continue // no sample of a format, or not text
		}
		for how, text := range resaved(t, path) {
			got, err := allIn(path, text)
			switch {
			case err == nil && slices.Equal(got, want):
				same++
			case how != "Windows-1252" || err == nil || !strings.Contains(err.Error(), "not Unicode"):
				t.Errorf("%s with %s gives %v\n%.600q\nwant\n%.600q", path, how, err, got, want)
			}
		}
	}
	if t.Logf("%d copies gave the same", same); same < len(paths) {
		t.Errorf("only %d copies of %d files were read", same, len(paths))
	}
}

func TestToolsFilesSavedAgain(t *testing.T) { checkResaved(t, toolFiles(t, "*.*")) }

func TestPublicFilesSavedAgain(t *testing.T) {
	testkit.Slow(t)
	paths, _ := filepath.Glob(filepath.Join(testkit.Data(t, "formats"), "*", "*.[cjy]*"))
	checkResaved(t, paths)
}
