package health

import "github.com/goldset/goldset/internal/set"

const ruleDuplicateInput = "duplicate-input"

// lintDuplicates compares input digests, which locked cases have too. Cases come
// in order from the inbox to sealed, so the more protected copy is the one reported.
func (l *linter) lintDuplicates() {
	first := map[set.Digest]*set.Case{}
	var waiting []*set.Case
	for _, c := range l.cases {
		other := first[c.InputDigest]
		switch {
		case c.Input == "" && !c.Encrypted():
		case c.Drawer == set.Inbox:
			waiting = append(waiting, c)
		case other == nil, other.Status == set.Retired && other.Drawer == c.Drawer:
			first[c.InputDigest] = c
		case c.Status == set.Retired:
		case other.Drawer != c.Drawer:
			l.add(c.Problem(set.Error, ruleDuplicateInput, 0, "the input is that of %s (%s:%d), so it is not protected in %s; remove this copy",
				other.ID, other.File, other.Line, c.Drawer))
		default:
			l.warnDuplicate(c, other)
		}
	}
	for _, c := range waiting {
		switch other := first[c.InputDigest]; {
		case c.Status == set.Retired:
		case other == nil || other.Status == set.Retired:
			first[c.InputDigest] = c
		default:
			l.warnDuplicate(c, other)
		}
	}
}

func (l *linter) warnDuplicate(c, other *set.Case) {
	l.warn(c, ruleDuplicateInput, "the input is that of %s (%s:%d), so it would count twice; keep one case with the conditions of both",
		other.ID, other.File, other.Line)
}
