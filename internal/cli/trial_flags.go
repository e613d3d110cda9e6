package cli

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

// trialFlags are the flags of the commands that carry out trials.
type trialFlags struct {
	look     access.LookOptions
	controls measure.Controls
	dryRun   bool
	temporal temporalFlags
	wait     time.Duration
}

// addForGrading adds the flags that matter even when no system is called.
func (f *trialFlags) addForGrading(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.look.Reason, "reason", "", "why the look is spent, for the ledger; sealed needs release or model-change")
	flags.BoolVar(&f.look.VerdictOnly, "verdict-only", false, "on a protected drawer, show and store no figures")
	flags.StringVar(&f.look.Labeller, "labeller", "", "`NAME` of who will label judged conditions on a protected drawer, if there is no judge")
	flags.Float64Var(&f.controls.MaxCost, "max-cost", 0, "start no trial once system and judge have cost this `AMOUNT`")
}

func (f *trialFlags) add(cmd *cobra.Command) {
	f.addForGrading(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.look.Look, "look", "", "use the look with this `ID`, from ledger reserve")
	flags.IntVar(&f.controls.Concurrency, "concurrency", 0, "`N` trials at once for each system (default: the system's own)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the first request and the number of calls, and make none")
	f.temporal.add(cmd, "have the workers of the Temporal server at `ADDR` carry out the trials")
	flags.DurationVar(&f.wait, "temporal-wait", 10*time.Second, "give up if no worker answers within this `TIME`")
}

// start checks the flags and opens a session, with progress on stderr until done is first called.
func (f *trialFlags) start(sh *shell, cmd *cobra.Command, rs *records.Records) (s *measure.Session, done func(), err error) {
	if err := checkPositive(cmd, "concurrency", "repeats", "max-cost"); err != nil {
		return nil, nil, err
	}
	bar := newProgress(sh)
	controls := f.controls
	controls.Progress = bar.update
	controls.Warn = func(message string) { sh.warn(message) }
	remote, err := f.remote(sh, cmd, rs.Set, controls)
	if err != nil {
		return nil, nil, err
	}
	if remote != nil {
		controls.Executor = remote
	}
	s = measure.Open(rs, controls)
	return s, sync.OnceFunc(func() {
		bar.end()
		s.Close()
		if remote != nil {
			remote.Close()
		}
	}), nil
}

// remote returns nil without --temporal.
func (f *trialFlags) remote(sh *shell, cmd *cobra.Command, s *set.Set, controls measure.Controls) (runner.Remote, error) {
	given := cmd.Flags().Changed
	switch {
	case given("temporal") && f.wait <= 0:
		return nil, fault.Bad("--temporal-wait must be above 0")
	case given("temporal"):
		return sh.backend.Remote(runner.RemoteOptions{Endpoint: f.temporal.endpoint(s), Concurrency: controls.Concurrency, Wait: f.wait, Warn: controls.Warn}), nil
	case given("temporal-namespace") || given("temporal-queue") || given("temporal-wait"):
		return nil, fault.Bad("--temporal-namespace, --temporal-queue and --temporal-wait need --temporal ADDR")
	}
	return nil, nil
}

// checkPositive rejects a number of 0 or less for those of the flags that were given.
func checkPositive(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed {
			if value, _ := strconv.ParseFloat(flag.Value.String(), 64); !(value > 0) {
				return fault.Bad("--%s must be above 0", name)
			}
		}
	}
	return nil
}

func printEstimate(sh *shell, estimate func() (measure.Estimate, error)) error {
	plan, err := estimate()
	if err != nil {
		return err
	}
	return sh.print(plan, func(p *screen.Printer) {
		p.Styled(screen.Strong, "This would make %s on %s, and spend %s.", phrase.Count(plan.Calls, "call"), phrase.Count(plan.Cases, "case"), phrase.Count(plan.Looks, "look"))
		if plan.JudgeCalls > 0 {
			p.Line("The judge would get at most %s more.", phrase.Count(plan.JudgeCalls, "call"))
		}
		switch {
		case plan.Request == "":
			return
		case plan.FromDev:
			p.Line("The request for a dev case, since those of %s are not shown:", plan.Drawer)
		default:
			p.Line("The first request:")
		}
		p.Quote(plan.Request)
	})
}

func drawerFlag(cmd *cobra.Command, drawer *set.Drawer, usage string) {
	cmd.Flags().Var(textFlag[set.Drawer]{drawer}, "drawer", usage)
	_ = cmd.RegisterFlagCompletionFunc("drawer", cobra.FixedCompletions([]string{"dev", "heldout", "sealed"}, cobra.ShellCompDirectiveNoFileComp))
}

// fractionFlag is a number from 0 to 1, also written as a percentage. It stays nil unless given.
type fractionFlag struct{ value **float64 }

func (f fractionFlag) Type() string { return "fraction" }

func (f fractionFlag) String() string {
	if *f.value == nil {
		return ""
	}
	return strconv.FormatFloat(**f.value, 'g', -1, 64)
}

func (f fractionFlag) Set(text string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, err := strconv.ParseFloat(number, 64)
	if percent {
		value /= 100
	}
	if err != nil || !(value >= 0 && value <= 1) {
		return errors.New("write a fraction from 0 to 1, such as 0.05, or a percentage, such as 5%")
	}
	*f.value = &value
	return nil
}
