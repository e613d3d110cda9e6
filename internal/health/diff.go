package health

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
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
	before, err := loadBranchPoint(ctx, s.Dir, ref)
	if err != nil {
		return nil, err
	}
	return newDiff(ctx, ref, before, s, pairCases(before.Set, s)), nil
}

func newDiff(ctx context.Context, ref string, before *committed, s *set.Set, pairs []casePair) *Diff {
	d := &Diff{
		Ref: ref, Commit: before.commit, VersionBefore: before.Header.Version, Version: s.Header.Version,
		Added: []CaseChange{}, Removed: []CaseChange{}, Changed: []CaseChange{}, Moved: []CaseChange{},
		Header: []HeaderChange{}, Warnings: []string{},
	}
	for _, pair := range pairs {
		d.add(pair)
	}
	if !before.found {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s has no set in this folder, so every case counts as new", ref))
		return d
	}
	if before.faults != nil {
		d.Warnings = append(d.Warnings,
			fmt.Sprintf("some of the set cannot be read as %s has it, so its cases count as new: %v", ref, before.faults))
	}
	d.Header = append(d.Header, headerChanges(ctx, before, s)...)
	d.Measured = d.Measured || slices.ContainsFunc(d.Header, func(c HeaderChange) bool { return c.Measured })
	return d
}

// casePair is a case as it was and as it is. One of the two may be nil.
type casePair struct{ was, is *set.Case }

