package set

import (
	"cmp"
	"slices"
)

// Families groups the set's cases by family.
func (s *Set) Families() map[string][]*Case {
	families := map[string][]*Case{}
	for _, c := range s.Cases {
		families[c.Family] = append(families[c.Family], c)
	}
	return families
}

// GoverningDrawer returns the drawer whose rules cover a case: its own, or its family's if it waits in the inbox to
// join a protected case, whose text it mostly repeats.
func (s *Set) GoverningDrawer(c *Case) Drawer {
	if root := s.byID[c.Family]; c.Drawer == Inbox && root != nil && root.Drawer.Protected() {
		return root.Drawer
	}
	return c.Drawer
}

// Locks reports whether a case is to be kept encrypted.
func (s *Set) Locks(c *Case) bool { return s.Header.Locks(s.GoverningDrawer(c)) }

func (s *Set) linkFamilies(ps *Problems) {
	for _, c := range s.Cases {
		s.findFamily(ps, c)
		if c.Anchor() != "" {
			s.link(ps, c)
		}
	}
}

// findFamily follows anchors up to the first, and names the family of all on the way.
func (s *Set) findFamily(ps *Problems, c *Case) {
	const visiting = "\x00" // no id, and so the sign of a loop if it is met again
	var chain []*Case
	at := c
	for at.Family == "" {
		at.Family = visiting
		chain = append(chain, at)
		anchor := s.byID[at.Anchor()]
		if anchor == nil {
			at.Family = at.ID
			break
		}
		at = anchor
	}
	if at.Family == visiting {
		ps.add(at.Problem(Error, "bad-family", 0,
			"following variant_of and contrast_of leads back to this case; one of them must be a plain case"))
		at.Family = at.ID
	}
	for _, member := range chain {
		member.Family = at.Family
	}
}

// link checks a variant or contrast against its anchor, and gives a variant what it inherits.
func (s *Set) link(ps *Problems, c *Case) {
	fail := func(rule, format string, args ...any) { ps.add(c.Problem(Error, rule, 0, format, args...)) }
	anchor := s.byID[c.Anchor()]
	switch {
	case anchor == nil:
		fail("unknown-anchor", "there is no case %q; correct variant_of or contrast_of", c.Anchor())
		return
	case c.VariantOf != "" && c.ContrastOf != "":
		fail("bad-family", "a case is a variant (same answer) or a contrast (another answer); remove one of the two")
	case c.VariantOf != "" && anchor.VariantOf != "":
		fail("bad-family", "%s is itself a variant; write variant_of: %s", anchor.ID, anchor.VariantOf)
	case c.VariantOf != "" && len(c.Must)+len(c.Never) > 0:
		fail("variant-conditions",
			"a variant inherits its anchor's conditions; remove these, or use contrast_of if the right answer differs")
	case c.VariantOf != "" && c.Input == "" && !c.Encrypted():
		ps.add(c.Problem(c.severity(), "unfinished", 0, "a variant needs an input of its own"))
	}
	if c.Drawer != Inbox && c.Drawer != anchor.Drawer {
		fail("split-family", "the case is in %s and its anchor %s in %s; a family shares one drawer, the one nearer to dev",
			c.Drawer, anchor.ID, anchor.Drawer)
	}
	if c.VariantOf != "" {
		c.Inherit(anchor)
	}
}

// Inherit gives a variant what it does not set itself.
func (c *Case) Inherit(anchor *Case) {
	own := c.Written()
	c.written = &own
	c.hiddenConditions = anchor.Encrypted() && !slices.Contains(anchor.Locked.Missing, "a condition")
	c.Must, c.Never = anchor.Must, anchor.Never
	c.History = either(own.History, anchor.History)
	c.Turns = either(own.Turns, anchor.Turns)
	c.User = cmp.Or(own.User, anchor.User)
	c.Files = either(own.Files, anchor.Files)
	c.State = cmp.Or(own.State, anchor.State)
	c.ToolResults = either(own.ToolResults, anchor.ToolResults)
	c.Relevant = either(own.Relevant, anchor.Relevant)
	c.Solution = cmp.Or(own.Solution, anchor.Solution)
	c.Wrong = either(own.Wrong, anchor.Wrong)
	c.Capability = cmp.Or(own.Capability, anchor.Capability)
	c.Origin = cmp.Or(own.Origin, anchor.Origin)
	c.Critical = own.Critical || anchor.Critical
	c.Burned = cmp.Or(own.Burned, anchor.Burned)
	c.Waived = cmp.Or(own.Waived, anchor.Waived)
	c.LabelledBy = cmp.Or(own.LabelledBy, anchor.LabelledBy)
	c.Tags = either(own.Tags, anchor.Tags)
	c.Verified = max(own.Verified, anchor.Verified)
	c.Expires = cmp.Or(own.Expires, anchor.Expires)
	c.Status = cmp.Or(own.Status, anchor.Status)
	if anchor.Status == Retired {
		c.Status = Retired
	}
}

func either[S ~[]E, E any](own, inherited S) S {
	if len(own) > 0 {
		return own
	}
	return inherited
}

// Confidential reports whether no message may quote a case: it is protected, or to be kept encrypted.
func (s *Set) Confidential(c *Case) bool {
	return s.GoverningDrawer(c).Protected() || s.Locks(c) || c.Locked != nil
}
