package system

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/process"
	"github.com/goldset/goldset/internal/system/secret"
)

const (
	defaultTimeout = 5 * time.Minute // of one request to a program or a server
	setupTimeout   = time.Hour
)

func newProgram(dir string, argv []string, timeout time.Duration, env secret.Env, s *secret.Scrubber) process.Program {
	// Python holds back what it prints to a pipe, which would stall a worker that does not flush, and on
	// Windows it reads and writes pipes in the system's code page. The user's own variables override these.
	defaults := []string{"PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8"}
	return process.Program{
		Dir: dir, Argv: argv, Env: append(defaults, env.List()...), Scrub: s.Text,
		Timeout: cmp.Or(timeout, defaultTimeout), Limit: set.MaxCaseBytes,
	}
}

// program returns one of the definition's programs.
func (in *Instance) program(argv set.Argv) process.Program {
	return newProgram(in.origin.dir, argv, time.Duration(in.Spec.Timeout), in.env, in.secrets)
}

// findPrograms checks that the definition's programs exist. If there is a setup, which
// may build the others, it checks only that one.
func (in *Instance) findPrograms() error {
	in.needsSetup = len(in.expanded.Setup) > 0
	if in.needsSetup {
		return in.find(in.expanded.Setup)
	}
	return in.findAll()
}

func (in *Instance) setUp(ctx context.Context) error {
	program := in.program(in.expanded.Setup)
	program.Timeout = setupTimeout
	program.Limit = 0 // its stdout is a log
	defer time.AfterFunc(5*time.Second, func() { in.warn("waiting for its setup") }).Stop()
	if _, err := program.Stdout(ctx, nil); err != nil {
		return fmt.Errorf("setup failed: %w", err)
	}
	return in.findAll()
}

// findAll checks every program but the setup.
func (in *Instance) findAll() error {
	spec := in.expanded
	return in.find(append(spec.AgentPrograms(), spec.Command, spec.ToolWorker, spec.APIKeyCommand)...)
}

func (in *Instance) find(programs ...set.Argv) (err error) {
	for _, argv := range programs {
		if len(argv) > 0 && err == nil {
			err = in.program(argv).FindWithScript()
		}
	}
	if err != nil && in.origin.checkout != nil {
		return fault.Bad("%w", err).
			WithHint("an old checkout holds only what was committed; the system's setup must make the rest")
	}
	return err
}

// Tracing names the environment variables that would have the system's own code
// send what it sees to LangSmith, Langfuse or an OTLP collector.
func (in *Instance) Tracing() []string {
	if in.Spec.Type != "" && !in.Spec.RunsPrograms() { // a Go function has no type
		return nil
	}
	value := func(name string) string { return strings.ToLower(strings.TrimSpace(in.env[name])) }
	names := []string{"LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"}
	if value("LANGFUSE_TRACING_ENABLED") != "false" {
		names = append(names, "LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY")
	}
	if value("OTEL_SDK_DISABLED") != "true" {
		names = append(names,
			"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT")
	}
	off := []string{"", "false", "0"}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(off, value(name)) })
}
