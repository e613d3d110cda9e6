package label

import (
	"path"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/set"
)

// ResealLabels converts the labels, second opinions and labelled outputs when a set
// is locked, unlocked or given other keys.
func ResealLabels(r *set.Resealer) error {
	names, err := r.Files(set.LabelsDir, ".jsonl")
	if err != nil {
		return err
	}
	for _, name := range names {
		if path.Dir(name) != set.LabelsDir {
			continue
		}
		err := r.Lines(name, func(plain []byte) bool {
			var line record
			return json.Unmarshal(plain, &line) == nil && r.Locks(line.caseID())
		})
		if err != nil {
			return err
		}
	}
	return r.Lines(keptFile, func(plain []byte) bool {
		var kept keptOutput
		return json.Unmarshal(plain, &kept) == nil && r.Locks(kept.Case)
	})
}
