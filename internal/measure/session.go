// Package measure makes runs. Run, resume, regrade, merge and gate each describe theirs
// as a Plan, and one pipeline takes it from there: authorize, execute, store. A dry
// run is a Plan's Estimate.
package measure

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Controls say how trials are carried out. None of them changes a verdict.
type Controls struct {
	Concurrency int     // 0 for each system's own
	MaxCost     float64 // 0 for no limit
	// AllConditions grades every condition of a failed trial too, which takes more of the checkers and the judge.
	AllConditions bool
	Executor      runner.Executor // nil for this machine
	Progress      func(runner.Progress)
	Warn          func(string)
	// Provided are systems written in Go. They go before the header's of the same name.
	Provided []*system.Instance
}

// Session holds the systems and graders that one command has opened.
type Session struct {
	Controls
	set     *set.Set
	records *records.Records

	systems map[string]*system.Instance
	judge   *system.Instance
	user    *system.Instance
	graders []*check.Grader
	warned  map[string]bool
	spent   float64 // by the runs that are over
}

// Open starts a session. The caller closes it.
func Open(rs *records.Records, controls Controls) *Session {
	if controls.Executor == nil {
		controls.Executor = runner.Local{}
	}
	if controls.Progress == nil {
		controls.Progress = func(runner.Progress) {}
	}
	if controls.Warn == nil {
		controls.Warn = func(string) {}
	}
	return &Session{
		Controls: controls, set: rs.Set, records: rs,
		systems: map[string]*system.Instance{}, warned: map[string]bool{},
	}
}

// Close stops the systems and the judge.
func (s *Session) Close() {
	for _, grader := range s.graders {
		if err := grader.Close(); err != nil {
			s.warn("the judge's verdicts could not all be cached: " + err.Error())
		}
	}
	for _, sys := range s.systems {
		sys.Close()
	}
	for _, sys := range withoutNil(s.judge, s.user) {
		sys.Close()
	}
}

// warn says each thing once, however many plans find it. It passes over "".
func (s *Session) warn(messages ...string) {
	for _, message := range messages {
		if message != "" && !s.warned[message] {
			s.warned[message] = true
			s.Warn(message)
		}
	}
}

// remote returns the executor if other machines carry out the trials, and else nil.
func (s *Session) remote() runner.Remote {
	remote, _ := s.Executor.(runner.Remote)
	return remote
}

func (s *Session) openSystem(ctx context.Context, name string) (*system.Instance, error) {
	if i := slices.IndexFunc(s.Provided, func(sys *system.Instance) bool { return sys.Name == name }); i >= 0 {
		return s.Provided[i], nil
	}
	if sys := s.systems[name]; sys != nil {
		return sys, nil
	}
	options := system.Options{Concurrency: s.Concurrency, Warn: s.Warn, Remote: s.remote() != nil}
	sys, err := system.Open(ctx, s.set, name, options)
	if err != nil {
		return nil, err
	}
	s.systems[name] = sys
	if s.remote() != nil {
		return sys, refuseUnnamed(&s.set.Header, name)
	}
	return sys, nil
}

// openJudge returns nil if the header names no judge.
func (s *Session) openJudge(ctx context.Context) (_ *system.Instance, err error) {
	if name := s.set.Header.Judge; s.judge == nil && name != "" {
		s.judge, err = system.Open(ctx, s.set, name, system.Options{Warn: s.Warn, Remote: s.remote() != nil})
	}
	return s.judge, err
}

func (s *Session) openUser(ctx context.Context) (_ *system.Instance, err error) {
	if s.user == nil {
		s.user, err = system.OpenUser(ctx, s.set, system.Options{Warn: s.Warn, Remote: s.remote() != nil})
	}
	return s.user, err
}

// openGrader returns a grader that is closed with the session.
func (s *Session) openGrader(cases []*set.Case, options check.Options) (*check.Grader, error) {
	grader, err := check.New(s.set, cases, options)
	if err == nil {
		s.graders = append(s.graders, grader)
	}
	return grader, err
}
