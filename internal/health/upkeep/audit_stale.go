package upkeep

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/lists"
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

// pointInTime is a day, and the commit too if git gave it.
type pointInTime struct {
	day    calendar.Date
	commit string
}

// unchanged has the status Found if the cases are as they were a quarter ago, and then says since
// when they are known to have been so. It asks the surest source first.
func (u *Upkeep) unchanged(ctx context.Context, repo repository, cases []*set.Case) (Symptom, pointInTime) {
	start := u.monthsAgo(quarter)
	added := slices.MaxFunc(cases, func(a, b *set.Case) int { return cmp.Compare(a.Added, b.Added) }).Added
	if added > start {
		return ok("The newest case was added on %s.", added), pointInTime{}
	}
	for _, event := range slices.Backward(u.Ledger.Events()) {
		if event.Kind == ledger.KindRotation && len(event.Added) > 0 && event.Date() > start {
			return ok("A rotation brought in fresh cases on %s.", event.Date()), pointInTime{}
		}
	}
	if before, at := repo.setOn(ctx, start); before != nil && before.Header.Version > 0 {
		if set.DigestOfCases(before.Where((*set.Case).Runnable)) == set.DigestOfCases(cases) {
			return found("The cases are as git had them on %s.", at.day), at
		}
		return ok("The cases differ from those that git had on %s.", start), pointInTime{}
	}
	if s, day := u.unchangedInRuns(start); s.Status != Unknown {
		return s, pointInTime{day: day}
	}
	if !slices.ContainsFunc(cases, func(c *set.Case) bool { return c.Added == "" }) && !u.editedSinceARun() {
		return found("No case has been added since %s.", added), pointInTime{day: added}
	}
	if day := repo.firstCommit(ctx); day > start {
		return ok("The set was first committed on %s.", day), pointInTime{}
	}
	return unknown("Neither git, the runs nor the cases' added dates say when the cases last changed.").
		cure("Keep the set in git."), pointInTime{}
}

// ownRuns returns the runs that record which cases their whole drawer had, each with whether it still has them.
func (u *Upkeep) ownRuns() (runs []*result.Run, current func(*result.Run) bool) {
	today := map[set.Drawer]set.Digest{}
	for _, d := range set.Drawers() {
		today[d] = set.DigestOfCases(u.Set.Runnable(d))
	}
	own := func(r *result.Run) bool { return coversDrawer(r) && r.Cases != "" && r.Regrades+r.Reuses == "" }
	return lists.Keep(u.Runs, own), func(r *result.Run) bool { return r.Cases == today[r.Drawer] }
}

func (u *Upkeep) editedSinceARun() bool {
	runs, current := u.ownRuns()
	return lists.Count(runs, current) < len(runs)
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
func (u *Upkeep) shipped(ctx context.Context, repo repository, since pointInTime) (signs []string, known bool) {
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

// repository is what git knows up to today. Without git, that is nothing.
type repository struct {
	dir   string
	today calendar.Date
}

func endOf(day calendar.Date) string { return string(day) + "T23:59:59Z" }

// words returns what git prints, or nothing if it fails.
func (r repository) words(ctx context.Context, args ...string) []string {
	out, err := git.Run(ctx, r.dir, args...)
	if err != nil {
		return nil
	}
	return strings.Fields(out)
}

// daysOf reads the times that git prints as seconds.
func daysOf(words []string) (days []calendar.Date) {
	for _, word := range words {
		if seconds, err := strconv.ParseInt(word, 10, 64); err == nil {
			days = append(days, calendar.Of(time.Unix(seconds, 0).UTC()))
		}
	}
	return days
}

// setOn returns the set as it was committed on a day, or nil, and the last commit to touch its drawers by then.
func (r repository) setOn(ctx context.Context, day calendar.Date) (*set.Set, pointInTime) {
	timeAndCommit := r.words(ctx, "rev-list", "--timestamp", "-1", "--first-parent", "--until="+endOf(day), "HEAD",
		"--", string(set.Dev), string(set.Heldout), string(set.Sealed), set.FilesDir)
	if len(timeAndCommit) != 2 {
		return nil, pointInTime{}
	}
	return health.SetAt(ctx, r.dir, timeAndCommit[1]), pointInTime{daysOf(timeAndCommit)[0], timeAndCommit[1]}
}

// firstCommit returns when the header was first committed, or "". A shallow clone cannot tell.
func (r repository) firstCommit(ctx context.Context) calendar.Date {
	if !slices.Contains(r.words(ctx, "rev-parse", "--is-shallow-repository"), "false") {
		return ""
	}
	days := daysOf(r.words(ctx, "log", "--format=%ct", "--follow", "--", set.HeaderFile))
	if len(days) == 0 || last(days) > r.today {
		return ""
	}
	return last(days)
}

func (r repository) tags(ctx context.Context, since pointInTime) int {
	days := daysOf(r.words(ctx, "for-each-ref", "--format=%(creatordate:unix)", "refs/tags"))
	return lists.Count(days, func(day calendar.Date) bool { return since.day < day && day <= r.today })
}

func (r repository) productCommits(ctx context.Context, since pointInTime) int {
	if since.commit != "" {
		return len(r.outsideSet(ctx, since.commit+"..HEAD"))
	}
	return len(r.outsideSet(ctx, "--since="+endOf(since.day), "HEAD"))
}

func (r repository) holdsProduct(ctx context.Context) bool {
	return len(r.outsideSet(ctx, "-1", "HEAD")) > 0
}

// outsideSet returns those of some commits that touch anything but the set's own data.
func (r repository) outsideSet(ctx context.Context, commits ...string) []string {
	args := append([]string{"rev-list", "--until=" + endOf(r.today)}, commits...)
	args = append(args, "--", ":/", ":(exclude,glob)*.schema.json")
	for _, name := range []string{
		set.HeaderFile, ".gitignore", ".gitattributes", set.FilesDir, set.LabelsDir, set.LedgerDir, set.ResultsDir,
		string(set.Inbox), string(set.Dev), string(set.Heldout), string(set.Sealed),
	} {
		args = append(args, ":(exclude)"+name)
	}
	return r.words(ctx, args...)
}
