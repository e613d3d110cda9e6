package traffic

import (
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/sheet"
)

const traceColumn = "context.trace_id"

// isFrame recognises Phoenix's data frame of spans, saved as a table or as JSON. Its columns have dotted names.
func isFrame(src *exchange.Source) bool {
	if src.IsJSON {
		return src.First().Get(traceColumn) != nil
	}
	return src.FirstItem(frameHeadings()).Get(sheet.Key(traceColumn)) != nil
}

func frameHeadings() func(string) bool { return sheet.Among(traceColumn, "span_kind", "start_time") }

// eachFrameSpan visits each row of a frame, in the shape of Phoenix's own JSON for a span.
func eachFrameSpan(src *exchange.Source, visit func(*doc.Node) error) error {
	if src.IsJSON {
		return src.EachValue(func(n *doc.Node) error {
			if !n.At(traceColumn).Is(doc.Mapping) {
				return visit(frameSpan(n))
			}
			rows := exchange.Transposed(n, func(string) bool { return true })
			return exchange.VisitAll(rows, func(row *doc.Node) error { return visit(frameSpan(row)) })
		})
	}
	table, err := src.Table(frameHeadings())
	if err != nil {
		return err
	}
	return table.EachRow(func(cells sheet.Row) error {
		row := doc.Node{Kind: doc.Mapping, Line: cells.Line}
		for i, heading := range table.Columns {
			heading = strings.Join(strings.Fields(strings.ToLower(heading)), "_")
			row.Items = append(row.Items, doc.Node{Kind: doc.Text, Key: heading, Text: cells.Cell(i), Line: cells.Line})
		}
		return visit(frameSpan(&row))
	})
}

func frameSpan(row *doc.Node) *doc.Node {
	span := &doc.Node{Kind: doc.Mapping, Line: row.Line}
	attributes := doc.Node{Kind: doc.Mapping, Key: "attributes"}
	for _, cell := range row.Members() {
		name, isAttribute := strings.CutPrefix(cell.Key, "attributes.")
		cell.Key = strings.TrimPrefix(name, "context.")
		switch {
		case cell.Kind == doc.Null || cell.Kind == doc.Text && cell.Text == "":
		case !isAttribute:
			span.Items = append(span.Items, cell)
		case name == "llm.input_messages" && exchange.Unpack(&cell).Scalar(): // cut short; input.value may be whole
		case name == "input.value" || strings.HasSuffix(name, ".content"): // text, however it looks
			attributes.Items = append(attributes.Items, cell)
		default:
			attributes.Items = append(attributes.Items, nested(*exchange.Unpack(&cell), 0))
		}
	}
	span.Items = append(span.Items, attributes)
	return span
}

// nested spells out the dotted keys inside a cell, such as message.role.
func nested(n doc.Node, depth int) doc.Node {
	if n.Scalar() || depth == doc.MaxDepth {
		return n
	}
	tree := doc.Node{Kind: n.Kind, Key: n.Key, Line: n.Line}
	for _, item := range n.Items {
		if n.Kind == doc.Mapping {
			tree.Put(strings.Split(item.Key, "."), nested(item, depth+1))
		} else {
			tree.Items = append(tree.Items, nested(item, depth+1))
		}
	}
	return tree
}
