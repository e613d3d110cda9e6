package label

import (
	"cmp"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/set"
)

// Reseal converts labels, opinions, attempts and imported outputs when a set is
// locked, unlocked or given other keys.
func Reseal(r *set.Resealer) error {
	// Nothing says that a case which has been removed was not protected.
	return reseal(r, func(id string) bool { return r.Tx.Case(id) == nil || r.Locks(id) })
}

// SealFamilies encrypts what is stored about the families that a transaction deals
// to a locked drawer, such as second opinions given while they were in the inbox.
func SealFamilies(tx *set.Tx, families map[string]bool) error {
	if len(families) == 0 {
		return nil
	}
	r, err := tx.Resealer()
	if err != nil {
		return err
	}
	return reseal(r, func(id string) bool { return tx.Case(id) != nil && families[tx.Case(id).Family] })
}

func reseal(r *set.Resealer, locks func(caseID string) bool) error {
	files, err := r.Files(set.LabelsDir, ".jsonl")
	if err != nil {
		return err
	}
	for _, file := range append(files, keptFile) {
		err := r.Lines(file, func(plain []byte) bool {
			id := subjectOf(plain)
			return id != "" && locks(id)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// subjectOf returns the case that a line of any of the files is about, or "".
func subjectOf(plain []byte) string {
	var line struct {
		record
		Attempt Attempt `json:"attempt"`
		Case    string  `json:"case"` // of a kept output
	}
	if json.Unmarshal(plain, &line) != nil {
		return ""
	}
	return cmp.Or(line.caseID(), line.Attempt.Case, line.Case)
}
