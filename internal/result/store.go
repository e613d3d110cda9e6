package result

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/set"
)

// The folders below the set's local one.
const (
	logDir  = "trials" // ID.jsonl is a trial log, and ID.json the run that writes it
	rowsDir = "rows"   // the rows of protected runs, while the set is not locked
)

// Store is a set's runs.
type Store struct {
	set   *set.Set // nil for files outside any set
	cases casePool
}

// NewStore returns the runs of s. With a nil set it can only ReadFile.
func NewStore(s *set.Set) *Store {
	return &Store{set: s, cases: casePool{byJSON: map[string]*Case{}}}
}

// Save works out a finished run's totals and writes its result file.
func (st *Store) Save(r *Run) error {
	r.UpdateTotals()
	rows, err := r.encodeRows()
	if err == nil && r.Pinned {
		rows, err = pack(rows)
	}
	switch {
	case err != nil || !r.Drawer.Protected():
	case st.set.Header.Locks(r.Drawer):
		rows, err = encrypt(st.set.Vault(), rows)
	case !r.Pinned:
		err = st.writeLocal(rows, rowsDir, r.ID+".json")
		rows = nil
	}
	if err != nil {
		return err
	}
	data, err := r.encode(rows)
	if err != nil {
		return err
	}
	r.Unfinished = false
	r.Path = st.set.Path(set.ResultsDir, fmt.Sprintf("%s-%s-%s.json", r.Date(), slug(r.System.Name), r.ID))
	return disk.Write(r.Path, data)
}

func (st *Store) writeLocal(data []byte, names ...string) error {
	path, err := st.set.PrepareLocal(names...)
	if err != nil {
		return err
	}
	return disk.Write(path, data)
}

// List returns the finished runs without their rows, oldest first. A run that was
// resumed is there once, as it last ended.
func (st *Store) List() ([]*Run, error) {
	return readAll(st.set.Path(set.ResultsDir), readWithoutRows)
}

// All is List with the rows of every run that has them at hand.
func (st *Store) All() ([]*Run, error) {
	return readAll(st.set.Path(set.ResultsDir), st.ReadFile)
}

func readAll(dir string, read func(path string) (*Run, error)) ([]*Run, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return path.Ext(e.Name()) != ".json" || strings.HasPrefix(e.Name(), ".")
	})
	runs := make([]*Run, len(entries))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, entry := range entries {
		group.Go(func() (err error) {
			runs[i], err = read(filepath.Join(dir, entry.Name()))
			if errors.Is(err, fs.ErrNotExist) { // another command has just discarded it
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(r *Run) bool { return r == nil })
	slices.SortFunc(runs, byAge)
	replaced := map[string]bool{}
	for _, r := range runs {
		replaced[r.Resumes] = true
	}
	runs = slices.DeleteFunc(runs, func(r *Run) bool { return replaced[r.ID] })
	return slices.CompactFunc(runs, func(a, b *Run) bool { return a.ID == b.ID }), nil
}

func byAge(a, b *Run) int {
	return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID))
}

// ReadFile reads a result file, with its rows if they are at hand.
func (st *Store) ReadFile(path string) (*Run, error) {
	data, err := disk.ReadText(path)
	if err != nil {
		return nil, err
	}
	cases, rest := st.cases.takeCases(data)
	stored, err := decodeFile(path, rest)
	if err != nil {
		return nil, err
	}
	err = st.readRows(stored, cases)
	if errors.Is(err, set.ErrNoKey) || errors.Is(err, errRowsElsewhere) {
		stored.whyNoRows = err
	} else if err != nil {
		return nil, damaged(path, err)
	}
	return stored.Run, nil
}

var errRowsElsewhere = errors.New("they stay in " + set.LocalDir + "/ where it ran; " +
	"with --pin, or in a locked set, they travel with the result")

// readRows finds a run's rows in its file or in the local folder, plain or encrypted.
func (st *Store) readRows(stored file, cases []*Case) error {
	rows := stored.Rows
	if rows == nil {
		data, err := os.ReadFile(localBeside(stored.Path, rowsDir, stored.ID+".json"))
		if err != nil && st.set != nil {
			data, err = os.ReadFile(st.set.Path(set.LocalDir, rowsDir, stored.ID+".json"))
		}
		if err != nil {
			return errRowsElsewhere
		}
		cases, data = st.cases.takeCases(data)
		if json.Unmarshal(data, &rows) != nil || rows == nil {
			return errors.New("its rows in " + set.LocalDir + "/ cannot be read")
		}
	}
	const mostWrappings = 2 // a pinned run in a locked set has both
	for i := 0; i < mostWrappings && (rows.Age != nil || rows.Packed != nil); i++ {
		plain, err := st.unwrap(rows)
		if err != nil {
			return err
		}
		rows = new(storedRows)
		cases, plain = st.cases.takeCases(plain)
		if err := json.Unmarshal(plain, rows); err != nil {
			return err
		}
	}
	if cases == nil {
		var err error
		if cases, err = st.cases.decode(rows.Cases); err != nil {
			return err
		}
	}
	return stored.decodeRows(*rows, cases)
}

func (st *Store) unwrap(rows *storedRows) ([]byte, error) {
	if rows.Age != nil {
		return st.vault().Open(rows.Age)
	}
	return unpack(rows.Packed)
}

// localBeside returns a local file of the set that holds a result file, which may
// be a copy brought from another machine.
func localBeside(resultFile string, names ...string) string {
	return filepath.Join(filepath.Dir(resultFile), "..", set.LocalDir, filepath.Join(names...))
}

func (st *Store) vault() *set.Vault {
	if st.set == nil {
		return set.NewVault(nil)
	}
	return st.set.Vault()
}
