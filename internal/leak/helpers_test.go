package leak

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// casesOf makes held-out cases whose ids are their places in the list.
func casesOf(texts ...string) []*set.Case {
	cases := make([]*set.Case, len(texts))
	for i, text := range texts {
		id := fmt.Sprint(i)
		cases[i] = &set.Case{ID: id, Family: id, Drawer: set.Heldout, Input: doc.Quote(text)}
	}
	return cases
}

func search(tb testing.TB, x *Index, text string) []Leak {
	tb.Helper()
	leaks, err := x.Search("file", strings.NewReader(text))
	if err != nil {
		tb.Fatal(err)
	}
	return leaks
}

func readData(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(testkit.Data(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

type row struct {
	Question, Answer, Text string
	TestLine               int `json:"test_line"`
}

func readRows(tb testing.TB, name string) []row {
	tb.Helper()
	var rows []row
	for line := range strings.Lines(readData(tb, name)) {
		var r row
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			tb.Fatal(err)
		}
		rows = append(rows, r)
	}
	return rows
}

func questions(tb testing.TB, name string) []string {
	tb.Helper()
	var texts []string
	for _, r := range readRows(tb, name) {
		texts = append(texts, r.Question)
	}
	return texts
}
