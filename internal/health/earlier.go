package health

import (
	"context"

	"github.com/goldset/goldset/internal/set"
)

// SetAt returns the set in dir as an earlier commit of this branch has it, or nil
// if that has none that can be read.
func SetAt(ctx context.Context, dir, commit string) *set.Set {
	c, err := loadCommitted(ctx, dir, commit)
	if err != nil || !c.found || c.faults != nil {
		return nil
	}
	return c.Set
}
