package app

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/ledger"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// station is a worker's side of a stage.
type station struct {
	session *session
	stage   stage
	systems []*system.Instance
}

// OpenStation opens the set in dir as it is now, for another machine's run. It refuses
// an order that its own checkout does not match or allow. The caller closes it.
func OpenStation(ctx context.Context, dir string, order runner.Order, controls Controls) (runner.Station, error) {
	s, err := set.Open(dir)
	if err != nil {
		return nil, err
	}
	x, err := newSession(s, controls)
	w := &station{session: x, stage: stage{drawer: order.Drawer}}
	if err == nil {
		err = w.open(ctx, order)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *station) open(ctx context.Context, order runner.Order) (err error) {
	x, st := w.session, &w.stage
	if name := x.Set.Header.Name; name != order.Set {
		return fault.Refused("it has the set %s, not %s", name, order.Set).WithHint("give each set its own --temporal-queue")
	}
	if own := set.DigestOfCases(x.Set.Runnable(order.Drawer)); own != order.Cases {
		return mismatch("other "+string(order.Drawer)+" cases", "set digest", own, order.Cases)
	}
	if st.cases, err = x.selectCases(order.Drawer, result.Filter{}); err != nil {
		return err
	}
	if err := w.openSystems(ctx, order); err != nil {
		return err
	}
	own := w.Trier().Order(order.Drawer)
	if own.Grader != order.Grader {
		return mismatch("other set-wide conditions, rubric, judge or checkers", "grader digest", own.Grader, order.Grader)
	}
	for i, sys := range order.Systems {
		if own.Systems[i].Fingerprint != sys.Fingerprint {
			return mismatch("another version of "+sys.Name, "fingerprint", own.Systems[i].Fingerprint, sys.Fingerprint)
		}
	}
	st.grader, err = check.New(x.Set, st.cases, check.Options{Judge: st.judge})
	return err
}

func mismatch(what, digest string, own, wanted set.Digest) error {
	return fault.Refused("its checkout has %s: the %s is %s there, and %s in the run", what, digest, own.Short(), wanted.Short()).
		WithHint("put every machine on the same commit, with no changes or untracked files of its own; workers need no restart")
}

func (w *station) openSystems(ctx context.Context, order runner.Order) (err error) {
	x, h := w.session, &w.session.Set.Header
	w.systems = make([]*system.Instance, len(order.Systems))
	for i, ordered := range order.Systems {
		if ordered.Name == "" {
			continue
		}
		if err := refuseUnnamed(h, ordered.Name); err != nil {
			return err
		}
		if w.systems[i], err = x.open(ctx, ordered.Name); err != nil {
			return err
		}
	}
	if order.Judged && h.Judge != "" {
		if w.stage.judge, err = x.openJudge(ctx); err != nil {
			return err
		}
	}
	for _, sys := range w.stage.recipients(w.called()) {
		if err := ledger.MaySend(h, order.Drawer, sys.Base); err != nil {
			return err
		}
	}
	return nil
}

// called returns the systems less the lanes that only grade.
func (w *station) called() []*system.Instance {
	return slices.DeleteFunc(slices.Clone(w.systems), func(sys *system.Instance) bool { return sys == nil })
}

func (w *station) Trier() *runner.Trier { return w.session.trier(&w.stage, w.systems) }

func (w *station) Ready(ctx context.Context, readiness runner.Readiness) (warnings []string, err error) {
	// A session of its own, since the warnings go to the run's machine.
	x := &session{Records: w.session.Records, warned: map[string]bool{}}
	x.Warn = func(message string) { warnings = append(warnings, message) }
	st := w.stage
	st.cases = result.Filter{Cases: readiness.Cases}.Admits(st.cases)
	if err = x.preflight(ctx, &st, w.called(), readiness.Repeats); err == nil {
		err = x.prepare(ctx, &st, w.called(), readiness.Repeats, nil)
	}
	if err == nil && readiness.Probe {
		err = probe(ctx, st.recipients(w.called()))
	}
	return warnings, err
}

func (w *station) Close() {
	if w.stage.grader != nil {
		w.session.closeStage(&w.stage)
	}
	w.session.close()
	w.session.Set.Close()
}
