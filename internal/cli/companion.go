package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
)

const (
	companion      = "goldset-temporal"
	callerVariable = "GOLDSET_CALLER_VERSION"
	companionHint  = "both programs are in a release's archive, and `go install ./cmd/...` builds both from a checkout"
)

// handOver leaves a command with --temporal to the program that has Temporal's SDK.
// It returns nil if this program is to carry on.
func (sh *shell) handOver(cmd *cobra.Command) error {
	if !cmd.Flags().Changed("temporal") {
		return nil
	}
	if caller := os.Getenv(callerVariable); sh.backend != nil && caller != "" && caller != version() {
		return fault.Bad("goldset is version %s, but %s is %s", caller, companion, version()).WithHint(companionHint)
	} else if sh.backend != nil {
		return os.Unsetenv(callerVariable)
	} else if caller != "" {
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
	child.Env, child.Stdin, child.Stdout, child.Stderr = env, sh.stdin, sh.stdout, sh.stderr
	err = child.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		return err
	}
	return exit(child.ProcessState.ExitCode())
}

func findCompanion() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), companion)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(companion)
}
