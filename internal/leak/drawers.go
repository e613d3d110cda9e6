package leak

import (
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// BetweenDrawers returns a leak for each protected case with a near-duplicate in
// another drawer, which is the leak's place. Relatives are none, nor are cases that
// start from different states. Of an encrypted case only an exact copy is found.
func BetweenDrawers(s *set.Set) []Leak {
	cases := s.Where(func(c *set.Case) bool { return c.Drawer != set.Inbox })
	texts := make([]string, len(cases))
	for i, c := range cases {
		texts[i] = CaseText(c)
	}
	type likeness struct {
		group int // from 1
		state doc.JSON
		input set.Digest
	}
	likenesses := make([][]likeness, len(cases))
	examples := map[likeness][]int{} // a case of each drawer, nearest to dev first
	for i, group := range Groups(texts) {
		likenesses[i] = []likeness{{input: cases[i].InputDigest}, {group: group + 1, state: cases[i].State.Canonical()}}
		for _, l := range likenesses[i] {
			if !slices.ContainsFunc(examples[l], func(j int) bool { return cases[j].Drawer == cases[i].Drawer }) {
				examples[l] = append(examples[l], i)
			}
		}
	}
	var leaks []Leak
	root := Root(s)
	for i, c := range cases {
		alike := slices.Concat(examples[likenesses[i][0]], examples[likenesses[i][1]])
		at := slices.IndexFunc(alike, func(j int) bool { return cases[j].Drawer != c.Drawer && cases[j].Family != c.Family })
		if at < 0 || !access.MustBeUnseen(c) || c.Status == set.Retired {
			continue
		}
		other, score := cases[alike[at]], 1.0
		if other.InputDigest != c.InputDigest {
			a, b := hashesOf(split(texts[i])), hashesOf(split(texts[alike[at]]))
			score = roundDown(1 - float64(edits(a, b))/float64(max(len(a), len(b), 1)))
		}
		leaks = append(leaks, Leak{
			Case: c.ID, Drawer: c.Drawer, File: relative(root, inSet(s, other.File)), Line: other.Line,
			Kind: Duplicate, Score: score, Other: other.ID,
		})
	}
	return leaks
}
