package health

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/set"
)

// HeaderChange is a key of the header that differs, such as rubric.polite.
type HeaderChange struct {
	FieldChange
	Measured bool `json:"measured"`
}

func headerChanges(ctx context.Context, before *committed, s *set.Set) []HeaderChange {
	was, is := &before.Header, &s.Header
	graded := gradingChanges(ctx, before, s)
	var changes []HeaderChange
	for _, top := range memberChanges(was, is) {
		switch top.Field {
		case "version":
		case "people", "capabilities", "rubric", "heldout", "sealed", "gate", "checkers", "systems":
			for _, change := range memberChanges(top.Before, top.After) {
				if change.Field = top.Field + "." + change.Field; top.Field == "systems" || top.Field == "checkers" || change.Field == "heldout.ledger_remote" {
					change.Before, change.After = "", "" // someone may have written a secret there
				}
				changes = append(changes, HeaderChange{FieldChange: change})
			}
		default:
			changes = append(changes, HeaderChange{FieldChange: top})
		}
	}
	for _, field := range graded {
		at := slices.IndexFunc(changes, func(c HeaderChange) bool { return c.Field == field })
		if at < 0 { // the header is the same, and a file that it names is not
			at, changes = len(changes), append(changes, HeaderChange{FieldChange: FieldChange{Field: field}})
		}
		changes[at].Measured = true
	}
	return changes
}

// gradingChanges returns the keys whose change can alter a verdict.
func gradingChanges(ctx context.Context, before *committed, s *set.Set) []string {
	was, is := &before.Header, &s.Header
	used := conditionsInUse(s)
	var fields []string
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
	for _, old := range was.Checkers {
		now, kept := is.Checkers.Get(old.Name)
		note("checkers."+old.Name, kept && used("checkers."+old.Name) && (!slices.Equal(now, old.Value) || before.edited(ctx, now...)))
	}
	if used("judge") {
		old, _ := was.Systems.Get(was.Judge)
		now, _ := is.Systems.Get(is.Judge)
		changed := answering(old) != answering(now) || before.edited(ctx, append([]string{now.SystemFile, now.PromptFile}, now.Command...)...)
		note("judge", was.Judge != is.Judge && (changed || now.Type == ""))
		note("systems."+is.Judge, was.Judge == is.Judge && changed)
	}
	return fields
}

// conditionsInUse tells whether a run needs a key of the header. An encrypted case may need any.
func conditionsInUse(s *set.Set) func(field string) bool {
	used, encrypted := map[string]bool{}, false
	note := func(c *set.Condition) {
		used["rubric."+c.Criterion] = true
		switch c.Kind {
		case set.Checker:
			used["checkers."+c.Text] = true
		case set.Judge:
			used["judge"] = true
		}
	}
	set.Walk(note, s.Header.Must, s.Header.Never)
	for _, c := range s.Where((*set.Case).Runnable) {
		set.Walk(note, c.Must, c.Never)
		encrypted = encrypted || c.Encrypted()
	}
	return func(field string) bool { return encrypted || used[field] }
}

// answering identifies a system without the settings that change no answer.
func answering(system set.System) set.Digest {
	system.Timeout, system.Concurrency, system.Retries, system.RPM = 0, 0, nil, 0
	system.APIKeyEnv, system.APIKeyCommand, system.Price = "", nil, nil
	return set.SumJSON(system)
}
