package condition

import "slices"

const unpaired = -1

// maximumMatching pairs as many of the left items as can be with right items that
// fit them, by augmenting paths (Kuhn's method). It returns each left item's partner.
func maximumMatching(left, right int, fits func(l, r int) bool) []int {
	m := matching{
		fits: fits, owners: slices.Repeat([]int{unpaired}, right),
		visited: make([]bool, right), options: map[int][]int{},
	}
	for l := range left {
		// A search that failed changed nothing, so its dead ends stay dead.
		if m.takeFree(l) || m.displace(l) {
			clear(m.visited)
		}
	}
	partners := slices.Repeat([]int{unpaired}, left)
	for r, l := range m.owners {
		if l != unpaired {
			partners[l] = r
		}
	}
	return partners
}

type matching struct {
	fits    func(l, r int) bool
	owners  []int         // each right item's partner
	visited []bool        // the right items that this search has tried
	options map[int][]int // the right items that fit, for the left ones that have had to search
}

// takeFree starts at the item's own place, so lists already in order take linear time.
func (m *matching) takeFree(l int) bool {
	for i := range m.owners {
		if r := (l + i) % len(m.owners); m.owners[r] == unpaired && m.fits(l, r) {
			m.owners[r] = l
			return true
		}
	}
	return false
}

// displace pairs a left item by finding another partner for the owner of one that fits it.
func (m *matching) displace(l int) bool {
	options, known := m.options[l]
	if !known {
		for r := range m.owners {
			if m.fits(l, r) {
				options = append(options, r)
			}
		}
		m.options[l] = options
	}
	for _, r := range options {
		if m.visited[r] {
			continue
		}
		m.visited[r] = true
		if m.owners[r] == unpaired || m.displace(m.owners[r]) {
			m.owners[r] = l
			return true
		}
	}
	return false
}
