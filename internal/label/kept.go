package label

import (
	"errors"
	"io/fs"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/set"
)

// keptFile holds the text of outputs that came with imported labels. Like a run's
// outputs it stays out of git.
const keptFile = set.LocalDir + "/labelled-outputs.jsonl"

type keptOutput struct {
	Format int    `json:"format"`
	Case   string `json:"case"`
	Output string `json:"output"`
}

// outputKey names one output of one case.
type outputKey struct {
	caseID string
	output set.Digest
}

func readKept(s *set.Set) (map[outputKey]string, error) {
	data, err := disk.ReadText(s.Path(keptFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	texts := map[outputKey]string{}
	_, err = decodeLines(s, keptFile, data, 1, func(kept keptOutput) bool {
		texts[outputKey{kept.Case, textDigest(kept.Output)}] = kept.Output
		return kept.Case != ""
	})
	return texts, err
}
