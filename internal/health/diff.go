package health

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Diff is how a set has changed since a commit. It holds the text of dev cases only.
type Diff struct {
	Ref           string         `json:"ref"`
	Commit        string         `json:"commit"`
	VersionBefore int            `json:"version_before"` // 0 if the commit has no set
	Version       int            `json:"version"`
	Measured      bool           `json:"measured"` // what is measured has changed
	Added         []CaseChange   `json:"added"`
	Removed       []CaseChange   `json:"removed"`
	Changed       []CaseChange   `json:"changed"`
	Moved         []CaseChange   `json:"moved"` // a case may be changed too
	Header        []HeaderChange `json:"header"`
	Warnings      []string       `json:"warnings"`
}

// CaseChange is one case of a Diff.
type CaseChange struct {
	Case       string        `json:"case"`
	Drawer     set.Drawer    `json:"drawer"`
	From       set.Drawer    `json:"from,omitempty"` // its drawer before, if that was another
	Capability string        `json:"capability"`
	Input      string        `json:"input,omitempty"`
	Fields     []FieldChange `json:"fields,omitempty"`
	Measured   bool          `json:"measured"`
}

// FieldChange is a field that differs, with its values where they may be shown.
type FieldChange struct {
	Field  string   `json:"field"`
	Before doc.JSON `json:"before,omitempty"`
	After  doc.JSON `json:"after,omitempty"`
}

// NeedsVersion reports whether the set's version should have gone up, and has not.
func (d *Diff) NeedsVersion() bool { return d.Measured && d.Version <= d.VersionBefore }

// Empty reports whether nothing has changed.
func (d *Diff) Empty() bool {
	return len(d.Added)+len(d.Removed)+len(d.Changed)+len(d.Moved)+len(d.Header) == 0 && d.Version == d.VersionBefore
}

// DiffSince compares a set with itself as it was where the present branch left ref. It needs no key.
func DiffSince(ctx context.Context, s *set.Set, ref string) (*Diff, error) {
	before, err := loadCommitted(ctx, s.Dir, ref)
	if err != nil {
		return nil, err
	}
	return newDiff(ctx, ref, before, s, pairCases(before.Set, s)), nil
}

func newDiff(ctx context.Context, ref string, before *committed, s *set.Set, pairs []casePair) *Diff {
	d := &Diff{
		Ref: ref, Commit: before.commit, VersionBefore: before.Header.Version, Version: s.Header.Version,
		Added: []CaseChange{}, Removed: []CaseChange{}, Changed: []CaseChange{}, Moved: []CaseChange{}, Header: []HeaderChange{}, Warnings: []string{},
	}
	for _, pair := range pairs {
		d.add(pair)
	}
	if !before.found {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s has no set in this folder, so every case counts as new", ref))
		return d
	}
	if before.faults != nil {
		d.Warnings = append(d.Warnings, fmt.Sprintf("some of the set cannot be read as %s has it, so its cases count as new: %v", ref, before.faults))
	}
	for _, change := range headerChanges(ctx, before, s) {
		d.Header, d.Measured = append(d.Header, change), d.Measured || change.Measured
	}
	return d
}

// casePair is a case as it was and as it is. One of the two may be nil.
type casePair struct{ was, is *set.Case }

// pairCases matches cases by id, and those that are left over by all that the system sees.
func pairCases(before, after *set.Set) []casePair {
	gone := map[set.Digest][]*set.Case{}
	for _, was := range before.Cases {
		if after.Case(was.ID) == nil && hasInput(was) {
			gone[was.InputDigest] = append(gone[was.InputDigest], was)
		}
	}
	var pairs []casePair
	renamed := map[*set.Case]bool{}
	for _, is := range after.Cases {
		was := before.Case(is.ID)
		if alike := gone[is.InputDigest]; was == nil && len(alike) > 0 {
			was, gone[is.InputDigest], renamed[alike[0]] = alike[0], alike[1:], true
		}
		pairs = append(pairs, casePair{was, is})
	}
	for _, was := range before.Cases {
		if after.Case(was.ID) == nil && !renamed[was] {
			pairs = append(pairs, casePair{was, nil})
		}
	}
	return pairs
}

