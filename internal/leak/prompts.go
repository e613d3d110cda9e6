package leak

import (
	"bytes"
	"errors"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// IndexSet indexes every case of a set that can be read, the spent ones too, since
// they help to tell boilerplate. It also returns the drawers for which there is no key.
func IndexSet(s *set.Set) (index *Index, encrypted []set.Drawer, err error) {
	for _, drawer := range set.Drawers() {
		if err := s.Decrypt(drawer); errors.Is(err, set.ErrNoKey) {
			encrypted = append(encrypted, drawer)
		} else if err != nil {
			return nil, nil, err
		}
	}
	return NewIndex(s.Cases), encrypted, nil
}

// RefusePrompts keeps a look from being spent on cases that a system's prompts hold.
// It searches as `goldset leaks` does, so `leaks --burn` always clears the refusal.
func RefusePrompts(s *set.Set, drawer set.Drawer, systems []*system.Instance) (err error) {
	var index *Index
	for _, sys := range systems {
		for _, prompt := range sys.Prompts() {
			if index == nil {
				if index, _, err = IndexSet(s); err != nil {
					return err
				}
			}
			leaks, err := index.Search(prompt.Name, bytes.NewReader(prompt.Text))
			if err != nil {
				return err
			}
			for _, found := range leaks {
				if c := s.Case(found.Case); c.Drawer == drawer && c.Runnable() {
					return fault.Refused("%s:%d: %s is given the %s case %s, so a score on it would mean nothing",
						prompt.Name, found.Line, sys.Name, drawer, c.ID).
						WithHint("`goldset leaks` lists today's leaks and --burn moves them to dev; "+
							"`goldset burn %s --reason TEXT` moves this one", c.ID)
				}
			}
		}
	}
	return nil
}
