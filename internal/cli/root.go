// Package cli is the command line. A command reads its flags, makes one call and shows a view of the result.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	_ "github.com/goldset/goldset/internal/heap" // tunes the garbage collector
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

const exitInterrupted = 130

// Main runs the command line and returns the exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return MainWith(nil, args, stdin, stdout, stderr)
}

// MainWith is Main with a backend for --temporal. Without one, another program takes such commands.
func MainWith(backend runner.Backend, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	// A closed terminal must leave no decrypted files or programs behind, though it
	// can hang up twice. Under nohup the command goes on.
	if !signal.Ignored(syscall.SIGHUP) {
		var stopListening context.CancelFunc
		ctx, stopListening = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stopListening()
	}

	sh := &shell{ctx: ctx, args: args, backend: backend, stdin: stdin, stdout: stdout, stderr: stderr}
	sh.log = screen.New(stderr)
	defer sh.close()
	args, err := sh.linkCaller(args)
	cmd := newRoot(sh)
	if err == nil {
		cmd.SetArgs(args)
		cmd, err = cmd.ExecuteC()
	}
	if sh.caller != nil {
		sh.caller.end(err)
	} else if err != nil {
		sh.sayError(cmd, err)
	}
	switch {
	case err == nil:
		return int(sh.exit)
	case sh.ctx.Err() != nil:
		return exitInterrupted
	}
	return int(fault.KindOf(err))
}

func (sh *shell) sayError(cmd *cobra.Command, err error) {
	sh.log.Styled(screen.Bad, "goldset: %v", err)
	if hint := fault.HintOf(err); hint != "" {
		sh.log.Line("hint: %s", hint)
	} else if sh.cmd == nil {
		sh.log.Line("hint: see `%s --help`", cmd.CommandPath())
	}
}

func newRoot(sh *shell) *cobra.Command {
	root := &cobra.Command{
		Use:   "goldset",
		Short: "Keep a golden set, and learn whether a release is really better",
		Long: `goldset keeps a team's golden set, runs any LLM system against it, and says
whether tomorrow's release is better than today's, and how much of that is noise.

Exit codes: 0 done, 1 a finding (such as a failed gate), 2 bad usage or input,
3 no answer (inconclusive or incomplete), 4 refused by a rule.`,
		Example:           "  goldset demo\n  goldset gate bot@v1.4 bot",
		Version:           version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: sh.begin,
	}
	root.SetIn(sh.stdin)
	root.SetOut(sh.stdout)
	root.SetErr(sh.stderr)
	root.PersistentFlags().StringVarP(&sh.dir, "dir", "C", ".", "look for the set in `DIR`")
	root.PersistentFlags().BoolVar(&sh.json, "json", false, "print the result as JSON")
	root.SetFlagErrorFunc(shortFlagError)
	root.SetVersionTemplate("goldset {{.Version}}\n")

	cobra.EnableCommandSorting = false
	group := func(title string, commands ...func(*shell) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			cmd := command(sh)
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Every day", newImport, newServe, newRun, newShow, newCompare, newGate)
	group("Build the set",
		newDemo, newDemoBot, newInit, newAdd, newVary, newSplit, newLint, newList, newDiff, newExport, newSchema)
	group("Measure and report",
		newRank, newPrefer, newReport, newComment, newPower, newRegrade, newMerge, newWorker, newTryCases)
	group("Protect held-out cases", newLedger, newRotate, newLeaks, newBurn, newLock, newUnlock)
	group("Trust the labels", newLabels, newAgreement, newCalibrate, newValidate)
	group("Maintain", newAgenda, newVerify, newWaive, newFill, newAudit, newItems, newHistory)
	return root
}

// begin does what comes before every command.
func (sh *shell) begin(cmd *cobra.Command, _ []string) error {
	positive := checkPositive(cmd, "cases", "classify-limit", "concurrency", "max-cost", "repeats")
	if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), positive); err != nil {
		return err
	}
	sh.cmd = cmd
	if err := sh.handOver(); err != nil {
		return err
	}
	if warning := set.Recover(sh.dir); warning != "" {
		sh.warn(warning)
	}
	for _, file := range sh.reports { // before the command pays for anything
		if err := file.Check(); err != nil {
			return err
		}
	}
	return calendar.CheckNow()
}

// release is set by the linker in a release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.1.0-dev"
}
