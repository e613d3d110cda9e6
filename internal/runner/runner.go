// Package runner schedules trials: it works out which are still to do, has an
// executor carry them out, and logs each as it ends.
package runner

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Plan is one or more runs on the same cases. Their trials are interleaved, so
// that drift at a provider touches all alike.
type Plan struct {
	*Evaluator
	Cases    []*set.Case
	Runs     []LoggedRun // one for each of the Evaluator's systems
	Executor Executor
	MaxCost  float64        // of system and judge, earlier trials included; 0 for no limit
	Spent    float64        // by the job's earlier plans, which counts towards MaxCost
	Progress func(Progress) // called after every trial, one call at a time; may be nil
}

// LoggedRun is a run and its log. Trials that the log has settled are not tried again.
type LoggedRun struct {
	Run *result.Run
	Log *result.Log
}

// Progress says how far a plan has come. It holds no score.
type Progress struct {
	Drawer              set.Drawer
	Done, Total, Errors int
	Resumed             int // how many of Done were done before
	Cost                float64
}

// Job is a trial to carry out. One that already has a reply only needs grading.
type Job struct {
	Run   int
	Index int // of the case in the plan
	Case  *set.Case
	Trial result.Transcript
}

// Work is what an executor is given.
type Work struct {
	*Evaluator
	Drawer set.Drawer
	Logs   []string // by run, the id of the run's log, which resuming keeps
	Total  int      // how many jobs there are
	Capped bool     // there is a cost limit, so Stopped may turn true
	Jobs   iter.Seq[Job]
	// Stopped reports whether no further job may begin. Those begun are still finished.
	Stopped func() bool
	// Record takes a job's trial once it is graded, and may take it before too.
	// It is safe for concurrent use.
	Record func(Job) error
}

// Executor carries out jobs, here or on other machines.
type Executor interface {
	Execute(ctx context.Context, work Work) error
}

// ErrCostLimit is in the chain of Run's error when MaxCost stopped it.
var ErrCostLimit = errors.New("the cost limit is reached")

// Run carries out a plan and gives each run its rows. It does so also when it
// returns an error, which says why it stopped early.
func Run(ctx context.Context, plan Plan) error {
	s := &schedule{Plan: plan, progress: Progress{Drawer: plan.Runs[0].Run.Drawer}}
	work := Work{Evaluator: plan.Evaluator, Drawer: s.progress.Drawer, Capped: plan.MaxCost > 0, Jobs: s.jobs, Stopped: s.overCost, Record: s.record}
	for _, run := range plan.Runs {
		work.Logs = append(work.Logs, run.Run.Log)
		sheet := result.NewSheet(&plan.Set.Header, plan.Cases, run.Run.Repeats)
		s.sheets = append(s.sheets, sheet)
		defer sheet.Fill(run.Run)
	}
	if err := s.takeStock(); err != nil || len(s.todo) == 0 {
		return err
	}
	s.report()
	work.Total = len(s.todo)
	err := plan.Executor.Execute(ctx, work)
	switch {
	case s.progress.Done == s.progress.Total:
		return nil
	case err != nil:
		return err
	case s.unread != nil:
		return s.unread
	case s.overCost():
		return fmt.Errorf("%w (%s)", ErrCostLimit, phrase.Money(s.MaxCost))
	}
	return errors.New("not every trial came back")
}

type schedule struct {
	Plan
	sheets []*result.Sheet
	todo   []slot
	unread error // why the log could not be read

	mu       sync.Mutex
	progress Progress
	spent    map[slot]float64 // on trials that are not settled yet
	answered []atomic.Bool    // by run, whether the system has given a reply in this run
}

type slot struct{ run, index, repeat int }

// takeStock enters the settled trials and lists the others.
func (s *schedule) takeStock() error {
	s.spent = map[slot]float64{}
	s.answered = make([]atomic.Bool, len(s.Runs))
	for repeat := range s.Runs[0].Run.Repeats {
		for _, index := range s.sequence() {
			c := s.Cases[index]
			for run := range s.Runs {
				s.progress.Total++
				t, err := s.Runs[run].Log.Stored(c.ID, repeat)
				if err != nil {
					return err
				}
				at := slot{run, index, repeat}
				if t == nil || !s.settled(run, t) {
					s.todo = append(s.todo, at)
				}
				if t != nil {
					s.enter(at, t, s.settled(run, t))
					s.answered[run].CompareAndSwap(false, t.Reply != nil)
				}
			}
		}
	}
	s.progress.Resumed = s.progress.Done
	return nil
}

// sequence returns the cases' indexes in the order of trying. Others can see when
// a remote trial ran and how long it took, which must not point to its case.
func (s *schedule) sequence() []int {
	if _, remote := s.Executor.(Remote); remote {
		return rand.Perm(len(s.Cases))
	}
	indexes := make([]int, len(s.Cases))
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// settled reports whether a stored trial stands. An error does not, unless there
// is no system to ask again.
func (s *schedule) settled(run int, t *result.Transcript) bool {
	return t.Graded() && (t.Verdict != check.Error || t.Reply == nil && s.Systems[run] == nil)
}

func (s *schedule) enter(at slot, t *result.Transcript, settled bool) {
	cost := t.Spend().Total()
	s.progress.Cost += cost - s.spent[at]
	if !settled {
		s.spent[at] = cost
		return
	}
	delete(s.spent, at)
	s.sheets[at.run].Add(at.index, t)
	s.progress.Done++
	if t.Verdict == check.Error {
		s.progress.Errors++
	}
}

func (s *schedule) jobs(yield func(Job) bool) {
	for _, at := range s.todo {
		c := s.Cases[at.index]
		job := Job{at.run, at.index, c, result.Transcript{Case: c.ID, Repeat: at.repeat}}
		stored, err := s.Runs[at.run].Log.Stored(c.ID, at.repeat)
		if stored != nil {
			job.Trial = stored.Reopened()
		}
		if s.unread = err; err != nil || !yield(job) {
			return
		}
	}
}

func (s *schedule) overCost() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return ReachesLimit(s.Spent+s.progress.Cost, s.MaxCost)
}

// ReachesLimit reports whether a cost has reached a limit, which is 0 for none.
func ReachesLimit(cost, limit float64) bool { return limit > 0 && cost >= limit-1e-12 }

// forgiveStart clears the crashes before a system's first answer: it was not up
// yet, which says nothing of how it behaves. Recorded replies have no start.
func (s *schedule) forgiveStart(job *Job) {
	sys := s.Systems[job.Run]
	answered := &s.answered[job.Run]
	if sys == nil || sys.Spec.Type == set.Replay || answered.Load() {
		return
	}
	job.Trial.Crashes = 0
	answered.CompareAndSwap(false, job.Trial.Reply != nil)
}

func (s *schedule) record(job Job) error {
	s.forgiveStart(&job)
	if err := s.Runs[job.Run].Log.Append(&job.Trial); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.enter(slot{job.Run, job.Index, job.Trial.Repeat}, &job.Trial, job.Trial.Graded())
	s.report()
	return nil
}

func (s *schedule) report() {
	if s.Progress != nil {
		s.Progress(s.progress)
	}
}
