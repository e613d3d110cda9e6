package health

import (
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// checkRules warns of every rule in the header that has been loosened.
func (h *history) checkRules() {
	was, is := &h.before.Header, &h.now.Header
	for _, drawer := range []set.Drawer{set.Heldout, set.Sealed} {
		h.checkPolicy(drawer)
	}
	if was.Heldout.LedgerRemote != "" && was.Heldout.LedgerRemote != is.Heldout.LedgerRemote {
		h.inHeader(set.Warning, "protection-lowered", []string{"heldout", "ledger_remote"}, "ledger_remote is not what it was at %s, so the looks recorded there no longer count", h.ref)
	}
	switch {
	case len(was.Recipients) == 0:
	case len(is.Recipients) == 0:
		h.inHeader(set.Warning, "protection-lowered", nil, "the set was locked at %s, and is not now; run `goldset lock` before its plain text is pushed", h.ref)
	case widens(was.Recipients, is.Recipients):
		h.inHeader(set.Warning, "protection-lowered", []string{"recipients"}, "a recipient was added since %s; check whose key it is", h.ref)
	}
	h.checkMargin(was.Gate.Margin, is.Gate.Margin)
	if was.Gate.Floor != nil && (is.Gate.Floor == nil || *is.Gate.Floor < *was.Gate.Floor) {
		h.inHeader(set.Warning, "gate-loosened", []string{"gate", "floor"}, "the floor of %v was lowered or removed since %s", *was.Gate.Floor, h.ref)
	}
	for _, floor := range was.Gate.Floors {
		if now, _ := is.Gate.Floors.Get(floor.Name); now < floor.Value {
			h.inHeader(set.Warning, "gate-loosened", []string{"gate", "floors", floor.Name}, "the floor of %v for %s was lowered or removed since %s", floor.Value, floor.Name, h.ref)
		}
	}
}

func (h *history) checkMargin(was, is *float64) {
	before, where := stats.DefaultTolerance, []string{"gate", "margin"}
	if was != nil {
		before = *was
	}
	switch {
	case is != nil && *is > before:
		h.inHeader(set.Warning, "gate-loosened", where, "the margin went from %v to %v since %s, so a larger drop passes", before, *is, h.ref)
	case is == nil && was != nil:
		h.inHeader(set.Warning, "gate-loosened", where, "the margin of %v was removed since %s, so with few cases a larger drop passes", before, h.ref)
	}
}

func (h *history) checkPolicy(drawer set.Drawer) {
	const onRecord = "`goldset ledger extend --reason` does that on the record"
	was, is := h.before.Header.Policy(drawer), h.now.Header.Policy(drawer)
	if *is.Budget > *was.Budget {
		h.inHeader(set.Warning, "budget-raised", []string{string(drawer), "budget"}, "the budget of %s was raised from %d to %d looks since %s; %s", drawer, *was.Budget, *is.Budget, h.ref, onRecord)
	}
	if was.RotateOn != "" && (is.RotateOn == "" || is.RotateOn > was.RotateOn) && !h.rotated(drawer) {
		h.inHeader(set.Warning, "rotation-postponed", []string{string(drawer), "rotate_on"}, "the rotation of %s, due on %s, was put off since %s; %s", drawer, was.RotateOn, h.ref, onRecord)
	}
	inherited := drawer == set.Sealed && h.before.Header.Sealed.Systems == nil && h.now.Header.Sealed.Systems == nil
	if was.Systems != nil && !inherited && (is.Systems == nil || widens(was.Systems, is.Systems)) {
		h.inHeader(set.Warning, "protection-lowered", []string{string(drawer), "systems"}, "the cases of %s may go to more systems than at %s", drawer, h.ref)
	}
}

func widens(was, is []string) bool {
	return slices.ContainsFunc(is, func(name string) bool { return !slices.Contains(was, name) })
}

// rotated reports whether the ledger has a rotation of the drawer that the commit lacks.
func (h *history) rotated(drawer set.Drawer) bool {
	l, err := ledger.OpenLocal(h.now)
	return err == nil && slices.ContainsFunc(l.Events(), func(e ledger.Event) bool {
		return e.Kind == ledger.KindRotation && e.Drawer == drawer && !slices.Contains(h.before.names, e.Path())
	})
}
