package app

import (
	"context"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// remote returns the executor if other machines carry out the trials, and else nil.
func (x *session) remote() runner.Remote {
	remote, _ := x.Executor.(runner.Remote)
	return remote
}

// refuseUnnamed keeps whoever can reach the workers from making them run a program of their choice.
func refuseUnnamed(h *set.Header, name string) error {
	if system.InHeader(h, name) {
		return nil
	}
	// An inline system may hold a key, so the name is not quoted.
	return fault.Refused("workers run only the systems that %s names", set.HeaderFile).
		WithHint("define it under systems there, on every machine; NAME@GITREF works too")
}

// prepare runs the systems' setups. With remote workers, one of them does so, and
// makes the checks that need keys and programs, and the probe before a look.
func (x *session) prepare(ctx context.Context, st *stage, systems []*system.Instance, repeats int, l *look) error {
	if x.remote() == nil {
		for _, sys := range systems {
			if err := sys.Prepare(ctx); err != nil {
				return err
			}
		}
		return nil
	}
	readiness := runner.Readiness{Repeats: repeats, Probe: l != nil}
	for _, c := range st.cases {
		readiness.Cases = append(readiness.Cases, c.ID)
	}
	warnings, err := x.remote().Ready(ctx, x.trier(st, systems), st.drawer, readiness)
	for _, warning := range warnings {
		x.warn("%s", warning)
	}
	if err != nil && l != nil {
		return noLookSpent(err)
	}
	return err
}
