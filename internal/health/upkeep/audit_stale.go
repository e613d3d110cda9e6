package upkeep

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/ledger"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

func (e *Evidence) stale(ctx context.Context) Symptom {
	return e.ofCases(func(cases []*set.Case) Symptom {
		since := e.monthsAgo(quarter)
		repo := repository{e.Set.Dir, since, e.Today}
		unchanged := e.unchanged(ctx, repo, cases)
		if unchanged.Status != Found {
			return unchanged
		}
		switch shipped, known := e.shipped(ctx, repo); {
		case len(shipped) > 0:
			return found("%s Since %s: %s.", unchanged.Detail, since, strings.Join(shipped, ", ")).
				cure("Add cases for what has shipped: sample recent traffic with `goldset import LOG --sample N`, then `goldset split` or `goldset rotate`.")
		case known:
			return ok("%s Nothing has shipped since %s either.", unchanged.Detail, since)
		}
		return unknown("%s No commit or run says whether the product has.", unchanged.Detail).cure("Run today's system with `goldset run SYSTEM`.")
	})
}

// unchanged is found if the cases are as they were a quarter ago. It asks the surest source first.
func (e *Evidence) unchanged(ctx context.Context, repo repository, cases []*set.Case) Symptom {
	added := slices.MaxFunc(cases, func(a, b *set.Case) int { return strings.Compare(string(a.Added), string(b.Added)) }).Added
	if added > repo.since {
		return ok("The newest case was added on %s.", added)
	}
	for _, event := range e.Ledger.Events() {
		if event.Kind == ledger.KindRotation && len(event.Added) > 0 && event.Date() > repo.since {
			return ok("A rotation brought in fresh cases on %s.", event.Date())
		}
	}
	if before := repo.setAtStart(ctx); before != nil {
		if set.DigestOfCases(before.Where((*set.Case).Runnable)) == set.DigestOfCases(cases) {
			return found("The cases are as git had them on %s.", repo.since)
		}
		return ok("The cases differ from those that git had on %s.", repo.since)
	}
	if s := e.unchangedInRuns(repo.since); s.Status != Unknown {
		return s
	}
	if !slices.ContainsFunc(cases, func(c *set.Case) bool { return c.Added == "" }) && !e.editedSinceARun() {
		return found("No case has been added since %s.", added)
	}
	if day := repo.firstCommit(ctx); day > repo.since {
		return ok("The set was first committed on %s.", day)
	}
	return unknown("Neither git, the runs nor the cases' added dates say when the cases last changed.").cure("Keep the set in git.")
}

// ownRuns returns the runs that record which cases their whole drawer had, each with whether it still has them.
func (e *Evidence) ownRuns() (runs []*result.Run, current func(*result.Run) bool) {
	today := map[set.Drawer]set.Digest{}
	for _, d := range set.Drawers() {
		today[d] = set.DigestOfCases(e.Set.Runnable(d))
	}
	return keep(e.Runs, func(r *result.Run) bool { return coversDrawer(r) && r.Cases != "" && r.Regrades == "" }),
		func(r *result.Run) bool { return r.Cases == today[r.Drawer] }
}

func (e *Evidence) editedSinceARun() bool {
	runs, current := e.ownRuns()
	return len(keep(runs, current)) < len(runs)
}

func (e *Evidence) unchangedInRuns(since calendar.Date) Symptom {
	runs, current := e.ownRuns()
	before := map[set.Drawer]*result.Run{} // the last run of each drawer before the quarter
	var latest *result.Run
	for _, r := range runs {
		if r.Date() <= since {
			before[r.Drawer], latest = r, r
		} else if !current(r) {
			return ok("The cases of %s have changed since the run of %s.", r.Drawer, r.Date())
		}
	}
	for _, r := range before {
		if !current(r) {
			latest = nil // they changed, but perhaps before the quarter began
		}
	}
	if latest == nil {
		return Symptom{Status: Unknown}
	}
	return found("The cases of %s are those of the run of %s.", latest.Drawer, latest.Date())
}

// shipped words the signs that the product changed in the quarter. known is false if nothing would have shown it.
func (e *Evidence) shipped(ctx context.Context, repo repository) (signs []string, known bool) {
	sign := func(n int, noun, rest string) {
		if n > 0 {
			signs = append(signs, fmt.Sprint(phrase.Count(n, noun), rest))
		}
	}
	commits, holdsProduct := repo.productCommits(ctx)
	versions, compared := e.newVersions(repo.since)
	sign(repo.tags(ctx), "tag", "")
	sign(commits, "commit", " outside the set")
	sign(versions, "new system version", " in the results")
	return signs, holdsProduct || compared
}

// newVersions counts the versions first run after a day. compared says whether there are runs on both sides of it.
func (e *Evidence) newVersions(since calendar.Date) (count int, compared bool) {
	seen := map[set.Digest]bool{}
	for _, r := range e.Runs {
		recent := r.Date() > since && r.Regrades == ""
		if recent && len(seen) > 0 && !seen[r.System.Fingerprint] {
			count++
		}
		seen[r.System.Fingerprint], compared = true, compared || recent && e.Runs[0].Date() <= since
	}
	return count, compared
}
