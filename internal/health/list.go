package health

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Selection picks cases. A case must fit every list that is not empty.
type Selection struct {
	Drawers      []set.Drawer // dev and the inbox if empty
	Capabilities []string
	Tags         []string // one is enough
	Statuses     []set.Status
}

// Inventory is what a set holds.
type Inventory struct {
	Name         string            `json:"name"`
	Version      int               `json:"version"`
	Cases        []ListedCase      `json:"cases"`        // those selected
	Capabilities []CapabilityStock `json:"capabilities"` // of the whole set
	Total        Stock             `json:"total"`

	LabelError      *stats.Estimate `json:"label_error"` // nil if it was never measured
	LabelErrorItems int             `json:"label_error_items"`
}

// ListedCase is as much of a case as anyone may see.
type ListedCase struct {
	*set.Case
	Drawer      set.Drawer `json:"drawer"`
	Digest      set.Digest `json:"digest"`
	InputDigest set.Digest `json:"input_digest"`
	Family      string     `json:"family"`
	File        string     `json:"file"`
	Line        int        `json:"line"`
	Missing     []string   `json:"missing"`  // to be finished
	Withheld    bool       `json:"withheld"` // its text is left out
}

// Stock counts the cases that are not retired.
type Stock struct {
	Inbox   int `json:"inbox"`
	Dev     int `json:"dev"`
	Heldout int `json:"heldout"`
	Sealed  int `json:"sealed"`
}

// CapabilityStock is the stock of one capability; "" stands for none.
type CapabilityStock struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Stock
}

// List returns the selected cases, and counts all.
func List(s *set.Set, selection Selection) (Inventory, error) {
	inventory := Inventory{Name: s.Header.Name, Version: s.Header.Version, Cases: []ListedCase{}}
	inventory.count(s)
	if len(selection.Drawers) == 0 {
		selection.Drawers = []set.Drawer{set.Dev, set.Inbox}
	}
	if err := selection.check(inventory.Capabilities); err != nil {
		return Inventory{}, err
	}
	for _, c := range s.Cases {
		if !slices.Contains(selection.Drawers, c.Drawer) {
			continue
		}
		if l := listed(s, c); selection.picks(l.Case) {
			inventory.Cases = append(inventory.Cases, l)
		}
	}
	labels, err := label.Open(s)
	if err != nil {
		return Inventory{}, err
	}
	agreement := labels.Agreement("")
	inventory.LabelError = agreement.Estimate()
	inventory.LabelErrorItems = agreement.ErrorItems()
	return inventory, nil
}

func (v *Inventory) count(s *set.Set) {
	v.Capabilities = []CapabilityStock{}
	index := map[string]int{}
	for i, capability := range s.Header.Capabilities {
		index[capability.Name] = i
		v.Capabilities = append(v.Capabilities, CapabilityStock{Name: capability.Name, Description: capability.Value})
	}
	for _, c := range s.Cases {
		if _, ok := index[c.Capability]; !ok {
			index[c.Capability] = len(v.Capabilities)
			v.Capabilities = append(v.Capabilities, CapabilityStock{Name: c.Capability})
		}
		if c.Status != set.Retired {
			v.Capabilities[index[c.Capability]].add(c.Drawer)
			v.Total.add(c.Drawer)
		}
	}
	undeclared := v.Capabilities[len(s.Header.Capabilities):]
	slices.SortFunc(undeclared, func(a, b CapabilityStock) int { return cmp.Compare(a.Name, b.Name) })
}

func (s *Stock) add(d set.Drawer) {
	switch d {
	case set.Inbox:
		s.Inbox++
	case set.Dev:
		s.Dev++
	case set.Heldout:
		s.Heldout++
	case set.Sealed:
		s.Sealed++
	}
}

func (f Selection) check(stock []CapabilityStock) error {
	if err := access.MaySelectByTag(f.Drawers); err != nil && len(f.Tags) > 0 {
		return err
	}
	var known []string
	for _, capability := range stock {
		if capability.Name != "" {
			known = append(known, capability.Name)
		}
	}
	for _, name := range f.Capabilities {
		if !slices.Contains(known, name) {
			return fault.Bad("there is no capability %q", name).WithHint("%s", fault.Suggest(name, known))
		}
	}
	return nil
}

func (f Selection) picks(c *set.Case) bool {
	return among(f.Capabilities, c.Capability) && among(f.Statuses, c.Status) && among(f.Tags, c.Tags...)
}

func among[T comparable](wanted []T, values ...T) bool {
	return len(wanted) == 0 || slices.ContainsFunc(values, func(v T) bool { return slices.Contains(wanted, v) })
}

func listed(s *set.Set, c *set.Case) ListedCase {
	l := ListedCase{
		Drawer: c.Drawer, Digest: c.Digest, InputDigest: c.InputDigest, Family: c.Family, File: c.File, Line: c.Line,
		Missing: append([]string{}, c.Missing()...),
	}
	l.Case, l.Withheld = access.Shown(s, c)
	return l
}
