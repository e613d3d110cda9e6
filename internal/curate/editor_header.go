package curate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// Capabilities returns the header's capabilities with their descriptions, or else those that its cases name.
func Capabilities(s *set.Set) doc.Map[string] {
	if len(s.Header.Capabilities) > 0 {
		return s.Header.Capabilities
	}
	named := lists.Map(s.Cases, func(c *set.Case) doc.Entry[string] { return doc.Entry[string]{Name: c.Capability} })
	return lists.Keep(lists.Distinct(named), func(e doc.Entry[string]) bool { return e.Name != "" })
}

// spelledAsIn returns a capability as the set spells it, so that "Refunds" and "refunds" stay one.
func spelledAsIn(s *set.Set, name string) string {
	known := Capabilities(s).Names()
	i := slices.IndexFunc(known, func(other string) bool { return capabilityKey(other) == capabilityKey(name) })
	if i < 0 || slices.Contains(known, name) {
		return name
	}
	return known[i]
}

// Capability is a line of the header's list.
type Capability struct{ Name, Description string }

// SetCapability adds a capability if was is empty, and otherwise describes or renames that one in every drawer.
// With merge, the new name may be another capability's, which then takes its cases.
func (e *Editor) SetCapability(was, now Capability, merge bool) error {
	now.Name = strings.Join(strings.Fields(now.Name), " ")
	if now.Name == "" {
		return fault.Bad("a capability needs a name, such as refunds")
	}
	return e.Update(func(tx *set.Tx) error {
		all := slices.Clone(Capabilities(tx.Set)) // a header that lists any must list all
		at := slices.Index(all.Names(), was.Name)
		other := slices.IndexFunc(all, func(c doc.Entry[string]) bool {
			return c.Name != was.Name && capabilityKey(c.Name) == capabilityKey(now.Name)
		})
		switch {
		case was.Name != "" && at < 0:
			return ErrChanged
		case at >= 0 && now.Description == was.Description:
			now.Description = all[at].Value
		case at >= 0 && all[at].Value != was.Description && all[at].Value != now.Description:
			return ErrChanged
		}
		switch {
		case other >= 0 && now.Name != was.Name && (at < 0 || !merge):
			return fault.Bad("the set already has the capability “%s”", all[other].Name)
		case other >= 0 && now.Name != was.Name:
			now.Name = all[other].Name
			all = slices.Delete(all, at, at+1)
		case at < 0:
			all = append(all, doc.Entry[string]{Name: now.Name, Value: now.Description})
		default:
			all[at].Name = now.Name // a step of its own, which leaves the key where it is, with its comments
			if err := tx.SetHeader(all, "capabilities"); err != nil {
				return err
			}
			all[at].Value = now.Description
		}
		if err := tx.SetHeader(all, "capabilities"); err != nil || at < 0 || now.Name == was.Name {
			return err
		}
		return renameCapability(tx, was.Name, now.Name)
	})
}

func renameCapability(tx *set.Tx, was, now string) error {
	if floors := slices.Clone(tx.Header.Gate.Floors); floors.Has(was) {
		if floors.Has(now) {
			return fault.Refused("the release gate has a floor for each of the two, and only one can stay").
				WithHint("remove one of them under gate.floors in %s", set.HeaderFile)
		}
		floors[slices.Index(floors.Names(), was)].Name = now
		if err := tx.SetHeader(floors, "gate", "floors"); err != nil {
			return err
		}
	}
	for _, score := range tx.Header.Scores {
		names := slices.Clone(score.Value.Capabilities)
		if i := slices.Index(names, was); i >= 0 {
			names[i] = now
			if err := tx.SetHeader(names, "scores", score.Name, "capability"); err != nil {
				return err
			}
		}
	}
	for _, c := range tx.Where(func(c *set.Case) bool { return c.Written().Capability == was }) {
		raiseVersionIn(tx, c.Drawer)
		if err := tx.Edit(c.ID, func(c *set.Case) { c.Capability = now }); err != nil {
			return err
		}
	}
	return nil
}

// RemoveCapability takes a capability that no case has out of the header.
func (e *Editor) RemoveCapability(name string) error {
	return e.Update(func(tx *set.Tx) error {
		switch {
		case len(tx.Where(func(c *set.Case) bool { return c.Capability == name })) > 0:
			return fault.Refused("some cases have that capability").WithHint("merge it into another instead")
		case len(tx.Header.Capabilities) == 1 && tx.Header.Capabilities.Has(name):
			return tx.SetHeader(nil, "capabilities")
		}
		return tx.SetHeader(nil, "capabilities", name)
	})
}

// SetOwner names the one person who answers for the set.
func (e *Editor) SetOwner(was, owner string) error {
	if owner = strings.Join(strings.Fields(owner), " "); owner == "" {
		return fault.Bad("name one person")
	}
	return e.Update(func(tx *set.Tx) error {
		if tx.Header.Owner != was && tx.Header.Owner != owner {
			return ErrChanged
		}
		return tx.SetHeader(cmp.Or(listedAs(&tx.Header, owner), owner), "owner")
	})
}

// SetPerson lists someone among the header's people, or changes their part.
func (e *Editor) SetPerson(name string, part set.Part) error {
	name = strings.Join(strings.Fields(name), " ")
	if name == "" || part != set.Domain && part != set.Builder {
		return fault.Bad("give a name, and say whether that person knows the domain or builds the system")
	}
	return e.Update(func(tx *set.Tx) error {
		return tx.SetHeader(part, "people", cmp.Or(listedAs(&tx.Header, name), name))
	})
}

// listedAs returns a person's name as the header spells it, or "".
func listedAs(h *set.Header, name string) string {
	for _, listed := range h.People.Names() {
		if label.SamePerson(listed, name) {
			return listed
		}
	}
	return ""
}

// MarkReviewed records that the set was reviewed today.
func (e *Editor) MarkReviewed() error {
	return e.Update(func(tx *set.Tx) error { return tx.SetHeader(calendar.Today(), "reviewed") })
}

// RewordCriterion replaces the text of a line of the rubric, which outdates the labels that leaned on it.
func (e *Editor) RewordCriterion(id, was, text string) error {
	return e.reword(was, text, func(tx *set.Tx) error {
		switch criterion, _ := tx.Header.Rubric.Get(id); {
		case criterion.Text != was:
			return ErrChanged
		case criterion.Blocking:
			return tx.SetHeader(text, "rubric", id, "text")
		}
		return tx.SetHeader(text, "rubric", id)
	})
}

// RewordSetWide replaces the text of a plain-language condition that applies to every case.
func (e *Editor) RewordSetWide(never bool, was, text string) error {
	return e.reword(was, text, func(tx *set.Tx) error {
		key, list := "must", slices.Clone(tx.Header.Must)
		if never {
			key, list = "never", slices.Clone(tx.Header.Never)
		}
		i := slices.IndexFunc(list, func(c condition.Condition) bool { return c.Kind == condition.Judge && c.Text == was })
		if i < 0 {
			return ErrChanged
		}
		list[i].Text = text
		return tx.SetHeader(list, key)
	})
}

// reword checks the new text, and makes the change as a new version of the set.
func (e *Editor) reword(was, text string, change func(*set.Tx) error) error {
	switch words := strings.Fields(text); {
	case len(words) == 0:
		return fault.Bad("the new wording is empty")
	case slices.Equal(words, strings.Fields(was)):
		return fault.Bad("the wording is the same as before")
	case was == "":
		return ErrChanged
	}
	return e.Update(func(tx *set.Tx) error {
		tx.RaiseVersion()
		return change(tx)
	})
}