func hasInput(c *set.Case) bool { return !slices.Contains(c.Missing(), "an input") }

func (d *Diff) add(p casePair) {
	c := cmp.Or(p.is, p.was)
	change := CaseChange{Case: c.ID, Drawer: c.Drawer, Capability: c.Capability, Measured: measureOf(p.was) != measureOf(p.is)}
	d.Measured = d.Measured || change.Measured
	if c.Drawer == set.Dev {
		change.Input = c.Input.Text()
	}
	switch {
	case p.was == nil:
		d.Added = append(d.Added, change)
		return
	case p.is == nil:
		d.Removed = append(d.Removed, change)
		return
	case p.was.Drawer != p.is.Drawer:
		change.From = p.was.Drawer
		d.Moved = append(d.Moved, change)
	}
	if change.Fields = p.fields(); len(change.Fields) > 0 {
		d.Changed = append(d.Changed, change)
	}
}

// measure is all of a case that has a say in a result.
type measure struct {
	id, capability, family string
	drawer                 set.Drawer
	digest                 set.Digest
	status                 set.Status
	critical, burned       bool
}

func measureOf(c *set.Case) measure {
	if c == nil || !c.Runnable() {
		return measure{}
	}
	return measure{c.ID, c.Capability, c.Family, c.Drawer, c.Digest, c.Status, c.Critical, c.Burned != nil}
}

// fields compares what can be read of both, and falls back on the digests for the rest.
func (p casePair) fields() []FieldChange {
	was, is := p.was.Written(), p.is.Written()
	encrypted := was.Locked != nil || is.Locked != nil
	if encrypted {
		was, is = was.Stub(), is.Stub()
	}
	changes := memberChanges(was, is)
	if p.was.Drawer != set.Dev || p.is.Drawer != set.Dev {
		readable := memberChanges(was.Stub(), is.Stub())
		for i, change := range changes {
			changes[i] = FieldChange{Field: change.Field}
			if at := slices.IndexFunc(readable, func(r FieldChange) bool { return r.Field == change.Field }); at >= 0 {
				changes[i] = readable[at]
			}
		}
	}
	named := func(fields ...string) bool {
		return slices.ContainsFunc(changes, func(c FieldChange) bool { return slices.Contains(fields, c.Field) })
	}
	unseen := ""
	switch sameInput := p.was.InputDigest == p.is.InputDigest; {
	case p.was.Digest == p.is.Digest && p.rewritten():
		unseen = "encrypted"
	case p.was.Digest == p.is.Digest, named("input", "history", "turns", "files", "state", "tool_results", "must", "never"):
	case !encrypted && is.VariantOf != "" && len(is.Files) == 0:
		unseen = "inherited"
	case sameInput:
		unseen = "conditions"
	case encrypted:
		unseen = "input"
	default:
		unseen = "files"
	}
	if unseen != "" {
		changes = append(changes, FieldChange{Field: unseen})
	}
	return changes
}

// rewritten reports whether the ciphertext differs for no reason that can be seen from outside.
func (p casePair) rewritten() bool {
	was, is := p.was.Locked, p.is.Locked
	return was != nil && is != nil && was.Age != is.Age && was.Recipients == is.Recipients && p.was.ID == p.is.ID
}

// memberChanges returns the keys at which the JSON forms of two structs differ.
func memberChanges(before, after any) []FieldChange {
	beforeJSON, _ := doc.Marshal(before)
	afterJSON, _ := doc.Marshal(after)
	if beforeJSON == afterJSON {
		return nil
	}
	was, _ := doc.ParseJSON([]byte(beforeJSON), 1)
	is, _ := doc.ParseJSON([]byte(afterJSON), 1)
	var changes []FieldChange
	for i := range is.Items {
		change := FieldChange{Field: is.Items[i].Key, After: is.Items[i].JSON()}
		if old := was.Get(change.Field); old != nil {
			change.Before = old.JSON()
		}
		if change.Before.Canonical() != change.After.Canonical() {
			changes = append(changes, change)
		}
	}
	for i := range was.Items {
		if old := &was.Items[i]; is.Get(old.Key) == nil {
			changes = append(changes, FieldChange{Field: old.Key, Before: old.JSON()})
		}
	}
	return changes
}
