package curate

import "github.com/goldset/goldset/internal/set"

// SmokeReport is what Smoke did.
type SmokeReport struct {
	Smoke   []string `json:"smoke"`
	Kept    []string `json:"kept"` // anchors with a variant that would inherit the status without having earned it
	Version int      `json:"version"`
}

// Smoke takes dev cases out of the headline, and leaves them to block a release
// if they regress. earned has, by id, the digest
// under which each case always passed; one that has changed since stays as it is.
func Smoke(dir string, earned map[string]set.Digest) (*SmokeReport, error) {
	r := &SmokeReport{Smoke: []string{}, Kept: []string{}}
	err := set.Update(dir, func(tx *set.Tx) error {
		r.Version = tx.Header.Version
		becomesSmoke := r.choose(tx.Set, earned)
		for _, c := range tx.Cases {
			if !becomesSmoke[c.ID] {
				continue
			}
			r.Smoke = append(r.Smoke, c.ID)
			r.Version = tx.RaiseVersion()
			if becomesSmoke[c.VariantOf] {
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
	becomesSmoke := map[string]bool{}
	for _, c := range s.Runnable(set.Dev) {
		becomesSmoke[c.ID] = c.InHeadline() && earned[c.ID] == c.Digest
	}
	for _, c := range s.Cases {
		if becomesSmoke[c.VariantOf] && !becomesSmoke[c.ID] && c.InHeadline() {
			becomesSmoke[c.VariantOf] = false
			r.Kept = append(r.Kept, c.VariantOf)
		}
	}
	return becomesSmoke
}
