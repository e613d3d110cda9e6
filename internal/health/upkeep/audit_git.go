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

// repository is what git knows up to today. Without git, that is nothing.
type repository struct {
	dir   string
	today calendar.Date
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

// setOn returns the set as it was committed on a day, or nil, and when its drawers were last touched before.
func (r repository) setOn(ctx context.Context, day calendar.Date) (*set.Set, moment) {
	latest := []string{"-1", "--first-parent", "--until=" + endOf(day), "HEAD", "--", string(set.Dev), string(set.Heldout), string(set.Sealed), set.FilesDir}
	commits := r.lines(ctx, append([]string{"rev-list"}, latest...)...)
	days := r.days(ctx, append([]string{"log", "--format=%ct"}, latest...)...)
	if len(commits) == 0 || len(days) == 0 {
		return nil, moment{}
	}
	return health.SetAt(ctx, r.dir, commits[0]), moment{days[0], commits[0]}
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

func (r repository) tags(ctx context.Context, since moment) int {
	days := r.days(ctx, "for-each-ref", "--format=%(creatordate:unix)", "refs/tags")
	return len(keep(days, func(day calendar.Date) bool { return since.day < day && day <= r.today }))
}

func (r repository) productCommits(ctx context.Context, since moment) int {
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
	args := slices.Concat([]string{"rev-list", "--until=" + endOf(r.today)}, commits, []string{"--", ":/", ":(exclude,glob)*.schema.json"})
	for _, name := range []string{set.HeaderFile, ".gitignore", ".gitattributes", set.FilesDir, set.LabelsDir, set.LedgerDir, set.ResultsDir} {
		args = append(args, ":(exclude)"+name)
	}
	for _, d := range set.Drawers() {
		args = append(args, ":(exclude)"+string(d))
	}
	return r.lines(ctx, args...)
}
