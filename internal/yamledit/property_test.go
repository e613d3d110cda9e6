package yamledit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/testkit"
)

// layouts are files of items with an id. Each comment names the item that it belongs to.
var layouts = map[string]string{
	"block": `# yaml-language-server: $schema=x.json

# a head
- id: a   # a line
  text: plain words
    over two lines
  list:
    # a inner
    - one
    - {k: v, n: 1.10}   # a flow
    - k: v
      deep:
      - - x
        - y
      -
  empty:
  map: {}

# b head
- id: b
  literal: |   # b header
    first
    # no comment

    last
  folded: >-
    one
    two
  kept: |+
    end

  'quoted key': 'it''s'
  "double": "a \" b
    c"
    # b deep
-
  id: c
  é: [ü, "😀", {x: [], y}, [a: b]]
  ? explicit
  : value
  tagged: !!str 1
  last: |
    tail
`,
	"indented": `---
    # a head
    -   id: a
        list:
        -   x: 1
            y: 2
        note: |2
            lead
          rest
    -   {id: b, list: [1, 2,
           3], z: ~}  # b line
    -   id: c
        end: |+
          kept

`,
	"anchors": `- id: a
  shared: &s {x: 1, y: [p, q]}
  text: &t words
  block: &b
    - *t
    - two
- &whole
  id: b
  own: *s   # b line
  both: [*t, *b]
- <<: *whole
  id: c
  more:
    <<: *s
    z: 3
`,
	"documents": `# a head
id: a
list: [x]
---
id: b
text: |
  body
...
---
- id: c
  n: 1
- id: d
---
{id: e, n: 2}
`,
	"flow": `[
  # a head
  {id: a, list: [1, 2]},  # a line
  {
    "id": "b",
    "list": [
      "x",
      "y"
    ],
    "n":null
  },
  {id: c}
]
`,
	"one line":       `[{id: a, n: 1}, {id: b, list: [x, y],}, {id: c, m: {k: }}]` + "\n",
	"line separator": "- id: a\n  text: \"x\u2028  y\"\n  n: 1\n- id: b\n  n: 2\n",
}

var awkward = []string{
	"", " ", "plain", "two words", "007", "1.10", "1e3", "no", "null", "~", "true", "2026-01-02", "a: b", "a #b",
	"# c", "- x", "-", "? q", "a:",
	"[x]", "{{y}}", "a, b", "it's", `"q"`, `back\slash`, "*a", "&a", "!t", "|", ">", "%", "@", "`", "<<", "---",
	"...", " lead", "trail ", "a\tb", "\tt",
	"x\ny", "x\ny\n", "x\n\n", "\nx", "x\n y", "x\n\ty", "x \ny", "x\r\ny", "a\n# b\n- c\n---\nd", "é😀",
	"\x00\x1b\x7f", "\u0085\u2028\u2029\ufeff\uffff",
	"\u00a0x\u00a0", "\u202eevil", "http://x/y?z", strings.Repeat("long ", 300) + "end", strings.Repeat("\x01", 90),
}

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 2))} }

func (d dice) text() string {
	if d.IntN(4) == 0 {
		return d.text() + d.text()
	}
	return awkward[d.IntN(len(awkward))]
}

func (d dice) value(depth int) doc.Node {
	switch kind := d.IntN(9 - 2*min(depth, 2)); {
	case kind == 0:
		return []doc.Node{{}, {Kind: doc.Bool, Text: "true"}, {Kind: doc.Number, Text: "-12345678901234567890.10"}}[d.IntN(3)]
	case kind < 5:
		return doc.Node{Kind: doc.Text, Text: d.text()}
	default:
		n := doc.Node{Kind: doc.List + doc.Kind(kind%2)}
		for range d.IntN(4) {
			d.insert(&n, depth+1)
		}
		return n
	}
}

func (d dice) insert(n *doc.Node, depth int) {
	item := d.value(depth)
	if n.Kind == doc.Mapping {
		item.Key = d.text()
		if n.Get(item.Key) != nil {
			return
		}
	}
	n.Items = slices.Insert(n.Items, d.IntN(len(n.Items)+1), item)
}

