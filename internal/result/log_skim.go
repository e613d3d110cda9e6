package result

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/doc"
)

// Skim is Lookup for a few trials of a large log that is not encrypted. It reads
// only the start of each line, so it takes little longer for long outputs.
func (st *Store) Skim(r *Run) (*Lookup, error) {
	l, err := st.Lookup(r)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(l.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	l.index = logIndex{spans: map[trialKey]span{}}
	lines := bufio.NewReaderSize(file, 256<<10)
	for {
		part, err := lines.ReadSlice('\n')
		t, size := trialAtStart(part), len(part)
		for errors.Is(err, bufio.ErrBufferFull) {
			part, err = lines.ReadSlice('\n')
			size += len(part)
		}
		switch {
		case errors.Is(err, io.EOF):
			l.size = l.index.end + int64(size)
			return l, nil
		case err != nil:
			return nil, err
		case t == nil:
			return l, nil // Transcript then reads the log in full
		}
		l.index.add(t, size)
	}
}

// trialAtStart returns a trial with only the case and repeat that open its line, or nil.
func trialAtStart(line []byte) *Transcript {
	const member = `,"repeat":`
	id, rest, found := bytes.Cut(line, []byte(member))
	digits := len(rest) - len(bytes.TrimLeft(rest, "0123456789"))
	var t Transcript
	if !found || json.Unmarshal(append(bytes.Clone(line[:len(id)+len(member)+digits]), '}'), &t, doc.Records) != nil {
		return nil
	}
	return &t
}
