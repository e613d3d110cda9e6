package decide

import "slices"

// NotPassed returns the cases with a failed trial or an error, the critical failures and the errors first.
func (c *Cases) NotPassed() []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(c.Critical, c.Errored, c.Failed), func(id string) bool {
		again := seen[id]
		seen[id] = true
		return again
	})
}
