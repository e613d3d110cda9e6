package label

import (
	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/set"
)

// Reseal converts labels, opinions, attempts and imported outputs when a set is
// locked, unlocked or given other keys.
func Reseal(r *set.Resealer) error {
	files, err := r.Files(set.LabelsDir, ".jsonl")
	if err != nil {
		return err
	}
	for _, file := range append(files, keptFile) {
		if err := r.Lines(file, func(plain []byte) bool { return locks(r, plain) }); err != nil {
			return err
		}
	}
	return nil
}

// locks takes a case that has been removed for a protected one: nothing says that it was not.
func locks(r *set.Resealer, plain []byte) bool {
	var line struct {
		record
		Attempt *Attempt `json:"attempt"`
		Case    string   `json:"case"` // of a kept output
	}
	if json.Unmarshal(plain, &line) != nil {
		return false
	}
	id := line.caseID() + line.Case
	if line.Attempt != nil {
		id = line.Attempt.Case
	}
	return id != "" && (r.Tx.Case(id) == nil || r.Locks(id))
}
