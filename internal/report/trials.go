package report

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange/formats"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/sheet"
)

// flatRow is a trial by column. A value that is not known is null.
type flatRow = doc.Map[doc.JSON]

// ExportTrials writes a dev run with one flat row for each trial, as csv, jsonl or xlsx.
func ExportTrials(rs *records.Records, run string, o formats.ExportOptions) (*formats.Exported, error) {
	format := strings.ToLower(cmp.Or(o.To, strings.TrimPrefix(filepath.Ext(o.File), ".")))
	if !slices.Contains([]string{"csv", "jsonl", "xlsx"}, format) {
		return nil, fault.Bad("a run is exported as csv, jsonl or xlsx").WithHint("name one with --to")
	}
	if err := o.Check(rs.Set); err != nil {
		return nil, err
	}
	r, err := rs.FindOnDev(run)
	if err != nil {
		return nil, err
	}
	e := &formats.Exported{Format: format, File: o.File, Warnings: []string{}}
	log, err := rs.Store.Lookup(r)
	if errors.Is(err, result.ErrNoTrials) {
		e.Warnings = append(e.Warnings, "the outputs of "+r.Name+" are not on this machine, so the rows have none")
	} else if err != nil {
		return nil, err
	}
	var rows []flatRow
	for _, row := range access.Rows(rs.Set, r) {
		if len(o.Capabilities) > 0 && !slices.Contains(o.Capabilities, row.Capability) {
			continue
		}
		for repeat := range row.Trials {
			var t *result.Transcript
			if log != nil {
				if t, err = log.Transcript(row.ID, repeat); err != nil {
					return nil, err
				}
			}
			rows = append(rows, flatten(rs, r, row, repeat, t))
		}
	}
	e.Count = len(rows)
	e.Content, err = encodeRows(rows, format)
	return e, err
}

// flatten takes a transcript that is nil if the run's outputs are elsewhere.
func flatten(rs *records.Records, r *result.Run, row result.Row, repeat int, t *result.Transcript) (flat flatRow) {
	const null doc.JSON = "null"
	add := func(name string, value doc.JSON) { flat = append(flat, doc.Entry[doc.JSON]{Name: name, Value: value}) }
	addIf := func(known bool, name string, value doc.JSON) {
		if !known {
			value = null
		}
		add(name, value)
	}
	number := func(value float64) doc.JSON { return doc.JSON(strconv.FormatFloat(value, 'f', -1, 64)) }
	trial := row.Trials[repeat]
	var o decide.Output
	var spend result.Spend // that of failed attempts too, so that the rows add up to the run's
	if t != nil {
		o, spend = decide.OutputOf(t, row.Trials), t.Spend()
	}
	input := null
	if c := rs.Set.Case(row.ID); c != nil && c.InputDigest == row.InputDigest {
		input = doc.Quote(requestText(c))
	}
	answered := t != nil && t.Reply != nil
	why := strings.Join(decide.CaseOutputs{Outputs: []decide.Output{o}}.Why(), "\n")
	calls, _ := doc.Marshal(o.ToolCalls)

	add("run", doc.Quote(r.Name))
	add("system", doc.Quote(r.System.Name))
	add("case", doc.Quote(row.ID))
	add("capability", doc.Quote(row.Capability))
	add("family", doc.Quote(row.FamilyID()))
	add("in_headline", doc.JSON(strconv.FormatBool(row.InHeadline())))
	add("repeat", number(float64(repeat)))
	add("verdict", doc.Quote(string(trial.Verdict)))
	add("critical", doc.JSON(strconv.FormatBool(trial.Critical)))
	add("reused", doc.JSON(strconv.FormatBool(trial.Reused)))
	add("input", input)
	addIf(answered, "output", doc.Quote(o.Output))
	addIf(len(o.ToolCalls) > 0, "tool_calls", doc.Quote(string(calls)))
	addIf(why != "", "why", doc.Quote(why))
	addIf(spend.Cost != nil, "cost", number(*cmp.Or(spend.Cost, new(0.0))))
	addIf(trial.LatencyMS > 0, "latency_ms", number(trial.LatencyMS))
	addIf(spend.Tokens.Input > 0, "input_tokens", number(float64(spend.Tokens.Input)))
	addIf(spend.Tokens.Output > 0, "output_tokens", number(float64(spend.Tokens.Output)))
	for _, name := range r.Scores.Names() {
		score, applies := trial.Score(name)
		if flat.Has(name) {
			name = "score_" + name
		}
		addIf(applies && !score.Missing, name, number(score.Value))
	}
	return flat
}

func encodeRows(rows []flatRow, format string) ([]byte, error) {
	var content bytes.Buffer
	table := sheet.Sheet{Name: "Trials"}
	for i, row := range rows {
		if format == "jsonl" {
			line, err := doc.Marshal(row)
			if err != nil {
				return nil, err
			}
			content.WriteString(string(line) + "\n")
			continue
		}
		cells := make([]string, len(row))
		for column, cell := range row {
			if i == 0 {
				table.Columns = append(table.Columns, sheet.Column{Heading: cell.Name})
			}
			if cell.Value != "null" {
				cells[column] = cell.Value.Text()
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	var err error
	switch format {
	case "csv":
		err = table.WriteCSV(&content)
	case "xlsx":
		err = table.WriteXLSX(&content)
	}
	return content.Bytes(), err
}
