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

// Lookup finds single trials in a run's log. It keeps where they lie, not their text.
type Lookup struct {
	store *Store
	path  string
	size  int64 // of the file when it was indexed
	index logIndex
}

// Lookup returns the lookup for a run whose trials are on this machine.
func (st *Store) Lookup(r *Run) (*Lookup, error) {
	path, err := st.LogPath(r)
	if err != nil {
		return nil, err
	}
	return &Lookup{store: st, path: path, size: -1}, nil
}

// Transcript returns a trial with its text, or nil if the log lacks it. It does not ask who may see it.
func (l *Lookup) Transcript(caseID string, repeat int) (*Transcript, error) {
	file, err := os.Open(l.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() != l.size { // read for the first time, or resumed since
		l.size = info.Size()
		l.index, err = skimLog(file)
	}
	var t *Transcript
	if err == nil {
		t, err = l.index.read(file, trialKey{caseID, repeat}, l.store.vault())
	}
	if err == nil {
		return t, nil
	}
	// The log is encrypted or damaged, so only reading all of it finds each trial's last whole line.
	if l.index, err = indexLog(io.NewSectionReader(file, 0, l.size), l.store.vault()); err != nil {
		l.size = -1
		return nil, err
	}
	return l.index.read(file, trialKey{caseID, repeat}, l.store.vault())
}

// skimLog is indexLog for a log that is neither encrypted nor torn, and fails on any other. It reads
// only the start of each line, so it takes little longer for long outputs.
func skimLog(file io.Reader) (logIndex, error) {
	index := logIndex{spans: map[trialKey]span{}}
	lines := bufio.NewReaderSize(file, 256<<10)
	for {
		part, err := lines.ReadSlice('\n')
		t := trialAtStart(part)
		size := len(part)
		for errors.Is(err, bufio.ErrBufferFull) {
			part, err = lines.ReadSlice('\n')
			size += len(part)
		}
		switch {
		case errors.Is(err, io.EOF):
			return index, nil
		case err != nil:
			return index, err
		case t == nil:
			return index, errTorn
		}
		index.add(t, size)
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
