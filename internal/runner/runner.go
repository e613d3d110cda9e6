// Package runner schedules trials: it works out which are still to do, has an
// executor carry them out, and logs each as it ends.
package runner

import (
	"context"
	"errors"
	"fmt"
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
	TrialsOf func(*set.Case) int // how many each run makes of a case; nil for the first run's own number
	MaxCost  float64             // of system, judge and user, earlier trials included; 0 for no limit
	Spent    float64             // by the command's earlier plans, which counts towards MaxCost
	Progress func(Progress)      // called after every trial, one call at a time; may be nil
	// FurtherRound lets the errors that this command has met stand, so that only resuming pays for another try.
	FurtherRound bool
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
	Run   int // index in the plan's Runs and Systems
	Index int // in the plan's Cases
	Case  *set.Case
	Trial result.Transcript
}

// Schedule is a plan under way. Its methods are safe for concurrent use.
type Schedule struct {
	Plan
	todo     []trialKey
	answered []atomic.Bool // by run, whether the system has given any reply
	slots    slots

	mu        sync.Mutex
	sheets    []*result.Collector // by run
	progress  Progress
	unsettled map[trialKey]float64 // what progress.Cost includes of trials that will be recorded again
}

type trialKey struct{ run, index, repeat int }

// ErrCostLimit is in the chain of Run's error when MaxCost stopped it.
var ErrCostLimit = errors.New("the cost limit is reached")

// Run carries out a plan and gives each run its rows. It does so also when it
// returns an error, which says why it stopped early.
func Run(ctx context.Context, plan Plan) error {
	if plan.TrialsOf == nil {
		plan.TrialsOf = plan.Runs[0].Run.TrialsOf
	}
	s := &Schedule{Plan: plan, answered: make([]atomic.Bool, len(plan.Runs)), unsettled: map[trialKey]float64{}}
	s.progress.Drawer = plan.Runs[0].Run.Drawer
	s.slots.init(len(plan.Runs))
	for _, logged := range plan.Runs {
		sheet := result.NewCollector(&plan.Set.Header, plan.Cases, plan.TrialsOf)
		s.sheets = append(s.sheets, sheet)
		defer sheet.Fill(logged.Run)
	}
	if err := s.readLogs(); err != nil || len(s.todo) == 0 {
		return err
	}
	s.report()
	err := plan.Executor.Execute(ctx, s)
	switch {
	case s.progress.Done == s.progress.Total:
		return nil
	case err != nil:
		return err
	case s.OverCost():
		return fmt.Errorf("%w (%s)", ErrCostLimit, phrase.Money(s.MaxCost))
	}
	return errors.New("not every trial came back")
}

// readLogs counts the trials that are settled, and lists the others in the order of trying.
func (s *Schedule) readLogs() error {
	most := 0
	for _, c := range s.Cases {
		most = max(most, s.TrialsOf(c))
	}
	for repeat := range most {
		for _, index := range s.caseOrder() {
			if repeat >= s.TrialsOf(s.Cases[index]) {
				continue
			}
			for run, logged := range s.Runs {
				s.progress.Total++
				t, err := logged.Log.Stored(s.Cases[index].ID, repeat)
				if err != nil {
					return err
				}
				key := trialKey{run, index, repeat}
				settled := t != nil && s.settled(run, t)
				if !settled {
					s.todo = append(s.todo, key)
				}
				if t != nil {
					s.count(key, t, settled)
					s.answered[run].CompareAndSwap(false, t.Reply != nil)
				}
			}
		}
	}
	s.progress.Resumed = s.progress.Done
	return nil
}

// caseOrder returns the cases' indexes. It shuffles them for other machines, because others
// can see when a remote trial ran and how long it took, which must not point to its case.
func (s *Schedule) caseOrder() []int {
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
// is neither a reply to grade again nor a system to ask again; nor does a missing score.
func (s *Schedule) settled(run int, t *result.Transcript) bool {
	if s.FurtherRound && t.Graded() && s.Runs[run].Log.Tried(t.Case, t.Repeat) {
		return true
	}
	return t.Graded() && !t.LacksOnlyScores() && (t.Verdict != check.Error || t.Reply == nil && s.Systems[run] == nil)
}

// count adds a trial's cost to the progress and, if it is settled, its verdict to the run's rows.
func (s *Schedule) count(key trialKey, t *result.Transcript, settled bool) {
	spend := t.Spend()
	if t.Reused {
		spend.Cost, spend.UserCost = nil, nil
	}
	cost := spend.Total()
	s.progress.Cost += cost - s.unsettled[key]
	if !settled {
		s.unsettled[key] = cost
		return
	}
	delete(s.unsettled, key)
	s.sheets[key.run].Add(key.index, t)
	s.progress.Done++
	if t.Verdict == check.Error {
		s.progress.Errors++
	}
}

// job returns a trial with what the log holds of it: a reply that was paid for, costs and crashes.
func (s *Schedule) job(key trialKey) (Job, error) {
	c := s.Cases[key.index]
	job := Job{key.run, key.index, c, result.Transcript{Case: c.ID, Repeat: key.repeat}}
	stored, err := s.Runs[key.run].Log.Stored(c.ID, key.repeat)
	if stored != nil && stored.LacksOnlyScores() {
		job.Trial = *stored
	} else if stored != nil {
		job.Trial = stored.Reopened()
	}
	return job, err
}

// OverCost reports whether the cost limit is reached, so that no further job may begin.
func (s *Schedule) OverCost() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return ReachesLimit(s.Spent+s.progress.Cost, s.MaxCost)
}

// ReachesLimit reports whether a cost has reached a limit, which is 0 for none.
func ReachesLimit(cost, limit float64) bool { return limit > 0 && cost >= limit-1e-12 }

// Record logs a job's trial. It must be called once the trial is graded, and may be before too.
func (s *Schedule) Record(job Job) error {
	// A crash before a system's first answer says only that it was not up yet. Recorded replies have no start.
	sys := s.Systems[job.Run]
	if sys != nil && sys.Spec.Type != set.Replay && !s.answered[job.Run].Load() {
		job.Trial.Crashes = 0
		s.answered[job.Run].CompareAndSwap(false, job.Trial.Reply != nil)
	}
	if err := s.Runs[job.Run].Log.Append(&job.Trial); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count(trialKey{job.Run, job.Index, job.Trial.Repeat}, &job.Trial, job.Trial.Graded())
	s.report()
	return nil
}

func (s *Schedule) report() {
	if s.Progress != nil {
		s.Progress(s.progress)
	}
}
