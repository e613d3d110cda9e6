package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

const defaultWorkerSlots = 4

// temporalFlags say where runs and workers meet.
type temporalFlags struct{ runner.Endpoint }

func (f *temporalFlags) add(cmd *cobra.Command, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&f.Address, "temporal", "", usage)
	flags.StringVar(&f.Namespace, "temporal-namespace", "", "Temporal's `NAMESPACE` (default: TEMPORAL_NAMESPACE, else default)")
	flags.StringVar(&f.Queue, "temporal-queue", "", "Temporal's task `QUEUE` (default: goldset- and the set's name)")
}

func (f *temporalFlags) endpoint(s *set.Set) runner.Endpoint {
	endpoint := f.Endpoint
	endpoint.Queue = cmp.Or(endpoint.Queue, "goldset-"+s.Header.Name)
	return endpoint
}

type workerFlags struct {
	temporalFlags
	concurrency int
}

func newWorker(sh *shell) *cobra.Command {
	var f workerFlags
	cmd := &cobra.Command{
		Use:     "worker --temporal ADDR",
		GroupID: groupMeasure,
		Short:   "Carry out trials for runs and gates on other machines",
		Long: `Carry out the trials of runs and gates that were started with --temporal, from
this checkout and with this machine's keys. A worker runs only the systems that its
own goldset.yaml names, and refuses a run whose cases, grader or systems differ.

Ctrl-C finishes the trials that have begun. TLS and the API key come from
TEMPORAL_API_KEY and the TEMPORAL_TLS variables.`,
		Example: `  goldset worker --temporal localhost:7233 --concurrency 8`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runWorker(sh, cmd, &f) },
	}
	f.add(cmd, "take trials from the Temporal server at `ADDR`, as HOST:PORT")
	cmd.Flags().IntVar(&f.concurrency, "concurrency", 0, "`N` trials at once (default: 4, and of one system no more than its own setting)")
	_ = cmd.MarkFlagRequired("temporal")
	return cmd
}

func runWorker(sh *shell, cmd *cobra.Command, f *workerFlags) error {
	if err := checkPositive(cmd, "concurrency"); err != nil {
		return err
	}
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	dir, controls := s.Dir, measure.Controls{Concurrency: f.concurrency, Warn: func(message string) { sh.warn(message) }}
	o := runner.WorkerOptions{
		Endpoint: f.endpoint(s), Slots: cmp.Or(f.concurrency, defaultWorkerSlots),
		Open: func(ctx context.Context, spec runner.RunSpec) (runner.WorkerRun, error) {
			return measure.OpenForWorker(ctx, dir, spec, controls)
		},
		Say: func(message string) {
			sh.logging.Lock()
			defer sh.logging.Unlock()
			sh.log.Line("%s", message)
		},
	}
	var report struct {
		Trials int `json:"trials"`
	}
	if report.Trials, err = sh.backend.Serve(cmd.Context(), o); err != nil {
		return err
	}
	return sh.print(report, func(p *screen.Printer) { p.Line("Stopped after %s.", phrase.Count(report.Trials, "trial")) })
}
