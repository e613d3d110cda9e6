package formats

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/testkit"
)

type object = map[string]any

// rowMaker makes one row of a format. Each expectation in it holds a mark of its own, by which it is found again.
type rowMaker struct {
	*rand.Rand
	marks map[string]string // to the name by which a warning may list it instead, or ""
}

func (m *rowMaker) mark(name string) string {
	mark := fmt.Sprint(7001 + len(m.marks))
	m.marks[mark] = name
	return mark
}

func (m *rowMaker) word(name string) string { return "kiwi" + m.mark(name) }

func (m *rowMaker) oneOf(makers ...func() any) any { return makers[m.IntN(len(makers))]() }

func (m *rowMaker) some(item func() any) (items []any) {
	for range 1 + m.IntN(3) {
		items = append(items, item())
	}
	return items
}

func (m *rowMaker) words(name string) []any { return m.some(func() any { return m.word(name) }) }

func (m *rowMaker) text() any {
	return m.oneOf(
		func() any { return m.word("") },
		func() any { return json.Number(m.mark("")) },
		func() any { return "The shop sells " + m.word("") + " on every day but Sunday." },
		func() any { return m.word("") + " | " + m.word("") },
		func() any { return fmt.Sprintf("['%s', '%s']", m.word(""), m.word("")) },
		func() any { return m.words("") },
	)
}

func (m *rowMaker) reference() any {
	return m.oneOf(m.text, m.text,
		func() any { return object{"a": m.word(""), "b": m.words("")} },
		func() any { return []any{m.word(""), object{"a": m.word("")}} },
		func() any { return object{"role": "assistant", "content": m.word(""), "tool_calls": m.calls("args")} },
		func() any { return object{"text": m.words(""), "answer_start": []int{1}} },
	)
}

func (m *rowMaker) calls(argsKey string) []any {
	repeated := m.word("")
	calls := m.some(func() any { return object{"name": repeated, argsKey: object{"a": m.word("")}} })
	return append(calls, object{"name": m.word("")})
}

func (m *rowMaker) assertionType() string {
	types := strings.Fields(`equals contains icontains contains-all contains-any icontains-all icontains-any starts-with
		regex llm-rubric factuality model-graded-closedqa javascript python similar levenshtein g-eval is-json contains-json
		rouge-n context-recall tool-call-f1 trajectory:tool-used trajectory:tool-sequence trajectory:tool-args-match
		trajectory:goal-success trajectory:step-count unheard-of`)
	return []string{"", "not-"}[m.IntN(2)] + types[m.IntN(len(types))]
}

func (m *rowMaker) assertion() any {
	if m.IntN(8) == 0 {
		return object{"type": "assert-set", "threshold": []any{nil, 0.5}[m.IntN(2)], "assert": m.some(m.assertion)}
	}
	a := object{"type": m.assertionType()}
	maps.Copy(a, []object{{}, {}, {}, {"weight": 2}, {"weight": 0}, {"threshold": 0.5}, {"transform": "x"}}[m.IntN(7)])
	listedAs := ""
	if a["weight"] == 0 {
		listedAs = "weight 0"
	}
	a["value"] = m.oneOf(
		func() any { return m.word(listedAs) },
		func() any { return m.words(listedAs) },
		func() any { return object{"name": m.word(listedAs), "args": object{"a": 1}} },
	)
	return a
}

// rowsByFormat has, for each format that holds expectations, a row with any of them.
var rowsByFormat = map[string]func(*rowMaker) object{
	"plain": func(m *rowMaker) object {
		return object{"question": "q", "expected": m.reference(), "never": "contains: " + m.word("")}
	},
	"inspect":      func(m *rowMaker) object { return object{"input": "q", "target": m.text()} },
	"openai-evals": func(m *rowMaker) object { return object{"input": "q", "ideal": m.text()} },
	"deepeval": func(m *rowMaker) object {
		return object{
			"input": "q", "expected_output": m.text(), "expected_tools": m.calls("input_parameters"),
			"expectations": object{"must": m.words(""), "must_not": m.words("")}, "context": m.words("context"),
		}
	},
	"ragas": func(m *rowMaker) object {
		return object{
			"user_input": "q", "reference": m.text(), "reference_tool_calls": m.calls("args"),
			"reference_topics": m.words(""), "reference_contexts": m.words("reference contexts"),
			"rubrics": object{"score1_description": m.word("rubrics")},
		}
	},
	"langsmith": func(m *rowMaker) object {
		outputs := object{"a": m.reference()}
		if m.IntN(2) == 0 {
			outputs["b"] = m.reference()
		}
		return object{"inputs": object{"q": "q"}, "outputs": outputs}
	},
	"langfuse-dataset": func(m *rowMaker) object {
		return object{"datasetName": "d", "input": "q", "expectedOutput": m.reference()}
	},
	"phoenix-dataset": func(m *rowMaker) object {
		return object{"example_id": "e", "input": object{"q": "q"}, "output": object{"a": m.reference()}}
	},
	"promptfoo": func(m *rowMaker) object {
		return object{"vars": object{"q": "q"}, "threshold": []any{nil, 0.5}[m.IntN(2)], "assert": m.some(m.assertion)}
	},
	"promptfoo cells": func(m *rowMaker) object {
		return object{"q": "q", "__expected1": m.assertionType() + ":" + m.word(""), "__expected2": m.word("")}
	},
}

func asCSV(row object) string {
	headings := slices.Sorted(maps.Keys(row))
	var cells []string
	for _, heading := range headings {
		value, _ := json.Marshal(row[heading])
		text, _ := row[heading].(string)
		cells = append(cells, cmp.Or(text, string(value)))
	}
	var b strings.Builder
	_ = csv.NewWriter(&b).WriteAll([][]string{headings, cells})
	return b.String()
}

func TestEachExpectationIsCarriedOverOrListed(t *testing.T) {
	testkit.Slow(t)
	for name, makeRow := range rowsByFormat {
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 150 {
			m := &rowMaker{random, map[string]string{}}
			row := makeRow(m)
			line, _ := json.Marshal(row)
			text := string(line)
			if name == "promptfoo cells" || i%2 == 0 && name != "promptfoo" && name != "langsmith" {
				text = asCSV(row)
			}
			var conditions doc.JSON
			var listed string
			format, err := readText(text, "", func(r exchange.Record) (err error) {
				conditions, err = doc.Marshal(slices.Concat(r.Case.Must, r.Case.Never))
				listed = fmt.Sprint(r.Lost, r.Doubts, r.Skip)
				return err
			})
			if err != nil || name != "plain" && !strings.HasPrefix(name, format) {
				t.Fatalf("%s is read as %s, %v: %s", name, format, err, text)
			}
			for mark, listedAs := range m.marks {
				if !strings.Contains(string(conditions)+listed, mark) && !strings.Contains(listed, cmp.Or(listedAs, mark)) {
					t.Fatalf("%s: %s is lost in silence from\n%s\n%s\n%s", name, mark, text, conditions, listed)
				}
			}
		}
	}
}
