package ledger

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// MayExport refuses to let a protected drawer's cases be written anywhere else.
func MayExport(d set.Drawer) error {
	if d.Protected() {
		return fault.Refused("%s cases are never exported: a copy could be read or tuned against with no look counted", d).
			WithHint("export dev; `goldset rotate` moves these cases there")
	}
	return nil
}

// MayVary refuses to have a model write variations of protected cases.
func MayVary(d set.Drawer) error {
	if d.Protected() {
		return fault.Refused("%s cases are never shown to a model for variations", d).
			WithHint("vary cases in the inbox, before `goldset split` deals them")
	}
	return nil
}

// MaySend refuses to send a protected drawer's cases to a system or judge that the
// header's list, if it has one, leaves out.
func MaySend(h *set.Header, d set.Drawer, system string) error {
	allowed := h.Policy(d).Systems
	if !d.Protected() || len(allowed) == 0 || slices.Contains(allowed, system) {
		return nil
	}
	list := set.Heldout
	if d == set.Sealed && h.Sealed.Systems != nil {
		list = set.Sealed
	}
	return fault.Refused("%s cases may go only to the systems in %s.systems [%s], and %q is not one", d, list, strings.Join(allowed, ", "), system).
		WithHint("if it may see them, define it under systems in %s and add its name to that list", set.HeaderFile)
}
