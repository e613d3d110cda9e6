package app

import (
	"slices"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// selectCases returns the cases of a drawer that a run takes, with their text at hand.
func (x *session) selectCases(drawer set.Drawer, filter result.Filter) ([]*set.Case, error) {
	switch {
	case drawer == set.Inbox:
		return nil, fault.Refused("the inbox is never run: conditions are written before anyone sees an output").
			WithHint("`goldset split` deals its finished cases into the drawers")
	case !slices.Contains(set.Drawers(), drawer):
		return nil, fault.Bad("there is no drawer %q; use dev, heldout or sealed", drawer)
	case drawer.Protected() && !filter.IsZero():
		return nil, fault.Refused("%s runs whole, since a filter would tell which case failed", drawer)
	}
	if err := x.Set.Decrypt(drawer); err != nil {
		return nil, err
	}
	cases := x.Set.Runnable(drawer)
	if err := x.checkFilter(filter, cases); err != nil {
		return nil, err
	}
	cases = filter.Admits(cases)
	if len(cases) == 0 {
		return nil, x.noCases(drawer, filter)
	}
	if waiting := x.Set.Where(func(c *set.Case) bool { return c.Drawer == drawer && c.AwaitsReview() && c.Status != set.Retired }); len(waiting) > 0 && filter.IsZero() {
		x.warn("%s in %s will not run until reviewed", phrase.Count(len(waiting), "variant"), drawer)
	}
	return cases, nil
}

// checkFilter keeps a misspelt name from quietly selecting fewer cases.
func (x *session) checkFilter(filter result.Filter, cases []*set.Case) error {
	for _, id := range filter.Cases {
		switch c, err := x.Set.Lookup(id); {
		case err != nil:
			return err
		case c.Drawer != set.Dev:
			return fault.Refused("%s is in %s, and only dev cases run on their own", id, c.Drawer)
		case !c.Runnable():
			return fault.Bad("%s does not run: it is retired, or a variant that nobody has reviewed", id)
		}
	}
	for what, part := range map[string]struct {
		wanted []string
		of     func(*set.Case) []string
	}{
		"capability": {filter.Capabilities, func(c *set.Case) []string { return []string{c.Capability} }},
		"tag":        {filter.Tags, func(c *set.Case) []string { return c.Tags }},
	} {
		for _, name := range part.wanted {
			if known := result.Group(cases, part.of).Names(); !slices.Contains(known, name) {
				return fault.Bad("no dev case has the %s %q", what, name).WithHint("%s", fault.Suggest(name, known))
			}
		}
	}
	return nil
}

func (x *session) noCases(drawer set.Drawer, filter result.Filter) error {
	if !filter.IsZero() {
		return fault.Bad("no dev case meets all of those filters")
	}
	err := fault.Bad("%s has no case to run", drawer)
	if waiting := len(x.Set.In(set.Inbox)); waiting > 0 {
		return err.WithHint("the inbox holds %s; `goldset split` deals the finished ones into the drawers", phrase.Count(waiting, "case"))
	}
	return err.WithHint("bring cases in with `goldset import` or `goldset add`, then deal them with `goldset split`")
}

// failedIn returns a run, and its cases that failed or gave an error and are still in dev.
func (x *session) failedIn(name string) (*result.Run, []string, error) {
	r, err := x.Find(name, "")
	if err != nil {
		return nil, nil, err
	}
	if r.Drawer.Protected() {
		return nil, nil, fault.Refused("which cases failed on %s is not shown", r.Drawer).WithHint("`goldset show %s --reveal N` moves some to dev", r.Name)
	}
	var ids []string
	for _, row := range r.Rows {
		if c := x.Set.Case(row.ID); c != nil && c.Drawer == set.Dev && c.Runnable() && row.Trials.Fails()+row.Trials.Errors() > 0 {
			ids = append(ids, row.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil, fault.Bad("no dev case failed in %s, so there is nothing to run", r.Name)
	}
	return r, ids, nil
}
