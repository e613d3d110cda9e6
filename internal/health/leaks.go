package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// LeakOptions say where to search for cases, and how hard.
type LeakOptions struct {
	Paths    []string // none for the repository, the prompts and the other drawers
	Reworded bool
	Confirm  bool // implies Reworded
	Burn     bool
	Warn     func(string)
	Progress func(string)
}

// LeakReport is what a search found, and what it could not cover.
type LeakReport struct {
	Leaks    []leak.Leak `json:"leaks"`
	Mentions []leak.Leak `json:"mentions"` // open cases in files that no system is known to learn from
	Complete bool        `json:"complete"` // nothing that was asked for was left out

	Cases     int           `json:"cases"` // searched for
	Files     int           `json:"files"` // searched
	TooShort  []string      `json:"too_short"`
	Encrypted []set.Drawer  `json:"encrypted"` // not searched for want of the key
	Binary    []string      `json:"binary"`
	Unread    []UnreadPlace `json:"unread"`

	Judged   int `json:"judged"`   // candidates that the judge decided
	Unjudged int `json:"unjudged"` // candidates on which it gave no usable answer

	Burn *curate.BurnReport `json:"burn,omitempty"`
}

// UnreadPlace is a file that should have been searched, and was not.
type UnreadPlace struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Leaks searches for the set's cases outside it. With an error there may still be a report.
func Leaks(ctx context.Context, s *set.Set, o LeakOptions) (*LeakReport, error) {
	search := &leakSearch{set: s, LeakOptions: o, LeakReport: LeakReport{
		Leaks: []leak.Leak{}, Mentions: []leak.Leak{}, TooShort: []string{},
		Encrypted: []set.Drawer{}, Binary: []string{}, Unread: []UnreadPlace{},
	}}
	if err := search.run(ctx); err != nil {
		return nil, err
	}
	r := &search.LeakReport
	r.Complete = len(r.Encrypted)+len(r.Unread)+r.Unjudged == 0
	byPlace := func(a, b leak.Leak) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Case, b.Case))
	}
	slices.SortFunc(r.Leaks, byPlace)
	slices.SortFunc(r.Mentions, byPlace)
	slices.Sort(r.Binary)
	slices.SortFunc(r.Unread, func(a, b UnreadPlace) int { return cmp.Compare(a.File, b.File) })
	if !o.Burn || len(r.Leaks) == 0 {
		return r, nil
	}
	files := distinctLeaked(r.Leaks, func(l leak.Leak) string { return l.File })
	burned, err := curate.Burn(s.Dir, r.LeakedCases(), "found by `goldset leaks` in "+phrase.List(files, 3))
	if err == nil {
		r.Burn = burned
	}
	return r, err
}

type leakSearch struct {
	LeakOptions
	LeakReport
	set        *set.Set
	candidates []leak.Candidate // passages that may reword a case
	counting   sync.Mutex       // guards the report while the judge is asked
}

func (l *leakSearch) run(ctx context.Context) (err error) {
	var places []leak.Place
	if len(l.Paths) > 0 {
		places, err = leak.NamedPlaces(l.set, l.Paths)
	} else {
		places, err = leak.DefaultPlaces(ctx, l.set)
	}
	if err != nil {
		return err
	}
	index, err := l.index()
	if err != nil {
		return err
	}
	var rewordings *leak.Rewordings
	if l.Reworded || l.Confirm {
		rewordings = index.Rewordings()
	}
	judging := &grading{set: l.set, warn: l.Warn}
	defer judging.Close()
	if l.Confirm {
		if err := l.openJudge(ctx, judging); err != nil {
			return err
		}
	}
	if err := index.SearchPlaces(ctx, places, rewordings, l.collect); err != nil {
		return err
	}
	if len(l.Paths) == 0 {
		l.Leaks = append(l.Leaks, leak.BetweenDrawers(l.set)...)
	} else if l.Files+len(l.Unread) == 0 {
		l.Unread = append(l.Unread, UnreadPlace{strings.Join(l.Paths, ", "), "no file there is text"})
	}
	return l.settleCandidates(ctx, judging)
}

func (l *leakSearch) index() (*leak.Index, error) {
	index, encrypted, err := leak.IndexSet(l.set)
	if err != nil {
		return nil, err
	}
	l.Encrypted = append(l.Encrypted, encrypted...)
	for _, c := range index.TooShort() {
		if canLeak(c) {
			l.TooShort = append(l.TooShort, c.ID)
		}
	}
	l.Cases = len(l.set.Where(canLeak)) - len(l.TooShort)
	return index, nil
}

func canLeak(c *set.Case) bool { return c.Burned == nil && c.Status != set.Retired && !c.Encrypted() }

// isLeak reports whether a copy of a case in a place spoils it. An open case may stand where no system learns from it.
func (l *leakSearch) isLeak(c *set.Case, place leak.Place) bool {
	return canLeak(c) && (place.FeedsSystem || !access.Public.Covers(l.set, c))
}

