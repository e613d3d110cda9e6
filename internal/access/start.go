package access

import (
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// MayStartFrom refuses to copy the input of a protected trial into a new case.
func MayStartFrom(s *set.Set, r *result.Run, id string) error {
	if r.Drawer.Protected() || !MayShowCase(s, r, id) {
		return fault.Refused("a new case starts only from a trial of dev").
			WithHint("name a run of dev; `goldset show %s --reveal N` moves failed cases there", r.Name)
	}
	return nil
}
