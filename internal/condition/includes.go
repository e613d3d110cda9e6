package condition

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
)

// inclusion is the rule by which one JSON value includes another.
type inclusion struct {
	tolerance float64
	unordered bool
	loose     bool // a value in another spelling counts, as it must where the value is forbidden
}

func (t *Trial) inclusionOf(c *Condition) inclusion {
	return inclusion{c.Tolerance, c.Unordered, t.Never}
}

// holds reports whether got, which may be nil, includes want.
func (in inclusion) holds(want, got *doc.Node) bool {
	if got == nil {
		return false
	}
	if got.Kind != want.Kind {
		return in.loose && in.holdsRetyped(want, got)
	}
	switch want.Kind {
	case doc.Mapping:
		for i := range want.Items {
			if !in.holds(&want.Items[i], got.Get(want.Items[i].Key)) {
				return false
			}
		}
		return true
	case doc.List:
		return len(want.Items) == len(got.Items) && !slices.Contains(in.pair(want.Items, got.Items), unpaired)
	case doc.Number:
		return sameNumber(want.Text, got.Text, in.tolerance)
	}
	if in.loose {
		return want.Text == got.Text || asSeen(want.Text) == asSeen(got.Text)
	}
	return want.Text == got.Text || norm.NFC.String(want.Text) == norm.NFC.String(got.Text)
}

// holdsRetyped finds 7 in "7" and in [7], and "7" in 7, which a lenient reader would take alike.
func (in inclusion) holdsRetyped(want, got *doc.Node) bool {
	switch {
	case got.Kind == doc.List:
		return slices.ContainsFunc(got.Items, func(item doc.Node) bool { return in.holds(want, &item) })
	case got.Kind == doc.Text && want.Kind == doc.Bool:
		return strings.EqualFold(want.Text, got.Text)
	case got.Kind == doc.Text:
		inner, err := parse(doc.JSON(got.Text))
		return err == nil && in.holds(want, inner)
	}
	return want.Kind == doc.Text && got.Kind != doc.Null && want.Text == got.Text
}

// pair returns, for each wanted item, the index of an item that includes it.
func (in inclusion) pair(want, got []doc.Node) []int {
	fits := func(w, g int) bool { return in.holds(&want[w], &got[g]) }
	if in.unordered {
		return maximumMatching(len(want), len(got), fits)
	}
	partners := make([]int, len(want))
	for i := range want {
		partners[i] = i
		if i >= len(got) || !fits(i, i) {
			partners[i] = unpaired
		}
	}
	return partners
}

// tally is the comparison of two values, field by field.
type tally struct {
	inclusion
	fields []FieldResult
	wrong  int      // how many fields
	faults []string // what is wrong with the first few
}

func (in inclusion) tally(name string, want, got *doc.Node) *tally {
	t := &tally{inclusion: in}
	t.walk(name, want, got)
	return t
}

func (t *tally) walk(name string, want, got *doc.Node) {
	switch {
	case t.loose && got != nil && got.Kind != want.Kind && t.holds(want, got):
		t.record(name, true, nil)
	case want.Kind == doc.Mapping && len(want.Items) > 0:
		for i := range want.Items {
			key := want.Items[i].Key
			t.walk(strings.TrimPrefix(name+"."+key, "."), &want.Items[i], got.Get(key))
		}
	case want.Kind == doc.List && slices.ContainsFunc(want.Items, func(n doc.Node) bool { return !n.Scalar() }):
		t.walkList(name, want, got)
	default:
		t.record(name, t.holds(want, got), func() string {
			if got == nil {
				return "is missing"
			}
			return "is " + show(got) + ", not " + show(want)
		})
	}
}

func (t *tally) walkList(name string, want, got *doc.Node) {
	var items []doc.Node
	if got != nil && got.Kind == doc.List {
		items = got.Items
	}
	t.record(strings.TrimPrefix(name+".length", "."), len(items) == len(want.Items), func() string {
		return fmt.Sprintf("is %d, not %d", len(items), len(want.Items))
	})
	for i, partner := range t.counterparts(want.Items, items) {
		var item *doc.Node
		if partner != unpaired {
			item = &items[partner]
		}
		t.walk(name+"["+strconv.Itoa(i)+"]", &want.Items[i], item)
	}
}

// counterparts is pair with the leftovers paired too, each with the most similar,
// so that one wrong field does not count against the others of its item.
func (t *tally) counterparts(want, got []doc.Node) []int {
	partners := t.pair(want, got)
	taken := make([]bool, len(got))
	for _, partner := range partners {
		if partner != unpaired {
			taken[partner] = true
		}
	}
	for w := range want {
		switch {
		case partners[w] != unpaired:
		case t.unordered:
			partners[w] = t.takeNearest(&want[w], got, taken)
		case w < len(got):
			partners[w] = w
		}
	}
	return partners
}

// takeNearest takes the free item that has the most of the wanted fields right.
func (t *tally) takeNearest(want *doc.Node, got []doc.Node, taken []bool) int {
	best, most := unpaired, -1
	for g := range got {
		if taken[g] {
			continue
		}
		right := 0
		for i := range want.Items {
			if t.holds(&want.Items[i], got[g].Get(want.Items[i].Key)) {
				right++
			}
		}
		if right > most {
			best, most = g, right
		}
	}
	if best != unpaired {
		taken[best] = true
	}
	return best
}

func (t *tally) record(name string, ok bool, fault func() string) {
	const mostShown = 4
	if name == "" {
		name = "$"
	}
	t.fields = append(t.fields, FieldResult{Name: name, OK: ok})
	if ok {
		return
	}
	t.wrong++
	if t.wrong <= mostShown {
		t.faults = append(t.faults, name+" "+fault())
	}
}

func (t *tally) detail() string {
	text := Clip(strings.Join(t.faults, "; "))
	if more := t.wrong - len(t.faults); more > 0 {
		text += "; and " + phrase.Count(more, "more field")
	}
	return text
}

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
