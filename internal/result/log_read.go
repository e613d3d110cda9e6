package result

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"iter"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

type trialKey struct {
	caseID string
	repeat int
}

// span is where a line lies in a log.
type span struct {
	offset int64
	size   int
}

// logIndex finds the last line for each trial.
type logIndex struct {
	spans map[trialKey]span
	lines int
	end   int64 // of the last whole line
}

func (x *logIndex) add(t *Transcript, size int) {
	if t != nil {
		x.spans[trialKey{t.Case, t.Repeat}] = span{x.end, size}
	}
	x.lines++
	x.end += int64(size)
}

func (x *logIndex) inOrder() []span {
	return slices.SortedFunc(maps.Values(x.spans), func(a, b span) int { return cmp.Compare(a.offset, b.offset) })
}

var errTorn = errors.New("a line of the trial log is damaged")

// indexLog passes over torn lines: their trials count as not yet tried.
func indexLog(r io.Reader, vault *set.Vault) (logIndex, error) {
	index := logIndex{spans: map[trialKey]span{}}
	lines := bufio.NewReaderSize(r, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return index, nil
		} else if err != nil {
			return index, err
		}
		t, err := decodeTrial(line, vault)
		if err != nil && !errors.Is(err, errTorn) {
			return index, err
		}
		index.add(t, len(line))
	}
}

// read returns the last line for a trial, or nil.
func (x *logIndex) read(file io.ReaderAt, key trialKey, vault *set.Vault) (*Transcript, error) {
	at, ok := x.spans[key]
	if !ok {
		return nil, nil
	}
	return at.read(file, vault)
}

func (at span) read(file io.ReaderAt, vault *set.Vault) (*Transcript, error) {
	line := make([]byte, at.size)
	if _, err := file.ReadAt(line, at.offset); err != nil {
		return nil, err
	}
	return decodeTrial(line, vault)
}

func decodeTrial(line []byte, vault *set.Vault) (*Transcript, error) {
	var stored struct {
		Transcript
		set.Envelope
	}
	if err := json.Unmarshal(line, &stored, doc.Records); err != nil {
		return nil, errTorn
	}
	if stored.Age == nil {
		return &stored.Transcript, nil
	}
	plain, err := vault.Open(stored.Age)
	if err != nil {
		return nil, err
	}
	return decodeTrial(plain, vault)
}

// ErrNoTrials is in the chain of the error for a run whose outputs are not here.
var ErrNoTrials = errors.New("outputs are not on this machine")

// LogPath returns the file that holds a run's trials.
func (st *Store) LogPath(r *Run) (string, error) {
	paths := []string{localBeside(r.Path, logDir, r.Log+".jsonl")}
	if st.set != nil {
		paths = slices.Insert(paths, 0, st.set.Path(set.LocalDir, logDir, r.Log+".jsonl"))
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	if r.Source != "" {
		return "", fault.Bad("%s was imported, so its %w", r.Name, ErrNoTrials)
	}
	return "", fault.Bad("%s: its %w", r.Name, ErrNoTrials).
		WithHint("they stay in %s/%s/ where it ran; copy that folder here, or run the system again", set.LocalDir, logDir)
}

// Begun reports whether a run has graded any trial.
func (st *Store) Begun(r *Run) bool {
	for t, err := range st.Transcripts(r) {
		if err == nil && t.Graded() && t.Reply != nil {
			return true
		}
	}
	return false
}

// Transcripts yields each of a run's trials once, one at a time, in the order in which
// they finished. It does not ask who may see them.
func (st *Store) Transcripts(r *Run) iter.Seq2[*Transcript, error] {
	return func(yield func(*Transcript, error) bool) {
		if err := st.eachTrial(r, yield); err != nil {
			yield(nil, err)
		}
	}
}

func (st *Store) eachTrial(r *Run, yield func(*Transcript, error) bool) error {
	path, err := st.LogPath(r)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	index, err := indexLog(file, st.vault())
	if err != nil {
		return err
	}
	for _, at := range index.inOrder() {
		t, err := at.read(file, st.vault())
		if err != nil || !yield(t, nil) {
			return err
		}
	}
	return nil
}