// pairCases matches cases by id, and those that are left over by all that the system sees.
func pairCases(before, after *set.Set) (pairs []casePair) {
	gone := map[set.Digest][]*set.Case{} // by input
	for _, was := range before.Cases {
		if after.Case(was.ID) == nil && !slices.Contains(was.Missing(), "an input") {
			gone[was.InputDigest] = append(gone[was.InputDigest], was)
		}
	}
	renamed := map[*set.Case]bool{}
	for _, is := range after.Cases {
		was := before.Case(is.ID)
		if alike := gone[is.InputDigest]; was == nil && len(alike) > 0 {
			was, gone[is.InputDigest] = alike[0], alike[1:]
			renamed[was] = true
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

func (d *Diff) add(p casePair) {
	c := cmp.Or(p.is, p.was)
	change := CaseChange{Case: c.ID, Drawer: c.Drawer, Capability: c.Capability}
	change.Measured = measuredOf(p.was) != measuredOf(p.is)
	d.Measured = d.Measured || change.Measured
	if access.MayPublish(c) {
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
	change.Fields = p.changedFields()
	if len(change.Fields) > 0 {
		d.Changed = append(d.Changed, change)
	}
}

// measured is all of a case that has a say in a result.
type measured struct {
	id, capability, family string
	drawer                 set.Drawer
	digest                 set.Digest
	status                 set.Status
	critical, burned       bool
}

func measuredOf(c *set.Case) measured {
	if c == nil || !c.Runnable() {
		return measured{}
	}
	return measured{c.ID, c.Capability, c.Family, c.Drawer, c.Digest, c.Status, c.Critical, c.Burned != nil}
}

// changedFields compares what can be read of both cases. Where their text may not be published,
// only the bookkeeping keeps its values.
func (p casePair) changedFields() []FieldChange {
	was, is := p.was.Written(), p.is.Written()
	encrypted := was.Locked != nil || is.Locked != nil
	if encrypted {
		was, is = was.Stub(), is.Stub()
	}
	changes := memberChanges(was, is)
	if !access.MayPublish(p.was) || !access.MayPublish(p.is) {
		bookkeeping := memberChanges(was.Stub(), is.Stub())
		for i, change := range changes {
			changes[i] = FieldChange{Field: change.Field}
			if at := slices.IndexFunc(bookkeeping, func(b FieldChange) bool { return b.Field == change.Field }); at >= 0 {
				changes[i] = bookkeeping[at]
			}
		}
	}
	if hidden := p.hiddenChange(changes, encrypted); hidden != "" {
		changes = append(changes, FieldChange{Field: hidden})
	}
	return changes
}

// hiddenChange names what has changed by the digests or the ciphertext, and in none of the listed fields, or "".
func (p casePair) hiddenChange(listed []FieldChange, encrypted bool) string {
	digested := []string{
		"input", "history", "turns", "user", "files", "state", "tool_results", "must", "never", "relevant",
	}
	explained := slices.ContainsFunc(listed, func(c FieldChange) bool { return slices.Contains(digested, c.Field) })
	was, is := p.was.Locked, p.is.Locked
	rewritten := was != nil && is != nil && was.Age != is.Age && was.Recipients == is.Recipients && p.was.ID == p.is.ID
	switch {
	case p.was.Digest == p.is.Digest:
		return phrase.If(rewritten, "encrypted")
	case explained:
		return ""
	case !encrypted && p.is.VariantOf != "" && len(p.is.Written().Files) == 0:
		return "inherited"
	case p.was.InputDigest == p.is.InputDigest:
		return "conditions"
	case encrypted:
		return "input"
	}
	return "files"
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

// HeaderChange is a key of the header that differs, such as rubric.polite.
type HeaderChange struct {
	FieldChange
	Measured bool `json:"measured"`
}

func headerChanges(ctx context.Context, before *committed, s *set.Set) (changes []HeaderChange) {
	for _, top := range memberChanges(&before.Header, &s.Header) {
		switch top.Field {
		case "version":
		case "people", "capabilities", "rubric", "heldout", "sealed", "gate", "checkers", "systems":
			for _, change := range memberChanges(top.Before, top.After) {
				change.Field = top.Field + "." + change.Field
				if top.Field == "systems" || top.Field == "checkers" || change.Field == "heldout.ledger_remote" {
					change.Before, change.After = "", "" // someone may have written a secret there
				}
				changes = append(changes, HeaderChange{FieldChange: change})
			}
		default:
			changes = append(changes, HeaderChange{FieldChange: top})
		}
	}
	for _, field := range gradingChanges(ctx, before, s) {
		if at := slices.IndexFunc(changes, func(c HeaderChange) bool { return c.Field == field }); at >= 0 {
			changes[at].Measured = true
		} else { // the header is the same, but a file that it names is not
			changes = append(changes, HeaderChange{FieldChange{Field: field}, true})
		}
	}
	return changes
}

// gradingChanges returns the keys whose change can alter a verdict or a score.
func gradingChanges(ctx context.Context, before *committed, s *set.Set) (fields []string) {
	was, is := &before.Header, &s.Header
	used := conditionsInUse(s)
	note := func(field string, changed bool) {
		if changed {
			fields = append(fields, field)
		}
	}
	note("must", set.SortedConditions(was.Must) != set.SortedConditions(is.Must))
	note("never", set.SortedConditions(was.Never) != set.SortedConditions(is.Never))
	for _, old := range was.Rubric {
		now, kept := is.Rubric.Get(old.Name)
		note("rubric."+old.Name, kept && now != old.Value && used("rubric."+old.Name))
	}
	for _, old := range was.Scores {
		now, kept := is.Scores.Get(old.Name)
		note("scores", kept && set.SumJSON(now) != set.SumJSON(old.Value))
	}
	for _, old := range was.Checkers {
		if now, kept := is.Checkers.Get(old.Name); kept && used("checkers."+old.Name) {
			files := slices.Concat(now, system.CheckerFiles(s.Dir, now))
			note("checkers."+old.Name, !slices.Equal(now, old.Value) || before.edited(ctx, files...))
		}
	}
	noteSystem := func(key, oldName, name string) {
		if !used(key) && (key != "judge" || !is.HasJudgedScore()) {
			return
		}
		old, _ := was.Systems.Get(oldName)
		now, _ := is.Systems.Get(name)
		files := slices.Concat([]string{now.SystemFile, now.PromptFile}, now.Command, system.FunctionFiles(s.Dir, now))
		changed := answeringDigest(old) != answeringDigest(now) || before.edited(ctx, files...)
		note(key, oldName != name && (changed || now.Type == ""))
		note("systems."+name, oldName == name && changed)
	}
	noteSystem("judge", was.Judge, is.Judge)
	note("judge_prompt", used("judge") && was.JudgePrompt.Version() != is.JudgePrompt.Version())
	noteSystem("user", was.User, is.User)
	return fields
}

// conditionsInUse tells whether a run needs a key of the header. An encrypted case may need any.
func conditionsInUse(s *set.Set) func(field string) bool {
	used := map[string]bool{}
	for _, score := range s.Header.Scores {
		used["checkers."+score.Value.Checker] = true
	}
	encrypted := false
	note := func(c *condition.Condition) {
		used["rubric."+c.Criterion] = true
		switch c.Kind {
		case condition.Checker:
			used["checkers."+c.Text] = true
		case condition.Judge:
			used["judge"] = true
		}
	}
	condition.Walk(note, s.Header.Must, s.Header.Never)
	for _, c := range s.Where((*set.Case).Runnable) {
		condition.Walk(note, c.Must, c.Never)
		used["user"] = used["user"] || c.User != nil
		encrypted = encrypted || c.Encrypted()
	}
	return func(field string) bool { return encrypted || used[field] }
}

// answeringDigest identifies a system without the settings that change no answer.
func answeringDigest(system set.System) set.Digest {
	system.Timeout, system.Concurrency, system.Retries, system.RPM = 0, 0, nil, 0
	system.APIKeyEnv, system.APIKeyCommand, system.Price = "", nil, nil
	system.Stream = false
	return set.SumJSON(system)
}
