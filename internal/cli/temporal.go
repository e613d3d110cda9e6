package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

// endpointFlags adds the flags that say where runs and workers meet.
func endpointFlags(flags *pflag.FlagSet, e *runner.Endpoint, usage string) {
	flags.StringVar(&e.Address, "temporal", "", usage)
	flags.StringVar(&e.Namespace, "temporal-namespace", "",
		"Temporal's `NAMESPACE` (default: TEMPORAL_NAMESPACE, else default)")
	flags.StringVar(&e.Queue, "temporal-queue", "", "Temporal's task `QUEUE` (default: goldset- and the set's name)")
}

func withQueue(e runner.Endpoint, s *set.Set) runner.Endpoint {
	e.Queue = cmp.Or(e.Queue, "goldset-"+s.Header.Name)
	return e
}

func newWorker(sh *shell) *cobra.Command {
	const defaultSlots = 4
	controls := measure.Controls{Warn: sh.warn}
	o := runner.WorkerOptions{Say: func(message string) { sh.log.Line("%s", message) }}
	cmd := &cobra.Command{
		Use:   "worker --temporal ADDR",
		Short: "Carry out trials for runs and gates on other machines",
		Long: `Carry out the trials of runs and gates that were started with --temporal, from
this checkout and with this machine's keys. A worker runs only the systems that its
own goldset.yaml names, and refuses a run whose cases, grader or systems differ.

Ctrl-C finishes the trials that have begun. TLS and the API key come from
TEMPORAL_API_KEY and the TEMPORAL_TLS variables.`,
		Example: `  goldset worker --temporal localhost:7233 --concurrency 8`,
		Args:    cobra.NoArgs,
		RunE: with(sh.openSet, func(s *set.Set, _ []string) error {
			o.Endpoint = withQueue(o.Endpoint, s)
			o.Slots = cmp.Or(controls.Concurrency, defaultSlots)
			o.Open = func(ctx context.Context, spec runner.RunSpec) (runner.WorkerRun, error) {
				return measure.OpenForWorker(ctx, s.Dir, spec, controls)
			}
			trials, err := sh.backend.Serve(sh.ctx, o)
			if err != nil {
				return err
			}
			return sh.print(struct {
				Trials int `json:"trials"`
			}{trials}, func(p *page.Page) { p.Line("Stopped after %s.", phrase.Count(trials, "trial")) })
		}),
	}
	endpointFlags(cmd.Flags(), &o.Endpoint, "take trials from the Temporal server at `ADDR`, as HOST:PORT")
	cmd.Flags().IntVar(&controls.Concurrency, "concurrency", 0,
		"`N` trials at once (default: 4, and of one system no more than its own setting)")
	_ = cmd.MarkFlagRequired("temporal")
	return cmd
}

// The companion is the program that has Temporal's SDK, which would slow every other command's start.
const (
	companion      = "goldset-temporal"
	callerVariable = "GOLDSET_CALLER_VERSION"
	companionHint  = "both programs are in a release's archive, and `go install ./cmd/...` builds both from a checkout"
)

// handOver leaves a command with --temporal to the companion, and then does not return.
// It returns nil if this program is to go on.
func (sh *shell) handOver() error {
	switch caller := os.Getenv(callerVariable); {
	case !sh.given("temporal"):
		return nil
	case sh.backend != nil && caller != "" && caller != version():
		return fault.Bad("goldset is version %s, but %s is %s", caller, companion, version()).WithHint(companionHint)
	case sh.backend != nil:
		return os.Unsetenv(callerVariable)
	case caller != "":
		return fault.Bad("%s is a copy of goldset, without Temporal's SDK", companion).WithHint(companionHint)
	}
	path, err := findCompanion()
	if err != nil {
		return fault.Bad("--temporal needs the program %s, beside goldset or on PATH", companion).WithHint(companionHint)
	}
	env := append(os.Environ(), callerVariable+"="+version())
	if runtime.GOOS != "windows" { // it takes this process's place, and so its signals
		return fmt.Errorf("starting %s: %w", path, syscall.Exec(path, append([]string{path}, sh.args...), env))
	}
	child := exec.Command(path, sh.args...)
	child.Env = env
	child.Stdin, child.Stdout, child.Stderr = sh.stdin, sh.stdout, sh.stderr
	err = child.Run()
	if child.ProcessState != nil {
		os.Exit(child.ProcessState.ExitCode())
	}
	return err
}

func findCompanion() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), companion)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(companion)
}
