package app

import (
	"bytes"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// refuseLeaks keeps a look from being spent on cases that a system's prompts hold.
// It searches as Leaks does, so that what that burns is all that stands in the way.
func refuseLeaks(s *set.Set, drawer set.Drawer, systems []*system.Instance) (err error) {
	var index *leak.Index
	for _, sys := range systems {
		for _, prompt := range sys.Prompts() {
			if index == nil {
				if index, err = (&leakSearch{set: s}).index(); err != nil {
					return err
				}
			}
			leaks, err := index.Search(prompt.Name, bytes.NewReader(prompt.Text))
			if err != nil {
				return err
			}
			for _, found := range leaks {
				if c := s.Case(found.Case); c.Drawer == drawer && c.Runnable() {
					return fault.Refused("%s:%d: %s is given the %s case %s, so a score on it would mean nothing", prompt.Name, found.Line, sys.Name, drawer, c.ID).
						WithHint("`goldset leaks` lists today's leaks and --burn moves them to dev; `goldset burn %s --reason TEXT` moves this one", c.ID)
				}
			}
		}
	}
	return nil
}
