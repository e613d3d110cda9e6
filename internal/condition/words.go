package condition

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// String returns the short form, which terminals show and results store.
func (c Condition) String() string {
	text := c.short()
	for _, m := range c.modifiersUsed() {
		text += " " + m.short
	}
	return text
}

func (c Condition) short() string {
	if short := c.Kind.definition().short; short != nil {
		return short(c)
	}
	text := string(c.Kind)
	if c.Text != "" {
		text += " " + c.Text
	}
	if c.Value != "" {
		text += " " + string(c.Value)
	}
	return text
}

func nameAndQuotedText(c Condition) string { return string(c.Kind) + " " + string(doc.Quote(c.Text)) }

// Words returns the condition in plain words, which the pages show.
func (c Condition) Words() string {
	text := c.short()
	if words := c.Kind.definition().words; words != nil {
		text = words(c)
	}
	for _, m := range c.modifiersUsed() {
		text += ", " + m.words
	}
	return text
}

// The patterns for extract that an import writes.
const (
	FirstYesOrNo     = `(?is)^.*?\b(yes|no)\b`
	FirstTrueOrFalse = `(?is)^.*?\b(true|false)\b`
	// ChosenLetter takes "B or C" whole, so that it equals no letter. A letter that starts a sentence may be a word.
	ChosenLetter = `(?i:answer)(?: is)?\W*([A-Z](?:\W*(?:,|/|or|and)\W*[A-Z])*)\b|^\W*([A-Z])(?:[).:*\n]|\s*$)`
)

var extractsInWords = map[string]string{
	FirstYesOrNo:     "going by the answer’s first “yes” or “no”",
	FirstTrueOrFalse: "going by the answer’s first “true” or “false”",
	ChosenLetter:     "going by the letter that the answer chooses",
}

// modifier is one that a condition has, as String and Words put it.
type modifier struct{ key, short, words string }

func (c Condition) modifiersUsed() (used []modifier) {
	if c.Tolerance != 0 {
		short := "within " + strconv.FormatFloat(c.Tolerance, 'f', -1, 64)
		used = append(used, modifier{"tolerance", short, fmt.Sprint("give or take ", c.Tolerance)})
	}
	if c.Exact {
		used = append(used, modifier{"exact", "exactly", cmp.Or(c.Kind.definition().takes.exact, "exactly")})
	}
	if c.Unordered {
		used = append(used, modifier{"unordered", "in any order", "in any order"})
	}
	if c.Path != "" {
		used = append(used, modifier{"path", "at " + c.Path, "in the part " + c.Path})
	}
	if c.Extract != "" {
		words := cmp.Or(extractsInWords[c.Extract], "in the part that fits the pattern "+c.Extract)
		used = append(used, modifier{"extract", "in /" + c.Extract + "/", words})
	}
	if c.Turn != "" {
		used = append(used, modifier{"turn", "(in " + c.Turn.words() + ")", "in " + c.Turn.words()})
	}
	return used
}

func curlyQuoted(text string) string { return "“" + text + "”" }

// valuesInWords writes a mapping as "order status = refunded", after a lead, or nothing if there is none.
func valuesInWords(lead string, values doc.JSON) string {
	n, err := doc.ParseJSON([]byte(values), 1)
	if values == "" || err != nil {
		return ""
	}
	return lead + strings.Join(leavesInWords(&n, ""), ", ")
}

func leavesInWords(n *doc.Node, name string) (leaves []string) {
	if n.Kind != doc.Mapping || len(n.Items) == 0 {
		return []string{strings.TrimSpace(name + " = " + cmp.Or(n.JSON().Text(), curlyQuoted("")))}
	}
	for i := range n.Items {
		leaves = append(leaves, leavesInWords(&n.Items[i], name+" "+n.Items[i].Key)...)
	}
	return leaves
}
