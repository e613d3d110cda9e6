package result

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// storedRows is a run's per-case results, or an envelope that holds them. They are
// stored by column, with a space between cases: hundreds of runs then read quickly,
// and each case, which runs share, is decoded once.
type storedRows struct {
	Cases       []jsontext.Value `json:"cases,omitzero"`
	Marks       string           `json:"marks,omitempty"`        // a letter for each trial
	Outputs     string           `json:"outputs,omitempty"`      // a digest for each trial, with commas between
	Latencies   string           `json:"latencies,omitempty"`    // likewise, in milliseconds
	FirstTokens string           `json:"first_tokens,omitempty"` // likewise
	Crashed     string           `json:"crashed,omitempty"`      // the repeats that crashed, with commas between
	Reused      string           `json:"reused,omitempty"`       // likewise
	Criteria    doc.Map[string]  `json:"criteria,omitzero"`      // ROW:MARKS for each row that has the criterion
	Fields      doc.Map[string]  `json:"fields,omitzero"`        // likewise
	Scores      doc.Map[string]  `json:"scores,omitzero"`        // a value for each trial, with commas between
	Costs       string           `json:"costs,omitempty"`        // likewise
	Spend       Spend            `json:"spend,omitzero"`

	Rechecks map[string]*Recheck `json:"rechecks,omitempty"` // by case

	// In place of all that: the same, encrypted or packed.
	Age    []byte `json:"age,omitempty"`
	Packed []byte `json:"packed,omitempty"`
}

// marks holds the letter of each trial in markedTrials.
const marks = "pfFxeEwW-"

var markedTrials = [len(marks)]Trial{
	{Verdict: check.Pass},
	{Verdict: check.Fail},
	{Verdict: check.Fail, Critical: true},
	{Verdict: check.Fail, MayBeCritical: true},
	{Verdict: check.Error},
	{Verdict: check.Error, MayBeCritical: true},
	{Verdict: check.Pending},
	{Verdict: check.Pending, MayBeCritical: true},
	{},
}

var errMarks = errors.New("its marks do not fit its cases")

// Marks returns the trials' verdicts as a result file has them, a letter each.
func (ts Trials) Marks() string {
	letters := make([]byte, len(ts))
	for i, t := range ts {
		marked := Trial{Verdict: t.Verdict, Critical: t.Critical, MayBeCritical: t.MayBeCritical}
		letters[i] = marks[slices.Index(markedTrials[:], marked)]
	}
	return string(letters)
}

// ParseMarks is the reverse of Marks.
func ParseMarks(letters string) (Trials, error) { return appendMarked(nil, letters) }

func appendMarked(trials Trials, letters string) (Trials, error) {
	for i := range len(letters) {
		at := strings.IndexByte(marks, letters[i])
		if at < 0 {
			return nil, errMarks
		}
		trials = append(trials, markedTrials[at])
	}
	return trials, nil
}

// encodeRows writes a case on each line, so that git stores a run as a small change.
func (r *Run) encodeRows() ([]byte, error) {
	const usualRowSize = 200
	buf := bytes.NewBuffer(make([]byte, 0, len(r.Rows)*usualRowSize))
	buf.WriteString(`{"cases": [`)
	rechecks := map[string]*Recheck{}
	for i, row := range r.Rows {
		if row.Recheck != nil {
			rechecks[row.ID] = row.Recheck
		}
		if i > 0 {
			buf.WriteByte(',')
		}
		buf.WriteByte('\n')
		if err := json.MarshalWrite(buf, row.Case, doc.Records); err != nil {
			return nil, err
		}
	}
	rest, err := json.Marshal(storedRows{
		Marks:       r.column(Trials.Marks),
		Outputs:     r.column(eachTrial(func(t Trial) string { return string(t.Output) })),
		Latencies:   r.column(eachTrial(encodeLatency)),
		FirstTokens: r.column(eachTrial(encodeFirstToken)),
		Crashed:     r.column(repeatsWhere(func(t Trial) bool { return t.Crashed })),
		Reused:      r.column(repeatsWhere(func(t Trial) bool { return t.Reused })),
		Criteria:    r.encodeParts(r.Criteria),
		Fields:      r.encodeParts(r.Fields),
		Scores:      r.encodeScores(),
		Costs:       r.encodeCosts(),
		Spend:       r.Spend,
		Rechecks:    rechecks,
	}, jsontext.WithIndent("  "), json.Deterministic(true), doc.Records)
	if err != nil {
		return nil, err
	}
	buf.WriteString("\n]")
	if string(rest) != "{}" {
		buf.WriteByte(',')
	}
	buf.Write(rest[1:])
	return buf.Bytes(), nil
}

// column joins a cell for each row, and is "" if none holds anything.
func (r *Run) column(cell func(Trials) string) string {
	cells := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		cells[i] = cell(row.Trials)
	}
	joined := strings.Join(cells, " ")
	if strings.Trim(joined, " ,") == "" {
		return ""
	}
	return joined
}

func eachTrial(value func(Trial) string) func(Trials) string {
	var values []string
	return func(trials Trials) string {
		values = values[:0]
		for _, t := range trials {
			values = append(values, value(t))
		}
		return strings.Join(values, ",")
	}
}

func encodeLatency(t Trial) string {
	if t.LatencyMS <= 0 {
		return ""
	}
	return strconv.FormatFloat(t.LatencyMS, 'f', -1, 64)
}

func encodeFirstToken(t Trial) string {
	if t.FirstTokenMS <= 0 {
		return ""
	}
	return strconv.FormatFloat(float64(t.FirstTokenMS), 'f', -1, 32)
}

