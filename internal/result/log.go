package result

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// Log is a run's trials, open for appending. A trial is one line, written in one
// call, so it outlives a killed process. A later line replaces an earlier one for
// the same trial. Append and Stored are safe for concurrent use.
type Log struct {
	store  *Store
	run    *Run
	path   string
	file   *os.File
	unlock func()
	synced atomic.Int64 // when, in seconds

	mu    sync.Mutex
	index logIndex

	earlier int64 // its size when it was opened
}

// OpenLog opens a run's log, creating it if need be, and notes the run as unfinished.
// Only one command at a time can have a log open.
func (st *Store) OpenLog(r *Run) (*Log, error) {
	if r.Log == "" {
		r.Log = r.ID
	}
	path, err := st.set.PrepareLocal(logDir, r.Log+".jsonl")
	if err != nil {
		return nil, err
	}
	unlock, err := disk.TryLock(path + ".lock")
	if errors.Is(err, disk.ErrBusy) {
		return nil, fault.Refused("the run %s is still going in another command", r.Name)
	} else if err != nil {
		return nil, err
	}
	r.Unfinished = true
	l := &Log{store: st, run: r, path: path, unlock: unlock}
	l.synced.Store(time.Now().Unix())
	if err := l.open(); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Log) open() (err error) {
	if l.file, err = os.OpenFile(l.path, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	if l.index, err = indexLog(l.file, l.store.vault()); err != nil {
		return err
	}
	if err := l.file.Truncate(l.index.end); err != nil {
		return err
	}
	l.earlier = l.index.end
	plan := *l.run
	plan.Totals = nil
	data, err := plan.encode(nil)
	if err != nil {
		return err
	}
	return l.store.writeLocal(data, logDir, l.run.Log+".json")
}

// Append adds a trial.
func (l *Log) Append(t *Transcript) error {
	line, err := json.Marshal(t, doc.Records)
	if s := l.store.set; err == nil && s.Header.Locks(l.run.Drawer) {
		line, err = encrypt(s.Vault(), line)
	}
	if err != nil {
		return err
	}
	line = append(line, '\n')
	l.mu.Lock()
	if _, err = l.file.WriteAt(line, l.index.end); err == nil {
		l.index.add(t, len(line))
	}
	l.mu.Unlock()
	if now := time.Now().Unix(); err == nil && l.synced.Swap(now) != now {
		err = l.file.Sync() // so that a power cut costs a second's trials at most
	}
	if err != nil {
		return fmt.Errorf("saving a trial: %w", err)
	}
	return nil
}

// Has reports whether there is a line for a trial.
func (l *Log) Has(caseID string, repeat int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, ok := l.index.spans[trialKey{caseID, repeat}]
	return ok
}

// Tried reports whether this command has written a trial's last line.
func (l *Log) Tried(caseID string, repeat int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	at, ok := l.index.spans[trialKey{caseID, repeat}]
	return ok && at.offset >= l.earlier
}

// Stored returns the last line for a trial, or nil.
func (l *Log) Stored(caseID string, repeat int) (*Transcript, error) {
	l.mu.Lock()
	at, ok := l.index.spans[trialKey{caseID, repeat}]
	l.mu.Unlock()
	if !ok {
		return nil, nil
	}
	return at.read(l.file, l.store.vault())
}

// Finish saves the run's result, and leaves each trial in the log once. The note of the
// run stays, so that resuming can write the result again if git clean removes it.
func (l *Log) Finish() error {
	if err := l.file.Sync(); err != nil {
		return err
	}
	if err := l.store.Save(l.run); err != nil {
		return err
	}
	if l.index.lines > len(l.index.spans) {
		_ = l.compact() // on a full disk the log stays as it is, and reads the same
	}
	return nil
}

func (l *Log) compact() error {
	r, w := io.Pipe()
	go func() {
		out := bufio.NewWriter(w)
		var err error
		for _, at := range l.index.inOrder() {
			if _, err = io.Copy(out, io.NewSectionReader(l.file, at.offset, int64(at.size))); err != nil {
				break
			}
		}
		w.CloseWithError(errors.Join(err, out.Flush(), l.file.Close()))
	}()
	defer r.Close()
	return disk.WriteFrom(l.path, r)
}

// Discard removes a log, and the note of its run, that never came to hold a paid-for trial.
func (l *Log) Discard() {
	_ = os.Remove(l.store.set.Path(set.LocalDir, logDir, l.run.Log+".json"))
	_ = l.file.Close()
	_ = os.Remove(l.path)
	l.run.Unfinished = false
}

// Close lets other commands have the log.
func (l *Log) Close() {
	if l.file != nil {
		_ = l.file.Close()
	}
	l.unlock()
	if !l.run.Unfinished {
		_ = os.Remove(l.path + ".lock")
	}
}
