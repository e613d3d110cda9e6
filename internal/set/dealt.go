package set

// ErrorsOnceDealt returns the errors that an inbox case would have in a drawer.
// While it waits in the inbox they are only warnings.
func (s *Set) ErrorsOnceDealt(c *Case) Problems {
	dealt, l := *c, loader{Set: s}
	dealt.Drawer = Dev
	l.checkCase(&dealt)
	return l.problems
}
