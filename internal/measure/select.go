package measure

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// selectCases returns the cases of a drawer that a run takes, with their text at hand.
func (s *Session) selectCases(drawer set.Drawer, filter result.Filter) ([]*set.Case, error) {
	if err := access.MayRun(drawer, filter); err != nil {
		return nil, err
	}
	if err := s.set.Decrypt(drawer); err != nil {
		return nil, err
	}
	cases := s.set.Runnable(drawer)
	if err := s.checkFilter(filter, cases); err != nil {
		return nil, err
	}
	cases = filter.Select(cases)
	if len(cases) == 0 {
		return nil, s.noCases(drawer, filter)
	}
	unreviewed := s.set.Where(func(c *set.Case) bool {
		return c.Drawer == drawer && c.AwaitsReview() && c.Status != set.Retired
	})
	if len(unreviewed) > 0 && filter.IsZero() {
		s.warn(fmt.Sprintf("%s in %s will not run until reviewed", phrase.Count(len(unreviewed), "variant"), drawer))
	}
	return cases, nil
}

// checkFilter keeps a misspelt name from quietly selecting fewer cases.
func (s *Session) checkFilter(filter result.Filter, cases []*set.Case) error {
	for _, id := range filter.Cases {
		if _, err := s.runnableAlone(id); err != nil {
			return err
		}
	}
	return cmp.Or(
		checkNames("capability", filter.Capabilities, cases, func(c *set.Case) []string { return []string{c.Capability} }),
		checkNames("tag", filter.Tags, cases, func(c *set.Case) []string { return c.Tags }),
	)
}

func checkNames(what string, wanted []string, cases []*set.Case, namesOf func(*set.Case) []string) error {
	for _, name := range wanted {
		if known := result.Group(cases, namesOf).Names(); !slices.Contains(known, name) {
			return fault.Bad("no dev case has the %s %q", what, name).WithHint("%s", fault.Suggest(name, known))
		}
	}
	return nil
}

func (s *Session) runnableAlone(id string) (*set.Case, error) {
	c, err := s.set.Lookup(id)
	if err != nil {
		return nil, err
	}
	if err := access.MayRunAlone(c); err != nil {
		return nil, err
	}
	if !c.Runnable() {
		return nil, fault.Bad("%s does not run: it is retired, or a variant that nobody has reviewed", id)
	}
	return c, nil
}

func (s *Session) noCases(drawer set.Drawer, filter result.Filter) error {
	if !filter.IsZero() {
		return fault.Bad("no dev case meets all of those filters")
	}
	err := fault.Bad("%s has no case to run", drawer)
	if waiting := len(s.set.In(set.Inbox)); waiting > 0 {
		return err.WithHint("the inbox holds %s; `goldset split` deals the finished ones into the drawers",
			phrase.Count(waiting, "case"))
	}
	return err.WithHint("bring cases in with `goldset import` or `goldset add`, then deal them with `goldset split`")
}

// failedIn returns the name of a run, and its cases that failed or gave an error and
// are still in dev. For "" it returns nothing.
func (s *Session) failedIn(run string) (name string, ids []string, err error) {
	if run == "" {
		return "", nil, nil
	}
	r, err := s.records.FindOnDev(run)
	if err != nil {
		return "", nil, err
	}
	for _, row := range r.Rows {
		c := s.set.Case(row.ID)
		if c != nil && c.Drawer == set.Dev && c.Runnable() && row.Trials.Fails()+row.Trials.Errors() > 0 {
			ids = append(ids, row.ID)
		}
	}
	if len(ids) == 0 {
		return "", nil, fault.Bad("no dev case failed in %s, so there is nothing to run", r.Name)
	}
	return r.Name, ids, nil
}
