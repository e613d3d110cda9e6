package formats

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/results"
	"github.com/goldset/goldset/internal/result"
)

// readResults sums up each run as SYSTEM[CASE:MARKS …], followed by the warnings; or returns the error.
func readResults(name, scorer, text string) string {
	src, err := exchange.NewSource(name, strings.NewReader(text), exchange.Options{Scorer: scorer})
	if err != nil {
		return err.Error()
	}
	defer src.Close()
	all, err := runsIn("", src)
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, run := range all {
		var rows []string
		for _, row := range run.Rows {
			rows = append(rows, row.ID+":"+row.Trials.Marks())
		}
		parts = append(parts, fmt.Sprint(run.System.Name, rows))
	}
	return strings.Join(append(parts, src.Warnings...), " ")
}

func runsIn(from string, src *exchange.Source) ([]*result.Run, error) {
	format, err := Choose(from, src)
	if err != nil || format.ReadResults == nil {
		return nil, cmp.Or(err, errors.New("not results"))
	}
	reader := results.NewReader(nil)
	if err := reader.Add(src, format.Name, format.ReadResults); err != nil {
		return nil, err
	}
	return reader.Runs(), nil
}

const inspectEval = `"eval":{"run_id":"r","task_id":"t","model":"m","dataset":{"sample_ids":[1,2,3]}}`

func inspectSample(id, epoch int, value string) string {
	return fmt.Sprintf(`{"id":%d,"epoch":%d,"input":"NaN \" %d","scores":{"match":{"value":%s}}}`, id, epoch, id, value)
}

func inspectJSON(samples ...string) string {
	return `{"status":"success",` + inspectEval + `,"results":{"stderr":-Infinity},"samples":[` +
		strings.Join(samples, ",") + `]}`
}

func archive(namesAndTexts ...string) string {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	w.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor())
	for i := 0; i < len(namesAndTexts); i += 2 {
		member, _ := w.CreateHeader(&zip.FileHeader{Name: namesAndTexts[i], Method: zstd.ZipMethodWinZip})
		_, _ = member.Write([]byte(namesAndTexts[i+1]))
	}
	_ = w.Close()
	return buf.String()
}

func unfinishedArchive() string {
	return archive("_journal/start.json", "{"+inspectEval+"}",
		"samples/1_epoch_1.json", inspectSample(1, 1, `"I"`), "samples/1_epoch_1.json", inspectSample(1, 1, `"C"`),
		"samples/2_epoch_1/sample.json", inspectSample(2, 1, "0"), "samples/2_epoch_1/messages/0.json", "[]")
}

func TestVerdictsAndRepeats(t *testing.T) {
	const lmEval = `{"doc_id":0,"resps":[],"filter":"strict","metrics":["em","f1"],"em":0,"f1":0.7}
{"doc_id":0,"resps":[],"filter":"loose","metrics":["em","f1"],"em":1,"f1":1}`
	const lmName = "model/samples_gsm_8k_2026-01-02T03-04-05.678.jsonl"
	row := func(column int, description, rest string) string {
		return fmt.Sprintf(`{"promptIdx":%d,"provider":{"id":"p"},"testCase":{"description":%q},%s}`+"\n", column,
			description, rest)
	}
	for _, test := range []struct{ name, scorer, text, want string }{
		{"log.json", "", inspectJSON(inspectSample(1, 1, `"C"`), inspectSample(1, 2, `"I"`), inspectSample(2, 1, "NaN"),
			inspectSample(3, 1, `"P"`),
			`{"id":4,"error":{"message":"boom"},"scores":{"match":{"value":"I"}}}`),
			"m[1:pf 2:e 3:f 4:e] log.json: 1 score between 0 and 1 counted as failures"},
		{"log.json", "match.b>=3", inspectJSON(inspectSample(1, 1, `{"a":0,"b":3}`), inspectSample(2, 1, `{"b":2}`)),
			"m[1:p 2:f]"},
		{"log.json", "", inspectJSON(inspectSample(1, 1, "4")), "log.json:1: the score 4 is not between 0 and 1"},
		{"log.json", "other", inspectJSON(inspectSample(1, 1, "1")), `log.json: it has no scorer "other"`},
		{"log.json", "", inspectJSON(inspectSample(1, 1, "1"))[:190], "log.json: not valid JSON: it ends before"},
		{"log.eval", "", unfinishedArchive(), "m[1:p 2:f 3:e] log.eval: the log's status is started"},
		{"log.eval", "", unfinishedArchive()[:100], "log.eval: the archive is damaged"},
		{lmName, "", lmEval, "model[gsm_8k/0:f] " + lmName + ": the metric em is used"},
		{lmName, "em,loose", lmEval, "model[gsm_8k/0:p]"},
		{lmName, "f1,strict>=0.5", lmEval, "model[gsm_8k/0:p]"},
		{"r.jsonl", "", row(0, "A", `"success":false,"failureReason":1,"error":"wrong"`) + row(0, "A", `"success":true`) +
			row(0, "B", `"success":false,"failureReason":2`) +
			row(1, "A", `"success":false,"error":"old versions give no reason"`),
			"p-prompt-1[a:fp b:e] p-prompt-2[a:e]"},
		{"r.csv", "", "system,case,pass,date\ns,a,1,2026-01-01\ns,b,0,2026-01-02\ns,a,,2026-02-01\n", "s[a:p b:f] s[a:e]"},
		{"r.csv", "", "system,case,pass,date\nold,a,1,46104\nOld,b,0,2026-03-22\n",
			`Old[b:f] old[a:p] r.csv: "Old" and "old" are taken as two`},
		{"r.csv", "", "system,case,pass,date\ns,a,1,7\n", `r.csv:2: "7" is not a date`},
		{"mine.csv", "", "Run of May\n\ncase,passed\na,yes\n", "mine[a:p]"},
		{"r.csv", "", "system,case,pass\ns,a,maybe\n", `r.csv:2: "maybe" is neither`},
		{"r.csv", "", "system,case,pass,date\ns,a,1,03/04/2026\n", `r.csv:2: "03/04/2026" could be day first`},
	} {
		if got := readResults(test.name, test.scorer, test.text); !strings.HasPrefix(got, test.want) {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestArchiveThatUnpacksTooFarIsRefused(t *testing.T) {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "_journal/start.json", UncompressedSize64: 1 << 40})
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	if got := readResults("log.eval", "", buf.String()); !strings.Contains(got, "which is the limit") {
		t.Error(got)
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(unfinishedArchive())
	f.Fuzz(func(t *testing.T, text string) {
		if readResults("log.eval", "", text) == "" {
			t.Error("neither a run nor an error")
		}
	})
}
