package result

import (
	"errors"
	"os"
)

// Lookup finds single trials in a run's log. It keeps where they lie, not their text.
type Lookup struct {
	store *Store
	path  string
	size  int64
	index logIndex
}

// Lookup returns the lookup for a run whose trials are on this machine.
func (st *Store) Lookup(r *Run) (*Lookup, error) {
	path, err := st.LogPath(r)
	return &Lookup{store: st, path: path, size: -1}, err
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
		if l.index, err = indexLog(file, l.store.vault()); err != nil {
			return nil, err
		}
		l.size = info.Size()
	}
	at, ok := l.index.spans[trialKey{caseID, repeat}]
	if !ok {
		return nil, nil
	}
	t, err := at.read(file, l.store.vault())
	if errors.Is(err, errTorn) {
		return nil, nil
	}
	return t, err
}
