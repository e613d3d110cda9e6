package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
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
		Leaks: []leak.Leak{}, Mentions: []leak.Leak{}, TooShort: []string{}, Encrypted: []set.Drawer{}, Binary: []string{}, Unread: []UnreadPlace{},
	}}
	if err := search.run(ctx); err != nil {
		return nil, err
	}
	r := &search.LeakReport
	r.Complete = len(r.Encrypted)+len(r.Unread)+r.Unjudged == 0
	r.sort()
	if !o.Burn || len(r.Leaks) == 0 {
		return r, nil
	}
	return r, r.burn(s.Dir)
}

type leakSearch struct {
	LeakOptions
	LeakReport
	set        *set.Set
	candidates []leak.Candidate
}

func (l *leakSearch) run(ctx context.Context) error {
	places, err := l.places(ctx)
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
	var judge *leakJudge
	if l.Confirm {
		if judge, err = l.openJudge(ctx); err != nil {
			return err
		}
		defer judge.close()
	}
	if err := index.SearchPlaces(ctx, places, rewordings, l.collect); err != nil {
		return err
	}
	if len(l.Paths) == 0 {
		l.Leaks = append(l.Leaks, leak.BetweenDrawers(l.set)...)
	} else if l.Files+len(l.Unread) == 0 {
		l.Unread = append(l.Unread, UnreadPlace{strings.Join(l.Paths, ", "), "no file there is text"})
	}
	return l.settleCandidates(ctx, judge)
}

func (l *leakSearch) places(ctx context.Context) ([]leak.Place, error) {
	if len(l.Paths) > 0 {
		return leak.NamedPlaces(l.set, l.Paths)
	}
	return leak.DefaultPlaces(ctx, l.set)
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

func (l *leakSearch) counts(c *set.Case, place leak.Place) bool {
	return canLeak(c) && (place.Teaches || !access.Public.Covers(l.set, c))
}

func (l *leakSearch) collect(found leak.Searched) {
	switch {
	case errors.Is(found.Err, leak.ErrBinary) && !found.Needed, errors.Is(found.Err, leak.ErrPointer) && !found.Teaches:
		l.Binary = append(l.Binary, found.Name)
	case found.Err != nil:
		l.Unread = append(l.Unread, UnreadPlace{found.Name, found.Err.Error()})
	default:
		l.Files++
	}
	copied := map[string]bool{}
	for _, hit := range found.Leaks {
		copied[hit.Case] = true
		if c := l.set.Case(hit.Case); l.counts(c, found.Place) {
			l.Leaks = append(l.Leaks, hit)
		} else if canLeak(c) {
			l.Mentions = append(l.Mentions, hit)
		}
	}
	for _, candidate := range found.Candidates {
		if !copied[candidate.Case] && l.counts(l.set.Case(candidate.Case), found.Place) && (l.Confirm || candidate.Score >= leak.Likely) {
			l.candidates = append(l.candidates, candidate)
		}
	}
	if len(l.candidates) > 2*leak.PerCase*len(l.set.Cases) {
		l.candidates = leak.Best(l.candidates)
	}
}

func (r *LeakReport) sort() {
	for _, leaks := range [][]leak.Leak{r.Leaks, r.Mentions} {
		slices.SortFunc(leaks, func(a, b leak.Leak) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Case, b.Case))
		})
	}
	slices.Sort(r.Binary)
	slices.SortFunc(r.Unread, func(a, b UnreadPlace) int { return cmp.Compare(a.File, b.File) })
}

// LeakedCases returns the ids of the cases that leaked, each once.
func (r *LeakReport) LeakedCases() []string {
	return distinctLeaked(r.Leaks, func(l leak.Leak) string { return l.Case })
}

func (r *LeakReport) burn(dir string) (err error) {
	files := distinctLeaked(r.Leaks, func(l leak.Leak) string { return l.File })
	r.Burn, err = curate.Burn(dir, r.LeakedCases(), fmt.Sprintf("found by `goldset leaks` in %s", phrase.List(files, 3)))
	if err != nil {
		r.Burn = nil
	}
	return err
}

func distinctLeaked(leaks []leak.Leak, field func(leak.Leak) string) []string {
	values := make([]string, len(leaks))
	for i, l := range leaks {
		values[i] = field(l)
	}
	slices.Sort(values)
	return slices.Compact(values)
}
