package measure

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

func (s *Session) openUser(ctx context.Context) (_ *system.Instance, err error) {
	if s.user == nil {
		s.user, err = system.OpenUser(ctx, s.set, system.Options{Warn: s.Warn, Remote: s.remote() != nil})
	}
	return s.user, err
}

// talks reports whether any of the plan's systems can hold a conversation, as recorded replies cannot.
func (p *Plan) talks() bool {
	return slices.ContainsFunc(p.called(), func(sys *system.Instance) bool { return sys.Spec.Type != set.Replay })
}

// calledUser returns the simulator if it gets calls, and else nil.
func (p *Plan) calledUser() *system.Instance {
	if !p.talks() {
		return nil
	}
	return p.user
}

// checkUser fails if the simulator is needed, and could not be opened.
func (p *Plan) checkUser() error {
	if !p.talks() {
		return nil
	}
	return p.userErr
}
