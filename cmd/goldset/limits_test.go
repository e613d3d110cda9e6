package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/testkit"
)

func TestFilesPastALimitAreRefused(t *testing.T) {
	testkit.Slow(t)
	long, numbers := strings.Repeat("word ", 7<<20), strings.Repeat("1,", 1_100_000)
	const longRow, manyValues = "row is longer than 32 MiB", "500,000 values"
	for name, c := range map[string]struct{ content, says string }{
		"first.jsonl":  {`{"input": "` + long + `"}`, "first.jsonl.gz:1: a " + longRow},
		"second.jsonl": {`{"input": "a"}` + "\n" + `{"input": "` + long + `"}`, "second.jsonl.gz:2: a " + longRow},
		"texts.jsonl":  {`{"input": "a", "meta": [` + strings.Repeat(`"`+long[:1<<20]+`",`, 33) + `1]}`, longRow},
		"item.json":    {"[\n" + `{"input": "a"},` + "\n" + `{"input": "` + long + `"}]`, "item.json.gz:3: a " + longRow},
		"case.jsonl":   {`{"input": "` + long[:17<<20] + `"}`, "case.jsonl.gz:1: the case is larger than 16 MiB"},
		"list.jsonl":   {`{"input": "a", "state": [` + numbers + `1]}`, "more than 1,000,000 items"},
		"state.jsonl":  {`{"input": "a", "state": [` + numbers[:1_100_000] + `1]}`, manyValues},
		"lists.jsonl": {`{"input": "a", "meta": [` + strings.Repeat("["+numbers[:1999]+"],", 5001) + `1]}`,
			"5,000,000 values"},
		"list.yaml": {"- input: a\n  state: [" + numbers + "1]\n", manyValues},
		"cells.csv": {"input,expected\na,b" + strings.Repeat(",", 1<<20) + "\n", "more than 2,000 columns"},
		"lines.csv": {"input,tags\na,\"" + numbers + "\"\n", manyValues},
	} {
		t.Run(name, func(t *testing.T) {
			var packed bytes.Buffer
			w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
			_, err := w.Write([]byte(c.content))
			succeed(t, err)
			succeed(t, w.Close())
			u := user{t: t, dir: t.TempDir()}
			u.writeFiles(map[string]string{"goldset.yaml": "format: 1\nname: t\n", name + ".gz": packed.String()})
			u.launch("goldset", "import", name+".gz").wants(2, c.says, "which is the limit")
			u.wantCounts("dev 0 heldout 0 inbox 0")
		})
	}
}

func TestCasesPastALimitAreLinted(t *testing.T) {
	testkit.Slow(t)
	u := user{t: t, dir: t.TempDir()}
	numbers := strings.Repeat("1,", 500_000) + "1"
	u.writeFiles(map[string]string{
		"goldset.yaml":  "format: 1\nname: t\n",
		"inbox/a.yaml":  "- id: small\n- id: large\n  state: [" + numbers + "]\n",
		"inbox/b.jsonl": `{"id": "b", "state": [` + numbers + "]}\n",
		"inbox/c.yaml": "- id: c\n  note: " + strings.Repeat("x", 200_000) + "\n  state:\n    a: &a [" + numbers[:9999] +
			"]\n" +
			"    b: [" + strings.Repeat("*a,", 1100) + "]\n",
	})
	u.exits(1, "lint").wants(1, "a.yaml:2: error: one item holds more than 500,000 values",
		"b.jsonl:1: error: the case is larger than 16 MiB or 500,000 values", "aliases repeat more than 5,000,000 values")
}

// A few cells in the last column make a small workbook as costly as a full one.
func TestWorkbookPastALimitIsRefused(t *testing.T) {
	u := user{t: t, dir: t.TempDir()}
	u.put("goldset.yaml", "format: 1\nname: t\n")
	book := excelize.NewFile()
	rows, err := book.NewStreamWriter("Sheet1")
	succeed(t, err)
	for y := 1; y <= 200; y++ {
		succeed(t, rows.SetRow(fmt.Sprint("XFD", y), []any{"input"}))
	}
	succeed(t, rows.Flush())
	succeed(t, book.SaveAs(filepath.Join(u.dir, "far.xlsx")))
	u.launch("goldset", "import", "far.xlsx").wants(2, "more than 3,000,000 cells")
	u.launch("goldset", "labels", "import", "far.xlsx").wants(2, "more than 3,000,000 cells")
}
