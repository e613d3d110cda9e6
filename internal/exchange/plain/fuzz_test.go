package plain

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/set"
)

// FuzzPlain checks that whatever is read as a case can be written to a set and loaded again.
func FuzzPlain(f *testing.F) {
	for _, seed := range []string{
		"Title\nquestion;expected;date;must number;state;history\nHi;a;03/04/2026;1.234;{\"a\":1};user: hi\n" +
			"Ho;b;23/03/2026;1,5;x;y\n",
		"id,input,must,never,tags,critical,meta.a,goldset_stamp\na,\"\"\" a\"\"\",contains: x [exact: true]," +
			"tool: {name: t},\"a, b\",yes,1,v1;id=1\n",
		`{"id":"a","input":{"q":1},"must":[{"any":["a",{"number":1}]}],"origin":{"kind":"traffic"}}` + "\n" +
			`{"q":"mail jo@example.com, +44 20 7946 0958","target":["a",{}],"timestamp":1774260000}`,
		"```\n{\"data\": [{\"prompt\": [{\"role\":\"user\",\"content\":[{\"text\":\"a\"}]}], \"answer\": NaN},\n" +
			"\"text\", 1]}", `["a", {"input.a.b": 1}]`,
	} {
		f.Add(seed, "")
	}
	f.Add(`{"a":{"b":["x","{\"c\":\"d\"}"]}}`, "a.b[-1].c")
	f.Fuzz(func(t *testing.T, content, path string) {
		var o exchange.Options
		if path != "" {
			o.Map = []exchange.Assignment{{Field: "input", Value: path}}
		}
		src, err := exchange.NewSource("f", strings.NewReader(content), o)
		if err != nil {
			return
		}
		out := &exchange.Output{Add: func(r exchange.Record) error { return checkLoads(t, r) }}
		if src.IsJSON {
			_ = ReadJSON(src, out)
		} else {
			_ = ReadTable(src, out)
		}
	})
}

func checkLoads(t *testing.T, r exchange.Record) error {
	redacted, _ := curate.Redact(r.Case)
	for _, c := range []set.Case{r.Case, redacted} {
		text, err := doc.Marshal(c)
		if err == nil {
			err = doc.Unmarshal([]byte(text), new(set.Case))
		}
		if err != nil && r.Skip == "" {
			t.Errorf("%s: %v", text, err)
		}
	}
	return nil
}

// FuzzCell checks that any text comes back from the cell that it is exported as.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{
		"plain", " padded", `"quoted"`, `"\"a\\r\""`, `{"a":1}`, "contains: a [exact: true]", "a, b\nc", "#N/A",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if !utf8.ValidString(content) {
			return
		}
		quoted := doc.Quote(content)
		for field, value := range map[string]doc.JSON{
			"input": quoted, "state": quoted, "tags": "[" + quoted + "]", "must": `[` + quoted + `,{"contains":` + quoted + `}]`,
		} {
			cell := writeCell(field, value)
			if back, err := readCell(field, cell); err != nil || back.JSON() != value || !survives(cell) {
				t.Errorf("%s %s was written as %q and read as %s, %v", field, value, cell, back.JSON(), err)
			}
		}
	})
}