// collect takes in what the search found in one place.
func (l *leakSearch) collect(found leak.Searched) {
	switch {
	case errors.Is(found.Err, leak.ErrBinary) && !found.Needed,
		errors.Is(found.Err, leak.ErrPointer) && !found.FeedsSystem:
		l.Binary = append(l.Binary, found.Name)
	case found.Err != nil:
		l.Unread = append(l.Unread, UnreadPlace{found.Name, found.Err.Error()})
	default:
		l.Files++
	}
	copied := map[string]bool{}
	for _, hit := range found.Leaks {
		copied[hit.Case] = true
		if c := l.set.Case(hit.Case); l.isLeak(c, found.Place) {
			l.Leaks = append(l.Leaks, hit)
		} else if canLeak(c) {
			l.Mentions = append(l.Mentions, hit)
		}
	}
	for _, candidate := range found.Candidates {
		worthKeeping := l.Confirm || candidate.Score >= leak.Likely
		if worthKeeping && !copied[candidate.Case] && l.isLeak(l.set.Case(candidate.Case), found.Place) {
			l.candidates = append(l.candidates, candidate)
		}
	}
	if len(l.candidates) > 2*leak.PerCase*len(l.set.Cases) { // so that memory does not grow with the files searched
		l.candidates = leak.Best(l.candidates)
	}
}

// LeakedCases returns the ids of the cases that leaked, each once.
func (r *LeakReport) LeakedCases() []string {
	return distinctLeaked(r.Leaks, func(l leak.Leak) string { return l.Case })
}

func distinctLeaked(leaks []leak.Leak, field func(leak.Leak) string) []string {
	values := lists.Map(leaks, field)
	slices.Sort(values)
	return slices.Compact(values)
}

// openJudge comes before the search, which may be long, so that a judge that cannot be used stops it at once.
func (l *leakSearch) openJudge(ctx context.Context, g *grading) (err error) {
	if l.set.Header.Judge == "" {
		return fault.Bad("--confirm needs a judge").
			WithHint("name a system under judge in %s, or use --reworded alone", set.HeaderFile)
	}
	protected, err := g.openJudge(ctx, l.set.Where(canLeak))
	if err != nil {
		return err
	}
	if tracing := strings.Join(g.judge.Tracing(), ", "); tracing != "" && protected {
		l.Warn(tracing + " may have the judge send protected cases to a tracing service")
	}
	g.grader, err = check.New(l.set, nil, check.Options{Judge: g.judge})
	return err
}

// settleCandidates turns the best candidate of a case in each file into a leak: with
// a judge, the best that it confirms.
func (l *leakSearch) settleCandidates(ctx context.Context, g *grading) error {
	candidates := leak.Best(l.candidates)
	byCaseAndFile := map[[2]string][]leak.Candidate{}
	for _, c := range candidates {
		key := [2]string{c.Case, c.File}
		byCaseAndFile[key] = append(byCaseAndFile[key], c)
	}
	if g.judge == nil || len(candidates) == 0 {
		for _, bestFirst := range byCaseAndFile {
			l.Leaks = append(l.Leaks, bestFirst[0].Leak)
		}
		return nil
	}
	if err := g.judge.Probe(ctx); err != nil {
		return err
	}
	l.Progress(fmt.Sprintf("Asking %s about up to %s.", g.judge.Name, phrase.Count(len(candidates), "passage")))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(g.judge.Concurrency)
	for _, bestFirst := range byCaseAndFile {
		group.Go(func() error { return l.confirm(ctx, g, bestFirst) })
	}
	return group.Wait()
}

// confirm asks about one case's passages in one file, until the judge says yes.
func (l *leakSearch) confirm(ctx context.Context, g *grading, candidates []leak.Candidate) error {
	c := *l.set.Case(candidates[0].Case)
	c.Drawer = l.set.GoverningDrawer(&c) // it decides whether the judge's reasons are cached encrypted
	for _, candidate := range candidates {
		yes, err := g.grader.Rewords(ctx, &c, candidate.Original, candidate.Passage)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// The judge's error could quote a protected case, even from the passage beside an open one.
		if _, fatal := errors.AsType[*system.Fatal](err); fatal {
			return fault.New(fault.KindOf(err), "the judge %s stopped answering", g.judge.Name).
				WithHint("check its key and quota, and search again: the answers so far are cached")
		}
		l.countRuling(candidate.Leak, yes, err)
		if yes {
			break
		}
	}
	return nil
}

func (l *leakSearch) countRuling(found leak.Leak, yes bool, err error) {
	l.counting.Lock()
	defer l.counting.Unlock()
	if err != nil {
		l.Unjudged++
		return
	}
	l.Judged++
	if yes {
		found.Confirmed = true
		l.Leaks = append(l.Leaks, found)
	}
}