// mutate returns n with a few changes, and its id as it was.
func (d dice) mutate(n doc.Node, depth int) doc.Node {
	if depth > 0 && (n.Scalar() || d.IntN(6) == 0) {
		value := d.value(depth)
		value.Key = n.Key
		return value
	}
	n.Items = slices.Clone(n.Items)
	for range 1 + d.IntN(3) {
		switch at := d.IntN(len(n.Items) + 1); {
		case at == len(n.Items) || n.Items[at].Key == "id":
			d.insert(&n, depth)
		case d.IntN(3) == 0:
			n.Items = slices.Delete(n.Items, at, at+1)
		default:
			n.Items[at] = d.mutate(n.Items[at], depth+1)
		}
	}
	return n
}

func read(tb testing.TB, text, story string) (items []doc.Node, lines []int) {
	tb.Helper()
	for item, err := range doc.YAMLItems([]byte(text)) {
		if err != nil {
			tb.Fatalf("%s: %v in\n%s", story, err, text)
		}
		items, lines = append(items, *item), append(lines, item.Line)
	}
	return items, lines
}

func expect(tb testing.TB, text string, want []doc.Node, story string) {
	tb.Helper()
	got, _ := read(tb, text, story)
	canonical := func(items []doc.Node) doc.JSON { return (&doc.Node{Kind: doc.List, Items: items}).JSON().Canonical() }
	if canonical(got) != canonical(want) {
		tb.Fatalf("%s:\n%.3000s\nreads as\n%.2000s\nwant\n%.2000s", story, text, canonical(got), canonical(want))
	}
}

func TestRenderReadsBack(t *testing.T) {
	d := newDice(1)
	for i := range 1000 {
		value := d.value(0)
		expect(t, Render(&value), []doc.Node{value}, fmt.Sprint("value ", i))
	}
}

// shuffle does something to each item of a file, and returns it with the items that it should now hold.
func (d dice) shuffle(tb testing.TB, text, story string) (string, []doc.Node) {
	items, lines := read(tb, text, story)
	var want, moved []doc.Node
	var texts []string
	actions, edits := map[string]int{}, map[string]doc.Node{}
	for _, item := range items {
		id := item.Get("id").Text
		actions[id], edits[id] = d.IntN(7), d.mutate(item, 0)
	}
	result, err := Rewrite(text, lines, func(it *Item) error {
		id := it.Field("id")
		at := slices.IndexFunc(items, func(n doc.Node) bool { return n.Get("id").Text == id })
		if at == 0 {
			want, moved, texts = nil, nil, nil
		}
		before, after := items[at], edits[id]
		own, err := it.Text()
		expect(tb, own, []doc.Node{before}, story+": the text of "+id+" in\n"+text)
		switch story += fmt.Sprint(" ", id, actions[id]); actions[id] {
		case 0:
			it.Remove()
		case 1:
			it.Remove()
			own, err = Patch(own, &before, &after)
			moved, texts = append(moved, after), append(texts, Trim(own))
		case 2:
			if it.Replace(Render(&after)) {
				before = after
			}
			want = append(want, before)
		case 3, 4:
			it.Patch(&before, &after)
			want = append(want, after)
		default:
			want = append(want, before)
		}
		return err
	})
	if err == nil && len(texts) > 0 {
		result, err = Append(result, texts)
	}
	if err != nil {
		tb.Fatalf("%s: %v in\n%s", story, err, text)
	}
	want = append(want, moved...)
	expect(tb, result, want, story+" from\n"+text+"\nto")
	for _, comment := range strings.Split(Comments(text), "\n") {
		id, _, _ := strings.Cut(strings.TrimPrefix(comment, "# "), " ")
		if actions[id] > 4 && !strings.Contains(result, comment) {
			tb.Fatalf("%s: lost %q in\n%s", story, comment, result)
		}
	}
	return result, want
}

func TestAnyEditsReadBack(t *testing.T) {
	testkit.Slow(t)
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(120) {
				d, text := newDice(seed), layout
				crlf := seed%3 == 0
				if crlf {
					text = strings.ReplaceAll(text, "\n", "\r\n")
				}
				if seed%4 == 0 {
					text = strings.TrimRight(text, "\r\n")
				}
				crlf = crlf && strings.Contains(text, "\n")
				for round := range 2 {
					var left []doc.Node
					text, left = d.shuffle(t, text, fmt.Sprint("seed ", seed, " round ", round))
					crlf = crlf && len(left) > 1
					if crlf && strings.Contains(text, "\r") && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
						t.Fatalf("seed %d: mixed line ends in %q", seed, text)
					}
				}
			}
		})
	}
}
