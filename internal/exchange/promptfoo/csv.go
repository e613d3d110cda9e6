package promptfoo

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/sheet"
)

// assertionTypes are the types that promptfoo 0.126 knows in a cell.
var assertionTypes = strings.Fields(`agent-rubric answer-relevance bleu classifier contains contains-all
	contains-any contains-html contains-json contains-sql contains-xml context-faithfulness context-recall
	context-relevance conversation-relevance cost equals factuality finish-reason g-eval gleu guardrails icontains
	icontains-all icontains-any is-html is-json is-refusal is-sql is-valid-function-call is-valid-openai-function-call
	is-valid-openai-tools-call is-xml javascript latency levenshtein llm-rubric pi meteor model-graded-closedqa
	model-graded-factuality moderation perplexity perplexity-score python regex rouge-l rouge-n rouge-s ruby
	similar:cosine similar:dot similar:euclidean similar starts-with tool-call-f1 skill-used trajectory:goal-success
	trajectory:tool-args-match trajectory:step-count trajectory:tool-sequence trajectory:tool-used trace-error-spans
	trace-span-count trace-span-duration search-rubric webhook word-count`)

// typedCell matches TYPE(THRESHOLD):VALUE, of which only the type must be there.
var typedCell = lazy.Regexp(
	`(?s)^((?:not-)?(?:` + strings.Join(assertionTypes, "|") + `))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?$`)

func isSpecialHeading(key string) bool {
	return strings.HasPrefix(key, "expected") || strings.HasPrefix(key, "metadata_") || key == "description"
}

func isExpected(heading string) bool {
	return strings.HasPrefix(strings.ToLower(heading), "__expected")
}

func hasExpectedColumn(src *exchange.Source) bool {
	if !sheet.IsZip(src.Head) && !strings.Contains(strings.ToLower(string(src.Head)), "__expected") {
		return false
	}
	table, err := src.Table(isSpecialHeading)
	return err == nil && slices.ContainsFunc(table.Columns, isExpected)
}

// readTable turns each row into the test that YAML would have for it.
func (s *suite) readTable(src *exchange.Source) error {
	table, err := src.Table(isSpecialHeading)
	if err != nil {
		return err
	}
	err = table.EachRow(func(row sheet.Row) error {
		s.tests = append(s.tests, test{Node: s.rowTest(table, row), file: src.Name, refs: s.refs})
		return nil
	})
	s.src.Warnings = append(s.src.Warnings, table.Notes...)
	return err
}

func (s *suite) rowTest(table *sheet.Table, row sheet.Row) *doc.Node {
	var own, vars, asserts, options, metadata []doc.Node
	for i, heading := range table.Columns {
		name := strings.ToLower(heading)
		cell := row.Cell(i)
		trimmed := strings.TrimSpace(cell)
		switch {
		case !strings.HasPrefix(name, "__") && (heading != "" || trimmed != ""):
			vars = append(vars, text(cmp.Or(heading, "column_"+strconv.Itoa(i+1)), cell))
		case trimmed == "" || name == "__metric" || strings.HasPrefix(name, "__config:"):
		case isExpected(name):
			asserts = append(asserts, s.cellAssertion(trimmed, table.Name, row.Line))
		case name == "__prefix" || name == "__suffix":
			options = append(options, text(name[2:], cell))
		case name == "__description" || name == "__threshold":
			own = append(own, text(name[2:], cell))
		case name == "__provideroutput":
			own = append(own, text("providerOutput", cell))
		case strings.HasPrefix(name, "__metadata:"):
			metadata = append(metadata, metadataCell(heading[len("__metadata:"):], cell))
		default:
			vars = append(vars, text(heading, cell))
		}
	}
	for i := range asserts {
		column := slices.IndexFunc(table.Columns, func(heading string) bool {
			return heading == "__config:__expected"+strconv.Itoa(i+1)+":threshold" ||
				i == 0 && heading == "__config:__expected:threshold"
		})
		if cell := strings.TrimSpace(row.Cell(column)); cell != "" {
			asserts[i].Items = merge(asserts[i].Items, []doc.Node{text("threshold", cell)})
		}
	}
	own = append(own, mapping("vars", vars...), list("assert", asserts...))
	own = append(own, mapping("options", options...), mapping("metadata", metadata...))
	return &doc.Node{Kind: doc.Mapping, Line: row.Line, Items: own}
}

func metadataCell(key, cell string) doc.Node {
	key, isList := strings.CutSuffix(key, "[]")
	if !isList {
		return text(key, cell)
	}
	items := list(key)
	for item := range strings.SplitSeq(strings.ReplaceAll(cell, `\,`, "\x00"), ",") {
		items.Items = append(items.Items, text("", strings.ReplaceAll(strings.TrimSpace(item), "\x00", ",")))
	}
	return items
}

func (s *suite) cellAssertion(cell, file string, line int) doc.Node {
	kind, value := "equals", cell
	prefix, rest, hasColon := strings.Cut(cell, ":")
	switch parts := typedCell().FindStringSubmatch(cell); {
	case hasColon && (prefix == "fn" || prefix == "eval") || strings.HasPrefix(cell, filePrefix) && isCode(cell):
		kind = "javascript"
	case hasColon && prefix == "grade":
		kind, value = "llm-rubric", rest
	case parts != nil:
		threshold := parts[2]
		if base := strings.TrimPrefix(parts[1], "not-"); base == "cost" || base == "latency" || base == "levenshtein" {
			threshold = cmp.Or(threshold, "0.75")
		}
		return mapping("", text("type", parts[1]), text("value", strings.TrimSpace(parts[3])), text("threshold", threshold))
	case hasColon && len(prefix) > 4:
		if meant := fault.Nearest(prefix, assertionTypes); meant != "" {
			s.src.Warn("%s:%d: as in promptfoo, %.40q must equal the whole output; was %s meant?", file, line, cell, meant)
		}
	}
	return mapping("", text("type", kind), text("value", value))
}

// splitCommas reads the list in a text such as `a, "b, c"`.
func splitCommas(text string) ([]string, error) {
	var items []string
	for {
		text = strings.TrimLeft(text, ", \t\r\n")
		if text == "" {
			return items, nil
		}
		if text[0] != '"' {
			item, rest, _ := strings.Cut(text, ",")
			items = append(items, strings.TrimSpace(item))
			text = rest
			continue
		}
		quoted := quotedItem().FindStringSubmatch(text)
		if quoted == nil {
			return nil, errors.New("a quoted item of its list is not closed, or not followed by a comma")
		}
		items = append(items, strings.NewReplacer(`\"`, `"`, `""`, `"`, `\\`, `\`).Replace(quoted[1]))
		text = text[len(quoted[0]):]
	}
}

var quotedItem = lazy.Regexp(`(?s)^"((?:\\.|""|[^"\\])*)"\s*(?:,|$)`)
