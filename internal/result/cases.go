package result

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// casePool shares decoded cases between runs. Most of a result file is its list of
// cases, and most of that is the same as in the run before.
type casePool struct {
	mu     sync.Mutex
	byJSON map[string]*Case
}

// cut takes the list of cases out of a file that is laid out as encodeRows writes it,
// with a case on each line, so that lines seen before need no parsing. Any other file
// comes back whole.
func (p *casePool) cut(data []byte) (cases []*Case, rest []byte) {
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
