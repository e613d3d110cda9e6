package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/view"
)

// trialFlags are the flags of the commands that carry out trials.
type trialFlags struct {
	controls measure.Controls
	dryRun   bool
	temporal runner.RemoteOptions
}

// add gives a command the named flags, or with no names all of them. look is nil if it spends none.
func (f *trialFlags) add(cmd *cobra.Command, look *access.LookOptions, names ...string) {
	look = cmp.Or(look, new(access.LookOptions))
	flags := pflag.NewFlagSet("trials", pflag.ContinueOnError)
	flags.StringVar(&look.Reason, "reason", "",
		"why the look is spent, for the ledger; sealed needs release or model-change")
	flags.BoolVar(&look.VerdictOnly, "verdict-only", false, "on a protected drawer, show and store no figures")
	flags.StringVar(&look.Labeller, "labeller", "",
		"`NAME` of who will label judged conditions on a protected drawer, if there is no judge")
	flags.StringVar(&look.Look, "look", "", "use the look with this `ID`, from ledger reserve")
	flags.BoolVar(&look.Pin, "pin", false, "keep a protected run's per-case results in its file, for gate --against")
	flags.BoolVar(&f.controls.AllConditions, "all-conditions", false,
		"ask the checkers and the judge about every condition, even in a trial that has failed")
	flags.Float64Var(&f.controls.MaxCost, "max-cost", 0, "start no trial once system and judge have cost this `AMOUNT`")
	flags.IntVar(&f.controls.Concurrency, "concurrency", 0,
		"`N` trials at once for each system (default: the system's own)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "count the calls and make none; show a sample request to a system")
	endpointFlags(flags, &f.temporal.Endpoint, "have the workers of the Temporal server at `ADDR` carry out the trials")
	flags.DurationVar(&f.temporal.Wait, "temporal-wait", 10*time.Second, "give up if no worker answers within this `TIME`")
	if len(names) == 0 {
		cmd.Flags().AddFlagSet(flags)
	}
	for _, name := range names {
		cmd.Flags().AddFlag(flags.Lookup(name))
	}
}

func filterFlags(cmd *cobra.Command, filter *result.Filter) {
	flags := cmd.Flags()
	flags.StringArrayVar(&filter.Cases, "case", nil, "only the dev case with this `ID` (repeatable)")
	flags.StringArrayVar(&filter.Capabilities, "capability", nil, "only dev cases of this `CAPABILITY` (repeatable)")
	flags.StringArrayVar(&filter.Tags, "tag", nil, "only dev cases with this `TAG` (repeatable)")
}

// plan is a run or a gate that is ready to be carried out.
type plan[T any] interface {
	Estimate() (measure.Estimate, error)
	Execute(context.Context) (*T, error)
}

// runTrials plans trials and makes them, with progress on stderr. A dry run prints its estimate and
// returns nil. A run that was stopped returns what it has, and the reason.
func runTrials[T any](
	sh *shell, f trialFlags, rs *records.Records, prepare func(*measure.Session) (plan[T], error),
) (*T, error) {
	f.controls.Progress = (&progress{log: sh.log}).update
	f.controls.Warn = sh.warn
	if sh.caller != nil {
		sh.caller.control(&f.controls)
	}
	defer sh.log.Status("")
	switch {
	case sh.given("temporal") && f.temporal.Wait <= 0:
		return nil, fault.Bad("--temporal-wait must be above 0")
	case sh.given("temporal"):
		f.temporal.Endpoint = withQueue(f.temporal.Endpoint, rs.Set)
		f.temporal.Concurrency = f.controls.Concurrency
		f.temporal.Warn = sh.warn
		remote := sh.backend.Remote(f.temporal)
		defer remote.Close()
		f.controls.Executor = remote
	case sh.given("temporal-namespace") || sh.given("temporal-queue") || sh.given("temporal-wait"):
		return nil, fault.Bad("--temporal-namespace, --temporal-queue and --temporal-wait need --temporal ADDR")
	}
	session := measure.Open(rs, f.controls)
	defer session.Close()
	planned, err := prepare(session)
	if err != nil {
		return nil, err
	}
	if f.dryRun {
		estimate, err := planned.Estimate()
		return nil, show(sh, view.Estimate, estimate, err)
	}
	return planned.Execute(sh.ctx)
}

// progress shows a bar on a terminal, and elsewhere a plain line now and then.
type progress struct {
	log          *screen.Printer
	began, shown time.Time
}

func (p *progress) update(state runner.Progress) {
	const width = 20
	now := time.Now()
	if p.began.IsZero() {
		p.began, p.shown = now, now
	}
	switch quiet := now.Sub(p.shown); {
	case state.Done == state.Total:
		p.began = time.Time{}
		p.log.Status("")
	case p.log.Live() && quiet >= 100*time.Millisecond:
		filled := width * state.Done / state.Total
		bar := strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
		p.log.Status(fmt.Sprintf("%s %s %s", state.Drawer, bar, view.Progress(state, now.Sub(p.began))))
		p.shown = now
	case quiet >= 15*time.Second:
		p.log.Line("%s: %s", state.Drawer, view.Progress(state, now.Sub(p.began)))
		p.shown = now
	}
}
