package set

// Guard returns the drawer whose rules cover a case's text. That is its own, unless
// it waits in the inbox as a variation of a protected case, which it would give away.
func (s *Set) Guard(c *Case) Drawer {
	for _, member := range []*Case{c, s.Case(c.Anchor()), s.Case(c.Family)} {
		if member != nil && member.Drawer.Protected() {
			return member.Drawer
		}
	}
	return c.Drawer
}