func repeatsWhere(holds func(Trial) bool) func(Trials) string {
	return func(trials Trials) string {
		var repeats []string
		for repeat, t := range trials {
			if holds(t) {
				repeats = append(repeats, strconv.Itoa(repeat))
			}
		}
		return strings.Join(repeats, ",")
	}
}

// markRepeats is the reverse of repeatsWhere.
func markRepeats(cell string, trials Trials, mark func(*Trial)) {
	for cell != "" {
		if repeat, err := strconv.Atoi(cutFirst(&cell, ",")); err == nil && repeat >= 0 && repeat < len(trials) {
			mark(&trials[repeat])
		}
	}
}

func (r *Run) encodeParts(parts Parts) (encoded doc.Map[string]) {
	if len(parts) == 0 {
		return nil
	}
	place := make(map[string]int, len(r.Rows))
	for i, row := range r.Rows {
		place[row.ID] = i
	}
	for _, part := range parts {
		cells := make([]string, len(part.Value))
		for i, row := range part.Value {
			cells[i] = strconv.Itoa(place[row.ID]) + ":" + row.Trials.Marks()
		}
		encoded = append(encoded, doc.Entry[string]{Name: part.Name, Value: strings.Join(cells, " ")})
	}
	return encoded
}

// decodeRows gives the run its rows. cases are those of stored, already decoded.
func (r *Run) decodeRows(stored storedRows, cases []*Case) (err error) {
	if len(cases) > 0 && strings.Count(stored.Marks, " ") != len(cases)-1 {
		return errMarks
	}
	all := make(Trials, 0, len(stored.Marks)-strings.Count(stored.Marks, " ")) // one allocation for every row
	r.Rows = make([]Row, len(cases))
	for i, c := range cases {
		start := len(all)
		if all, err = appendMarked(all, cutFirst(&stored.Marks, " ")); err != nil {
			return err
		}
		r.Rows[i] = Row{Case: c, Trials: slices.Clip(all[start:]), Recheck: stored.Rechecks[c.ID]}
		stored.fillNext(r.Rows[i].Trials)
	}
	if r.Criteria, err = r.decodeParts(stored.Criteria); err != nil {
		return err
	}
	if err := r.decodeMeasures(stored); err != nil {
		return err
	}
	r.Spend = stored.Spend
	r.whyNoRows = nil
	r.Fields, err = r.decodeParts(stored.Fields)
	return err
}

// fillNext takes the next row's cells off the columns, into its trials.
func (stored *storedRows) fillNext(trials Trials) {
	outputs, latencies := cutFirst(&stored.Outputs, " "), cutFirst(&stored.Latencies, " ")
	firstTokens := cutFirst(&stored.FirstTokens, " ")
	for i := range trials {
		trials[i].Output = set.Digest(cutFirst(&outputs, ","))
		if latency := cutFirst(&latencies, ","); latency != "" {
			trials[i].LatencyMS, _ = strconv.ParseFloat(latency, 64)
		}
		if text := cutFirst(&firstTokens, ","); text != "" {
			ms, _ := strconv.ParseFloat(text, 32)
			trials[i].FirstTokenMS = float32(ms)
		}
	}
	markRepeats(cutFirst(&stored.Crashed, " "), trials, func(t *Trial) { t.Crashed = true })
	markRepeats(cutFirst(&stored.Reused, " "), trials, func(t *Trial) { t.Reused = true })
}

// cutFirst takes what comes before the separator off the text.
func cutFirst(text *string, separator string) (first string) {
	first, *text, _ = strings.Cut(*text, separator)
	return first
}

func (r *Run) decodeParts(stored doc.Map[string]) (parts Parts, err error) {
	for _, part := range stored {
		var rows []Row
		for cell := range strings.FieldsSeq(part.Value) {
			i, badPlace := strconv.Atoi(cutFirst(&cell, ":"))
			trials, badMarks := ParseMarks(cell)
			if badPlace != nil || badMarks != nil || i < 0 || i >= len(r.Rows) || len(trials) != len(r.Rows[i].Trials) {
				return nil, errMarks
			}
			rows = append(rows, Row{Case: r.Rows[i].Case, Trials: trials})
		}
		parts = append(parts, doc.Entry[[]Row]{Name: part.Name, Value: rows})
	}
	return parts, nil
}

// casePool shares decoded cases between runs. Most of a result file is its list of
// cases, and most of that is the same as in the run before.
type casePool struct {
	mu     sync.Mutex
	byJSON map[string]*Case
}

// takeCases takes the list of cases out of a file that is laid out as encodeRows writes it,
// with a case on each line, so that lines seen before need no parsing. Any other file
// comes back whole.
func (p *casePool) takeCases(data []byte) (cases []*Case, rest []byte) {
	const opening = `{"cases": [`
	before, after, _ := bytes.Cut(data, []byte(opening))
	list, _, found := bytes.Cut(after, []byte("\n]"))
	if !found {
		return nil, data
	}
	lines := make([]jsontext.Value, 0, bytes.Count(list, []byte("\n")))
	for line := range bytes.Lines(bytes.TrimSpace(list)) {
		lines = append(lines, bytes.TrimRight(line, ",\r\n"))
	}
	cases, err := p.decode(lines)
	if err != nil {
		return nil, data
	}
	return cases, slices.Concat(before, []byte(opening), after[len(list):])
}

func (p *casePool) decode(values []jsontext.Value) ([]*Case, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	cases := make([]*Case, len(values))
	for i, value := range values {
		if cases[i] = p.byJSON[string(value)]; cases[i] != nil {
			continue
		}
		if err := json.Unmarshal(value, &cases[i]); err != nil {
			return nil, err
		}
		if cases[i] == nil {
			return nil, errors.New("a case is missing")
		}
		p.byJSON[string(value)] = cases[i]
	}
	return cases, nil
}
