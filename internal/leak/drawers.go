package leak

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// duplicateKey is shared by cases that belong together. Each key sets the fields of one reason for that.
type duplicateKey struct {
	family string
	input  set.Digest
	group  int // of Groups, counted from 1
	state  doc.JSON
}

// Related groups cases that are linked by family, by equal input or by nearly equal text, and so must share a
// drawer. A group starts with its least id, whatever the order of the files.
func Related(cases []*set.Case) [][]*set.Case {
	cases = slices.SortedFunc(slices.Values(cases), func(a, b *set.Case) int { return cmp.Compare(a.ID, b.ID) })
	sets := newUnionFind(len(cases))
	latest := map[duplicateKey]int{}
	for i, group := range Groups(lists.Map(cases, CaseText)) {
		c := cases[i]
		for _, key := range []duplicateKey{{family: c.Family}, {input: c.InputDigest}, {group: group + 1}} {
			if j, ok := latest[key]; ok {
				sets.join(i, j)
			}
			latest[key] = i
		}
	}
	groups := make([][]*set.Case, len(cases))
	for i, c := range cases {
		groups[sets.root(i)] = append(groups[sets.root(i)], c)
	}
	return slices.DeleteFunc(groups, func(group []*set.Case) bool { return group == nil })
}

// BetweenDrawers returns a leak for each protected case with a near-duplicate in another drawer, which is the
// leak's place. Cases of one family do not count, nor do those that start from different states. Of an encrypted
// case only an exact copy is found.
func BetweenDrawers(s *set.Set) []Leak {
	cases := s.Where(func(c *set.Case) bool { return c.Drawer != set.Inbox })
	texts := lists.Map(cases, CaseText)
	keys := make([][]duplicateKey, len(cases))
	examples := map[duplicateKey][]int{} // a case of each drawer, nearest to dev first
	for i, group := range Groups(texts) {
		keys[i] = []duplicateKey{{input: cases[i].InputDigest}, {group: group + 1, state: cases[i].State.Canonical()}}
		for _, key := range keys[i] {
			if !slices.ContainsFunc(examples[key], func(j int) bool { return cases[j].Drawer == cases[i].Drawer }) {
				examples[key] = append(examples[key], i)
			}
		}
	}
	var leaks []Leak
	root := Root(s)
	for i, c := range cases {
		alike := slices.Concat(examples[keys[i][0]], examples[keys[i][1]])
		apart := func(j int) bool { return cases[j].Drawer != c.Drawer && cases[j].Family != c.Family }
		at := slices.IndexFunc(alike, apart)
		if at < 0 || !access.MustBeUnseen(c) || c.Status == set.Retired {
			continue
		}
		other := cases[alike[at]]
		score := 1.0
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
