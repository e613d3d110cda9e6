package upkeep

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

func (u *Upkeep) stale(ctx context.Context, cases []*set.Case) Symptom {
	repo := repository{u.Set.Dir, u.Today}
	unchanged, since := u.unchanged(ctx, repo, cases)
	if unchanged.Status != Found {
		return unchanged
	}
	switch shipped, known := u.shipped(ctx, repo, since); {
	case len(shipped) > 0:
		return found("%s Shipped since then: %s.", unchanged.Detail, strings.Join(shipped, ", ")).
			cure("Add cases for what has shipped: sample recent traffic with `goldset import LOG --sample N`, " +
				"then `goldset split` or `goldset rotate`.")
	case known:
		return ok("%s Nothing has shipped since then either.", unchanged.Detail)
	}
	return unknown("%s No commit or run says whether the product has shipped since.", unchanged.Detail).
		cure("Run today's system with `goldset run SYSTEM`.")
}

// moment is a day, and the commit too if git gave it.
type moment struct {
	day    calendar.Date
	commit string
}

// unchanged is found if the cases are as they were a quarter ago, and then says since
// when they are known to have been so. It asks the surest source first.
func (u *Upkeep) unchanged(ctx context.Context, repo repository, cases []*set.Case) (Symptom, moment) {
	start := u.monthsAgo(quarter)
	added := slices.MaxFunc(cases, func(a, b *set.Case) int { return cmp.Compare(a.Added, b.Added) }).Added
	if added > start {
		return ok("The newest case was added on %s.", added), moment{}
	}
	for _, event := range slices.Backward(u.Ledger.Events()) {
		if event.Kind == ledger.KindRotation && len(event.Added) > 0 && event.Date() > start {
			return ok("A rotation brought in fresh cases on %s.", event.Date()), moment{}
		}
	}
	if before, at := repo.setOn(ctx, start); before != nil {
		if set.DigestOfCases(before.Where((*set.Case).Runnable)) == set.DigestOfCases(cases) {
			return found("The cases are as git had them on %s.", at.day), at
		}
		return ok("The cases differ from those that git had on %s.", start), moment{}
	}
	if s, day := u.unchangedInRuns(start); s.Status != Unknown {
		return s, moment{day: day}
	}
	if !slices.ContainsFunc(cases, func(c *set.Case) bool { return c.Added == "" }) && !u.editedSinceARun() {
		return found("No case has been added since %s.", added), moment{day: added}
	}
	if day := repo.firstCommit(ctx); day > start {
		return ok("The set was first committed on %s.", day), moment{}
	}
	return unknown("Neither git, the runs nor the cases' added dates say when the cases last changed.").cure("Keep the set in git."), moment{}
}

// ownRuns returns the runs that record which cases their whole drawer had, each with whether it still has them.
func (u *Upkeep) ownRuns() (runs []*result.Run, current func(*result.Run) bool) {
	today := map[set.Drawer]set.Digest{}
	for _, d := range set.Drawers() {
		today[d] = set.DigestOfCases(u.Set.Runnable(d))
	}
	return keep(u.Runs, func(r *result.Run) bool { return coversDrawer(r) && r.Cases != "" && r.Regrades == "" }),
		func(r *result.Run) bool { return r.Cases == today[r.Drawer] }
}

func (u *Upkeep) editedSinceARun() bool {
	runs, current := u.ownRuns()
	return len(keep(runs, current)) < len(runs)
}

func (u *Upkeep) unchangedInRuns(start calendar.Date) (_ Symptom, since calendar.Date) {
	runs, current := u.ownRuns()
	first := map[set.Drawer]calendar.Date{} // of the drawer's runs on today's cases; "" after one on others
	for _, r := range runs {
		switch {
		case !current(r) && r.Date() > start:
			return ok("The cases of %s have changed since the run of %s.", r.Drawer, r.Date()), ""
		case !current(r):
			first[r.Drawer] = ""
		case r.Date() <= start:
			first[r.Drawer] = cmp.Or(first[r.Drawer], r.Date())
		}
	}
	// A drawer with no such day has changed, but perhaps before the quarter began.
	days := slices.Collect(maps.Values(first))
	if len(days) == 0 || slices.Contains(days, "") {
		return Symptom{Status: Unknown}, ""
	}
	return found("The runs have had the same cases since %s.", slices.Max(days)), slices.Max(days)
}

// shipped words the signs that the product has changed. known is false if nothing would have shown it.
func (u *Upkeep) shipped(ctx context.Context, repo repository, since moment) (signs []string, known bool) {
	sign := func(n int, noun, rest string) {
		if n > 0 {
			signs = append(signs, phrase.Count(n, noun)+rest)
		}
	}
	sign(repo.tags(ctx, since), "tag", "")
	sign(repo.productCommits(ctx, since), "commit", " outside the set")
	sign(u.newVersions(since.day), "new system version", " in the results")
	start := u.monthsAgo(quarter)
	ranThroughout := len(u.Runs) > 0 && u.Runs[0].Date() <= start && last(u.Runs).Date() > start
	return signs, ranThroughout || repo.holdsProduct(ctx)
}

// newVersions counts the versions that first ran after a day, but for the first of all.
func (u *Upkeep) newVersions(since calendar.Date) (count int) {
	seen := map[set.Digest]bool{}
	for _, r := range u.Runs {
		if r.Date() > since && len(seen) > 0 && !seen[r.System.Fingerprint] {
			count++
		}
		seen[r.System.Fingerprint] = true
	}
	return count
}
