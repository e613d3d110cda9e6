package result

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// Reencrypt converts the per-case rows and the trials of protected runs, with the
// reencrypter's transaction. It refuses while one of them is still going.
func Reencrypt(r *set.Reencrypter) error {
	drawers := map[string]set.Drawer{} // by log
	if err := findUnfinished(r, drawers); err != nil {
		return err
	}
	if err := reencryptResults(r, drawers); err != nil {
		return err
	}
	logs, err := r.Files(path.Join(set.LocalDir, logDir), ".jsonl")
	for i := 0; i < len(logs) && err == nil; i++ {
		// A log's result may be on another branch.
		switch drawer, known := drawers[strings.TrimSuffix(path.Base(logs[i]), ".jsonl")]; {
		case !known:
			err = r.Lines(logs[i], func(line []byte) bool {
				var t Transcript
				return json.Unmarshal(line, &t, doc.Records) != nil || r.Tx.Case(t.Case) == nil || r.Locks(t.Case)
			})
		case drawer.Protected():
			err = r.Lines(logs[i], always)
		}
	}
	return err
}

func always([]byte) bool { return true }

func reencryptResults(r *set.Reencrypter, drawers map[string]set.Drawer) error {
	names, err := r.Files(set.ResultsDir, ".json")
	if err != nil {
		return err
	}
	for _, name := range names {
		if path.Dir(name) != set.ResultsDir { // a gate's decision, which holds nothing protected
			continue
		}
		run, err := readWithoutRows(r.Tx.Path(name))
		if err != nil {
			return err
		}
		drawers[run.Log] = run.Drawer
		if run.Drawer.Protected() {
			if err := reencryptRows(r, name, run); err != nil {
				return err
			}
		}
	}
	// What is left belongs to results that are not here.
	names, err = r.Files(path.Join(set.LocalDir, rowsDir), ".json")
	for i := 0; i < len(names) && err == nil; i++ {
		var rows []byte
		if rows, err = r.Tx.ReadFile(names[i]); err == nil {
			rows, _, err = r.Record(rows, always)
			r.Tx.WriteFile(names[i], rows)
		}
	}
	return err
}

// reencryptRows puts a run's rows where Save would: in its result if they are encrypted or pinned,
// and else in the local folder.
func reencryptRows(r *set.Reencrypter, name string, run *Run) error {
	data, err := r.Tx.ReadFile(name)
	if err == nil {
		data, err = disk.DecodeText(data)
	}
	var stored struct {
		Rows jsontext.Value `json:"rows"`
	}
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		return damaged(name, err)
	}
	local := path.Join(set.LocalDir, rowsDir, run.ID+".json")
	rows := []byte(stored.Rows)
	if rows == nil {
		if rows, err = r.Tx.ReadFile(local); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
	}
	rows, encrypted, err := r.Record(rows, always)
	if err != nil {
		return err
	}
	r.Tx.RemoveFile(local)
	if !encrypted && !run.Pinned {
		r.Tx.WriteFile(local, rows)
		rows = nil
	}
	if !bytes.Equal(rows, stored.Rows) {
		data, err = run.encode(rows)
		r.Tx.WriteFile(name, data)
	}
	return err
}

// findUnfinished notes the drawer of each run that was started here, and refuses if a protected one is still going.
func findUnfinished(r *set.Reencrypter, drawers map[string]set.Drawer) error {
	plans, err := r.Files(path.Join(set.LocalDir, logDir), ".json")
	for _, name := range plans {
		run, err := readWithoutRows(r.Tx.Path(name))
		if err != nil {
			continue
		}
		drawers[run.Log] = run.Drawer
		if !run.Drawer.Protected() {
			continue
		}
		unlock, err := disk.TryLock(r.Tx.Path(set.LocalDir, logDir, run.Log+".jsonl.lock"))
		if err != nil {
			return fault.Refused("the run %s on %s is still going", run.Name, run.Drawer).WithHint("try again when it has ended")
		}
		unlock()
	}
	return err
}
