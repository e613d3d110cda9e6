package curate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/set"
)

// isNew reports whether the set lacks the incoming case. If not, it is either recorded
// as a duplicate, or there is a reason to skip it.
func (p *importPlanner) isNew(row *IncomingCase) (_ bool, reason string) {
	c := &row.Case
	sameID := p.lookup(c.ID)
	sameCase := p.byDigest[c.Digest]
	sameInput := p.byInput[c.InputDigest]
	if sameID != nil && sameID.InputDigest == c.InputDigest {
		sameInput = sameID
	}
	if sameID != nil && sameID.Digest == c.Digest {
		sameCase = sameID
	}
	notInSet := func(other *set.Case) bool { return other == nil || p.added[other.ID] != nil }
	switch {
	case row.Own && c.ID != "" && sameID == nil && notInSet(sameInput):
		return true, ""
	case sameCase != nil && (len(row.Lost) == 0 || !notInSet(sameCase)):
		if notInSet(sameCase) && c.Capability != "" && sameCase.Capability != c.Capability {
			p.caution(row, "the row equals %s but for its capability; %q is kept and %q is not", sameCase.ID,
				sameCase.Capability, c.Capability)
		}
		p.duplicate(row, sameCase.ID)
	case row.Own && sameID != nil:
		return false, fmt.Sprintf("it differs from the set's case %s; --update takes the changes over", c.ID)
	case sameInput != nil && len(c.Must)+len(c.Never)+len(row.Lost) == 0:
		p.duplicate(row, sameInput.ID)
	case !notInSet(sameInput) && sameInput.Drawer.Protected():
		return false, fmt.Sprintf("a case in %s has this input with other conditions, and a file cannot change that drawer; "+
			"edit the cases in %[1]s/ by hand, after `goldset unlock` if they are encrypted", sameInput.Drawer)
	case !notInSet(sameInput) && !row.Own:
		return false, fmt.Sprintf("the set's case %s has this input with other conditions; "+
			"edit that case, or give the row its id and use --update", sameInput.ID)
	case sameInput != nil:
		p.caution(row, "the row has the input of %s with other conditions; both are kept, so check that they agree",
			sameInput.ID)
		return true, ""
	case p.editedSince(c) != "":
		p.duplicate(row, p.editedSince(c))
	case p.Distinct && !p.similar.Add(leak.CaseText(c)):
		p.Duplicates = append(p.Duplicates, Remark{Place: row.Place, Reason: "the set has one much like it"})
	default:
		return true, ""
	}
	return false, ""
}

// differsOnlyInScorer reports whether an earlier import made the set's case of this row, with another scorer or with
// none, and nobody has changed its conditions since.
func (p *importPlanner) differsOnlyInScorer(row *IncomingCase, known *set.Case) bool {
	if row.ComesOfReference == nil || known == nil || p.added[known.ID] != nil || p.rescored[known.ID] ||
		known.Encrypted() || known.Drawer.Protected() || known.VariantOf != "" || p.byDigest[row.Case.Digest] != nil {
		return false
	}
	others := func(c *set.Case) doc.JSON {
		return set.SortedConditions(slices.DeleteFunc(slices.Clone(c.Must), row.ComesOfReference))
	}
	return others(known) == others(&row.Case) && set.SortedConditions(known.Never) == set.SortedConditions(row.Case.Never)
}

// editedSince returns the id that an earlier import gave this input, if that
// case's input has been edited since.
func (p *importPlanner) editedSince(c *set.Case) string {
	first := func(input set.Digest) string {
		return NewID(c.Capability, string(input), func(string) bool { return false })
	}
	known := p.set.Case(first(c.InputDigest))
	if c.ID == "" && known != nil && first(known.InputDigest) != known.ID {
		return known.ID
	}
	return ""
}

// assignID gives the case an id, unless it has one that is free.
func (p *importPlanner) assignID(row *IncomingCase) {
	c := &row.Case
	taken := func(id string) bool { return p.lookup(id) != nil }
	if c.ID != "" && !taken(c.ID) {
		return
	}
	id := NewID(cmp.Or(c.ID, c.Capability), string(c.InputDigest), taken)
	if c.ID != "" {
		p.caution(row, "another case has the id %s, so this one is %s", c.ID, id)
		p.rename(row, id)
	}
	c.ID = id
}

// assignDrawer puts a case that is unfit for the drawer that was asked for in the inbox.
func (p *importPlanner) assignDrawer(row *IncomingCase) {
	c := &row.Case
	c.Drawer = set.Inbox
	for _, lost := range row.Lost {
		p.Lost = append(p.Lost, Remark{row.Place, c.ID, lost})
	}
	if p.Drawer == set.Inbox {
		return
	}
	reason := p.whyUnfit(c, p.Drawer)
	if len(row.Lost) > 0 {
		reason = "part of it could not be carried over"
	}
	if reason == "" {
		c.Drawer = p.Drawer
	} else {
		p.Held = append(p.Held, Remark{row.Place, c.ID, reason})
	}
}

// inherited returns the case as it will be once it is loaded.
func (p *importPlanner) inherited(c *set.Case) *set.Case {
	whole := *c
	if anchor := p.lookup(c.VariantOf); anchor != nil {
		whole.Inherit(anchor)
	}
	return &whole
}

// whyBadFamily returns why the case can be in no drawer, nor in the inbox.
func (p *importPlanner) whyBadFamily(c *set.Case) string {
	switch anchor := p.lookup(c.Anchor()); {
	case c.Anchor() == "":
	case anchor == nil:
		return fmt.Sprintf("it varies %s, which is neither in the set nor imported", c.Anchor())
	case c.VariantOf != "" && c.ContrastOf != "":
		return "it is both a variant and a contrast"
	case c.VariantOf != "" && anchor.VariantOf != "":
		return fmt.Sprintf("it varies %s, which is itself a variant", anchor.ID)
	case c.VariantOf != "" && len(c.Must)+len(c.Never) > 0:
		return fmt.Sprintf("it has conditions of its own, while a variant inherits those of %s", anchor.ID)
	}
	return ""
}

// whyUnfit returns why the case cannot be in a drawer, or "".
func (p *importPlanner) whyUnfit(written *set.Case, drawer set.Drawer) string {
	c := p.inherited(written)
	if missing := c.Missing(); len(missing) > 0 && c.Status != set.Retired {
		return "it lacks " + strings.Join(missing, " and ")
	}
	if anchor := p.lookup(c.Anchor()); anchor != nil && anchor.Drawer != drawer {
		return fmt.Sprintf("its anchor %s is in %s", anchor.ID, anchor.Drawer)
	}
	if c.Burned != nil && drawer.Protected() {
		return "it is burned"
	}
	if c.AfterRun != "" && drawer.Protected() {
		return "it was made after seeing an output"
	}
	c.Drawer = drawer
	if _, _, err := p.set.Digests(c); err != nil {
		return err.Error()
	}
	if errs := check.LintConditions(&p.set.Header, c.Must, c.Never); len(errs) > 0 {
		return errs[0].Error()
	}
	return ""
}
