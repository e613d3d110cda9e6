package health

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

type leakJudge struct {
	*system.Instance
	grader *check.Grader
	warn   func(string)
}

// openJudge checks all that is free before the search, which may be long.
func (l *leakSearch) openJudge(ctx context.Context) (*leakJudge, error) {
	header := &l.set.Header
	if header.Judge == "" {
		return nil, fault.Bad("--confirm needs a judge").WithHint("name a system under judge in %s, or use --reworded alone", set.HeaderFile)
	}
	drawers := access.Holding(l.set, l.set.Where(canLeak)).Opens()
	for _, drawer := range drawers {
		if err := access.MaySend(header, drawer, header.Judge); err != nil {
			return nil, err
		}
	}
	instance, err := system.Open(ctx, l.set, header.Judge, system.Options{Warn: l.Warn})
	if err != nil {
		return nil, err
	}
	if tracing := instance.Tracing(); len(tracing) > 0 && len(drawers) > 0 {
		l.Warn(fmt.Sprintf("%s may have the judge send protected cases to a tracing service", strings.Join(tracing, ", ")))
	}
	grader, err := check.New(l.set, nil, check.Options{Judge: instance})
	if err != nil {
		instance.Close()
		return nil, err
	}
	return &leakJudge{instance, grader, l.Warn}, nil
}

func (j *leakJudge) close() {
	if err := j.grader.Close(); err != nil {
		j.warn(err.Error())
	}
	j.Close()
}

// settleCandidates turns the best candidate of a case in each file into a leak: with
// a judge, the best that it confirms.
func (l *leakSearch) settleCandidates(ctx context.Context, judge *leakJudge) error {
	candidates := leak.Best(l.candidates)
	byPlace := map[[2]string][]leak.Candidate{}
	for _, c := range candidates {
		place := [2]string{c.Case, c.File}
		byPlace[place] = append(byPlace[place], c)
	}
	if judge == nil || len(candidates) == 0 {
		for _, best := range byPlace {
			l.Leaks = append(l.Leaks, best[0].Leak)
		}
		return nil
	}
	if err := judge.Probe(ctx); err != nil {
		return err
	}
	l.Progress(fmt.Sprintf("Asking %s about up to %s.", judge.Name, phrase.Count(len(candidates), "passage")))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(judge.Concurrency)
	var recording sync.Mutex
	for _, queue := range byPlace {
		group.Go(func() error { return l.confirm(ctx, judge, queue, &recording) })
	}
	return group.Wait()
}

// confirm asks about one case's passages in one file, until the judge says yes.
func (l *leakSearch) confirm(ctx context.Context, judge *leakJudge, queue []leak.Candidate, recording *sync.Mutex) error {
	c := *l.set.Case(queue[0].Case)
	c.Drawer = l.set.Home(&c) // it decides whether the judge's reasons are cached encrypted
	for _, candidate := range queue {
		yes, err := judge.grader.Rewords(ctx, &c, candidate.Original, candidate.Passage)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// The judge's error could quote a protected case, even from the passage beside an open one.
		if _, fatal := errors.AsType[*system.Fatal](err); fatal {
			return fault.New(fault.KindOf(err), "the judge %s stopped answering", judge.Name).
				WithHint("check its key and quota, and search again: the answers so far are cached")
		}
		recording.Lock()
		l.recordRuling(candidate.Leak, yes, err)
		recording.Unlock()
		if yes {
			break
		}
	}
	return nil
}

func (l *leakSearch) recordRuling(found leak.Leak, yes bool, err error) {
	if err != nil {
		l.Unjudged++
		return
	}
	if l.Judged++; yes {
		found.Confirmed = true
		l.Leaks = append(l.Leaks, found)
	}
}
