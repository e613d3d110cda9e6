package check

import (
	"path"

	"github.com/goldset/goldset/internal/set"
)

// ResealCache converts the judges' cached verdicts, with the resealer's transaction.
// A verdict does not say which case it is of, so all the plain ones are encrypted or none.
func ResealCache(r *set.Resealer, encryptPlain bool) error {
	names, err := r.Files(path.Join(set.LocalDir, CacheDir), ".jsonl")
	for i := 0; i < len(names) && err == nil; i++ {
		err = r.Lines(names[i], func([]byte) bool { return encryptPlain })
	}
	return err
}
