// Package access is the one owner of the question "may this caller run, see or export
// that?". Heldout and sealed cases are protected: whoever learns their text, or how one
// of them fared, can tune a system to them. What this package returns holds only what
// may be shown, so a view cannot leak what it never received.
package access

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// MayRun refuses the inbox, and a part of a protected drawer.
func MayRun(d set.Drawer, filter result.Filter) error {
	switch {
	case d == set.Inbox:
		return fault.Refused("the inbox is never run: conditions are written before anyone sees an output").
			WithHint("`goldset split` deals its finished cases into the drawers")
	case !slices.Contains(set.Drawers(), d):
		return fault.Bad("there is no drawer %q; use dev, heldout or sealed", d)
	case d.Protected() && !filter.IsZero():
		return fault.Refused("%s runs whole, since a filter would tell which case failed", d)
	}
	return nil
}

// MayRunAlone refuses to run a case apart from its drawer, unless that is dev.
func MayRunAlone(c *set.Case) error {
	if c.Drawer != set.Dev {
		return fault.Refused("%s is in %s, and only dev cases run on their own", c.ID, c.Drawer)
	}
	return nil
}

// MayGate refuses a gate on cases that the team has seen.
func MayGate(d set.Drawer) error {
	if d == set.Dev {
		return fault.Refused("the gate does not decide on dev: the system was tuned on those cases").
			WithHint("use `goldset compare --fail-if-worse` on dev runs, and the gate on heldout")
	}
	return MayRun(d, result.Filter{})
}

// MayExport refuses to let a protected drawer's cases be written anywhere else.
func MayExport(d set.Drawer) error {
	if d.Protected() {
		return fault.Refused("%s cases are never exported: a copy could be read or tuned against with no look counted", d).
			WithHint("export dev; `goldset rotate` moves these cases there")
	}
	return nil
}

// MayImportResults refuses another tool's results for a protected drawer.
func MayImportResults(d set.Drawer) error {
	if d.Protected() {
		return fault.Refused("results cannot be imported to %s, which only a look may measure", d)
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
	names := strings.Join(allowed, ", ")
	return fault.Refused("%s cases may go only to the systems in %s.systems [%s], and %q is not one",
		d, list, names, system).
		WithHint("if it may see them, define it under systems in %s and add its name to that list", set.HeaderFile)
}

// TracingWarning returns "" unless a system may copy a protected drawer's cases to a tracing service.
func TracingWarning(d set.Drawer, sys *system.Instance) string {
	names := sys.Tracing()
	if len(names) == 0 || !d.Protected() {
		return ""
	}
	return fmt.Sprintf("with %s set, %s may send the %s cases to a tracing service",
		strings.Join(names, ", "), sys.Name, d)
}

// WithoutCaseText returns the error that stopped a run on a drawer, without what a system may have quoted of its cases.
func WithoutCaseText(d set.Drawer, err error) error {
	if fatal, ok := errors.AsType[*system.Fatal](err); ok && d.Protected() {
		return errors.New(fatal.Discreet() + "; its message may quote a protected case, so run a dev case to see it")
	}
	return err
}
