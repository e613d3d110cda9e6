package curate

import "github.com/goldset/goldset/internal/set"

// SmokeReport is what Smoke did.
type SmokeReport struct {
	Smoke   []string
	Kept    []string // anchors with a variant that would inherit the status without having earned it
	Version int
}

// Smoke takes dev cases out of the headline, and leaves them to block a release
// if they regress. Each is named by its id with the digest that earned it that.
func Smoke(dir string, earned map[string]set.Digest) (*SmokeReport, error) {
	r := &SmokeReport{Smoke: []string{}, Kept: []string{}}
	err := set.Update(dir, func(tx *set.Tx) error {
		r.Version = tx.Header.Version
		turns := r.choose(tx.Set, earned)
		for _, c := range tx.Cases {
			if !turns[c.ID] {
				continue
			}
			r.Smoke, r.Version = append(r.Smoke, c.ID), tx.RaiseVersion()
			if turns[c.VariantOf] {
				continue // it inherits the status
			}
			if err := tx.Edit(c.ID, func(c *set.Case) { c.Status = set.Smoke }); err != nil {
				return err
			}
		}
		return nil
	})
	return r, err
}

func (r *SmokeReport) choose(s *set.Set, earned map[string]set.Digest) map[string]bool {
	turns := map[string]bool{}
	for _, c := range s.Runnable(set.Dev) {
		turns[c.ID] = c.InHeadline() && earned[c.ID] == c.Digest
	}
	for _, c := range s.Cases {
		if turns[c.VariantOf] && !turns[c.ID] && c.InHeadline() {
			turns[c.VariantOf], r.Kept = false, append(r.Kept, c.VariantOf)
		}
	}
	return turns
}
