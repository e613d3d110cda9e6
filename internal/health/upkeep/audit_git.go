package upkeep

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/set"
)

// repository is what git knows of the days after since, up to today. Without git, that is nothing.
type repository struct {
	dir          string
	since, today calendar.Date
}

func endOf(day calendar.Date) string { return string(day) + "T23:59:59Z" }

func (r repository) lines(ctx context.Context, args ...string) []string {
	out, err := git.Run(ctx, r.dir, args...)
	if err != nil {
		return nil
	}
	return strings.Fields(out)
}

// days reads the times that git prints as seconds.
func (r repository) days(ctx context.Context, args ...string) (days []calendar.Date) {
	for _, line := range r.lines(ctx, args...) {
		if seconds, err := strconv.ParseInt(line, 10, 64); err == nil {
			days = append(days, calendar.Of(time.Unix(seconds, 0).UTC()))
		}
	}
	return days
}

func (r repository) within(day calendar.Date) bool { return r.since < day && day <= r.today }

// setAtStart returns the set as it was committed when the time began, or nil.
func (r repository) setAtStart(ctx context.Context) *set.Set {
	commits := r.lines(ctx, "rev-list", "-1", "--first-parent", "--until="+endOf(r.since), "HEAD")
	if len(commits) == 0 {
		return nil
	}
	return health.SetAt(ctx, r.dir, commits[0])
}

// firstCommit returns when the header was first committed, or "". A shallow clone cannot tell.
func (r repository) firstCommit(ctx context.Context) calendar.Date {
	if !slices.Contains(r.lines(ctx, "rev-parse", "--is-shallow-repository"), "false") {
		return ""
	}
	days := r.days(ctx, "log", "--format=%ct", "--follow", "--", set.HeaderFile)
	if len(days) == 0 || last(days) > r.today {
		return ""
	}
	return last(days)
}

func (r repository) tags(ctx context.Context) int {
	return len(keep(r.days(ctx, "for-each-ref", "--format=%(creatordate:unix)", "refs/tags"), r.within))
}

// productCommits counts the commits that touch anything but the set's own data.
// holdsProduct says whether any did before.
func (r repository) productCommits(ctx context.Context) (count int, holdsProduct bool) {
	outside := []string{"HEAD", "--", ":/", ":(exclude)" + set.HeaderFile, ":(exclude).gitignore", ":(exclude,glob)*.schema.json"}
	for _, folder := range []string{set.FilesDir, set.LabelsDir, set.LedgerDir, set.ResultsDir} {
		outside = append(outside, ":(exclude)"+folder+"/")
	}
	for _, d := range set.Drawers() {
		outside = append(outside, ":(exclude)"+string(d)+"/")
	}
	recent := r.days(ctx, append([]string{"log", "--format=%ct", "--since=" + endOf(r.since)}, outside...)...)
	if count = len(keep(recent, r.within)); count > 0 {
		return count, true
	}
	return 0, len(r.lines(ctx, append([]string{"rev-list", "-1", "--until=" + endOf(r.since)}, outside...)...)) > 0
}
