// Package curate makes the changes to a set: it samples and varies new cases, deals
// them to drawers, and moves protected cases to dev once they are used up. Each
// change is all or nothing, and reports ids and counts but never a protected text.
package curate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// Note says why a case was treated as it was.
type Note struct {
	Case   string `json:"case"`
	Reason string `json:"reason"`
}

// forEachCase calls do once for each case that a user named, in their order, and stops at the first error.
func forEachCase(s *set.Set, ids []string, do func(*set.Case) error) error {
	done := map[string]bool{}
	for _, id := range ids {
		c, err := s.Lookup(id)
		if err == nil && !done[id] {
			err = do(c)
		}
		if err != nil {
			return err
		}
		done[id] = true
	}
	return nil
}

func checkConditions(h *set.Header, must, never []condition.Condition) error {
	if err := errors.Join(check.LintConditions(h, must, never)...); err != nil {
		return fault.Bad("%w", err)
	}
	return nil
}

// raiseVersionIn raises the set's version for a change in a drawer, unless that is the inbox, which no run measures.
func raiseVersionIn(tx *set.Tx, d set.Drawer) {
	if d != set.Inbox {
		tx.RaiseVersion()
	}
}

// isFuture allows one more day, since it may be tomorrow where the user is.
func isFuture(d calendar.Date) bool { return d > calendar.Today().Add(0, 1) }

// capabilityKey is the same for "Late refund" and "late_refund".
func capabilityKey(name string) string {
	name = strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" \t\n_-", r) }), " ")
}

// NewID names a case by its capability and a hash of its input, as in
// refunds-3fa9c2. Ids stay readable when a case is locked, so they hold no words
// of the input. The hash grows until the id is not taken.
func NewID(capability, input string, taken func(string) bool) string {
	const longestPrefix = 40
	words := []rune(strings.ReplaceAll(sheet.Key(capability), "_", "-"))
	prefix := cmp.Or(strings.TrimRight(string(words[:min(len(words), longestPrefix)]), "-"), "case")
	return hashedID(prefix, input, taken)
}

func hashedID(prefix, input string, taken func(string) bool) string {
	const shortestHash = 6
	_, hash, _ := strings.Cut(string(set.Sum([]byte(input))), ":")
	for n := shortestHash; n <= 2*shortestHash; n += 2 {
		if id := prefix + "-" + hash[:n]; !taken(id) {
			return id
		}
	}
	for n := 2; ; n++ {
		if id := fmt.Sprintf("%s-%s-%d", prefix, hash[:shortestHash], n); !taken(id) {
			return id
		}
	}
}
