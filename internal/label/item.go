package label

import (
	"encoding/base64"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Ticket is an output's place in a person's queue.
type Ticket struct {
	Case   string
	Output set.Digest
	Chosen Reason
}

// Ticket returns the ticket that l was given for, to show its output again after an Undo.
func (l *Label) Ticket() Ticket { return Ticket{l.Case, l.output(), l.Chosen} }

// Item is all that a labeller is shown: no system, no automatic verdict, nobody's label.
type Item struct {
	Key        string // opaque; it goes back to Record
	Case       *set.Case
	Conditions []Condition
	Reply      system.Reply
}

// Item reads a ticket's output.
func (q *Queue) Item(t Ticket) (*Item, error) {
	reply, err := q.Reply(t.Case, t.Output)
	if err != nil {
		return nil, err
	} else if reply == nil {
		return nil, fault.Bad("that output is no longer on this machine")
	}
	s, c := q.book.set, q.book.set.Case(t.Case)
	key := itemKey{basis: set.SumJSON(basisOf(&s.Header, c)), text: textDigest(reply.Output), chosen: t.Chosen}
	if _, inRun := q.sources[outputKey{t.Case, t.Output}]; inRun {
		key.output = t.Output
	}
	return &Item{key.String(), c, Conditions(&s.Header, c), *reply}, nil
}

// itemKey holds what a label needs of an item, so that a sheet can be imported on any machine.
type itemKey struct {
	basis, output, text set.Digest
	chosen              Reason
}

// String starts with a letter, which keeps spreadsheets from reading a number or a formula.
func (k itemKey) String() string {
	plain := strings.Join([]string{string(k.basis), string(k.output), string(k.text), string(k.chosen)}, " ")
	return "k" + base64.RawURLEncoding.EncodeToString([]byte(plain))
}

func parseItemKey(text string) (key itemKey, ok bool) {
	plain, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(text), "k"))
	parts := strings.Split(string(plain), " ")
	if err != nil || len(parts) != 4 {
		return key, false
	}
	key = itemKey{set.Digest(parts[0]), set.Digest(parts[1]), set.Digest(parts[2]), Reason(parts[3])}
	return key, key.chosen == Pending || key.chosen == Second || key.chosen == Sampled || key.chosen == Imported
}

// label returns nil if the case is no longer as the person saw it.
func (k itemKey) label(s *set.Set, c *set.Case, who string, j Judgement) *Label {
	l := newLabel(s, c, who, j, k.chosen)
	if l.Output, l.Text = k.output, k.text; set.SumJSON(l.Basis) != k.basis {
		return nil
	}
	return l
}

// Record stores a person's judgement of the item with that case and Key. Sent twice, it is stored once.
func (q *Queue) Record(who, caseID, key string, j Judgement) (*Label, error) {
	c := q.book.set.Case(caseID)
	item, ok := parseItemKey(key)
	switch {
	case !ok || !q.book.covers(q.options.Drawer, c) || c.Encrypted():
		return nil, fault.Bad("there is no such output to label")
	case !j.Verdict.known():
		return nil, fault.Bad("a verdict is pass, fail or unsure")
	}
	l := item.label(q.book.set, c, who, j)
	if l == nil {
		return nil, fault.Refused("the case changed while you were reading it, so the label was not saved").WithHint("look at it again")
	}
	return q.book.add(l)
}
