package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

// user runs the binary in one folder, for tests that a script cannot express.
type user struct {
	t   testing.TB
	dir string
	env []string
}

// outcome is how a command ended.
type outcome struct {
	t              testing.TB
	code           int
	stdout, stderr string
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.Command("goldset", args...)
	cmd.Dir = u.dir
	cmd.Env = append(append(os.Environ(), environment()...), u.env...)
	return cmd
}

// try runs goldset, whatever its exit code.
func (u user) try(args ...string) outcome {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := u.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	code, err := exitCode(cmd.Run())
	if err != nil {
		u.t.Error(err)
	}
	return outcome{u.t, code, stdout.String(), stderr.String()}
}

// exits runs goldset and expects that exit code.
func (u user) exits(code int, args ...string) outcome {
	u.t.Helper()
	o := u.try(args...)
	if o.code != code {
		u.t.Fatalf("goldset %q: exit code %d, want %d\n%s%s", args, o.code, code, o.stdout, o.stderr)
	}
	return o
}

// decode reads the JSON on stdout.
func (o outcome) decode(v any) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), v); err != nil {
		o.t.Fatalf("%v in %q", err, o.stdout)
	}
}
