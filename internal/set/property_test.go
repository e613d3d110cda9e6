package set

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/testkit"
)

const mixedLayouts = plainHeader + `-- dev/p.jsonl --
# note of j1
{"id": "j1", "input": "x", "must": "y", "capability": "p"}

{"id":"j2","input":{"q":1.50},"must":[{"judge":"y"}],"capability":"q","critical":false}
-- heldout/p.yaml --
# note of a1
- &base
  id: a1
  input: >
    folded
    text
  must: &shared
  - tool: refund
  - {contains: y}
  capability: p

- <<: *base
  id: a2   # note of a2
  never: *shared
-- heldout/q.yml --
# note of m1
id: m1
input: x
must: y
capability: q
---
id: m2
input: |
  x
must: [y]
capability: q
-- sealed/flow.yaml --
[
  {id: f1, input: x, must: y, capability: p},  # note of f1
  {id: f2, input: x,
   must: y, capability: p}
]
-- inbox/all.jsonl --
// note of i1
{"id": "i1", "input": "x", "must": "y", "capability": "p"}
`

// model is what a set should hold: each case as JSON, with its drawer.
type model map[string]Case

func modelOf(tb testing.TB, dir string) model {
	s := open(tb, dir)
	must(tb, s.Decrypt(Drawers()...))
	m := model{}
	for _, c := range s.Cases {
		if (c.Locked != nil) != s.Locks(c) {
			tb.Fatalf("%s in %s is in the wrong form", c.ID, c.Drawer)
		}
		c.Locked = nil
		m[c.ID] = *c
	}
	return m
}

func (m model) String() string {
	var b strings.Builder
	for _, id := range slices.Sorted(maps.Keys(m)) {
		fmt.Fprintln(&b, m[id].Drawer, canonical(m[id]))
	}
	return b.String()
}

func anyText(r *rand.Rand) string {
	parts := []string{"word", " ", "007", "no", ": ", " #", "\n", "\r\n", "\t", "'", `"`, "- ", "{", "😀", "\x1b",
		"\u2028", "---", "null", "*a"}
	text := "t"[:r.IntN(2)]
	for range 1 + r.IntN(4) {
		text += parts[r.IntN(len(parts))]
	}
	return text
}

func anyEdit(r *rand.Rand) func(*Case) {
	text := anyText(r)
	edits := []func(*Case){
		func(c *Case) { c.Input = doc.Quote(text) },
		func(c *Case) { c.State = `{` + doc.Quote(text) + `:[1.10,null,{}]}` },
		func(c *Case) {
			c.Must = append(slices.Clone(c.Must), condition.Condition{Kind: condition.Judge, Text: text + "."})
		},
		func(c *Case) {
			c.Must = []condition.Condition{{Kind: condition.Equals, Text: text, Modifiers: condition.Modifiers{Exact: true}}}
		},
		func(c *Case) { c.Never, c.Note = nil, text },
		func(c *Case) { c.Turns, c.Solution = []string{text}, Answer(doc.Quote(text)) },
		func(c *Case) { c.Critical, c.Origin = !c.Critical, Origin{Kind: Traffic, Ref: text} },
		func(c *Case) { c.Verified = "2026-06-01" },
	}
	return edits[r.IntN(len(edits))]
}

// step makes one change to both.
func (m model) step(r *rand.Rand, tx *Tx, key string) error {
	ids := slices.Sorted(maps.Keys(m))
	id, drawer := ids[r.IntN(len(ids))], Drawers()[r.IntN(4)]
	c := m[id]
	defer func() { m[c.ID] = c }()
	switch r.IntN(10) {
	case 0:
		c = newCase(fmt.Sprint("n", r.Uint64()), "p")
		c.Drawer = drawer
		anyEdit(r)(&c)
		return tx.Add(drawer, c)
	case 1, 2:
		return cmp.Or(tx.SetHeader([][]string{nil, {key}, {key}}[r.IntN(3)], "recipients"),
			tx.SetHeader(r.IntN(2) == 0, "lock_inbox"))
	case 3, 4, 5:
		c.Drawer = drawer
		return tx.Move(id, drawer)
	}
	change := anyEdit(r)
	change(&c)
	return tx.Edit(id, change)
}

func TestAnyTransactionsKeepCasesAndComments(t *testing.T) {
	testkit.Slow(t)
	key := newKey(t)
	for seed := range uint64(15) {
		r, dir := rand.New(rand.NewPCG(seed, 3)), testkit.Tree(t, mixedLayouts)
		want := modelOf(t, dir)
		for round := range 4 {
			before := tree(t, dir, false)
			err := Update(dir, func(tx *Tx) (err error) {
				for range 1 + r.IntN(8) {
					err = cmp.Or(err, want.step(r, tx, key))
				}
				return err
			})
			if err != nil {
				t.Fatalf("seed %d, round %d: %v\n%s", seed, round, err, before)
			}
			equal(t, modelOf(t, dir).String(), want.String())
		}
		must(t, setRecipients(dir))
		all := tree(t, dir, false)
		for _, id := range []string{"j1", "a1", "a2", "m1", "f1", "i1"} {
			if strings.Count(all, " note of "+id) != 1 {
				t.Fatalf("seed %d: the note of %s is not there once:\n%s", seed, id, all)
			}
		}
	}
}
