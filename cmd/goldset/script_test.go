package main

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/theory/jsonpath"

	"github.com/goldset/goldset/internal/testkit"
)

// programs are put on PATH for the tests. A test file adds its own with program.
var programs = map[string]func(){"goldset": main}

func program(name string, run func()) bool {
	programs[name] = run
	return true
}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// environment keeps the tests apart from the machine's clock, user and git settings.
func environment() []string {
	return []string{
		"GOLDSET_NOW=2026-06-01", "GOLDSET_USER=tester", "GOLDSET_IDENTITY=", "CI=", "GITHUB_ACTIONS=", "GITLAB_CI=",
		"GITHUB_TOKEN=", "GITHUB_EVENT_PATH=",
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=tester", "GIT_AUTHOR_EMAIL=tester@example.com",
		"GIT_COMMITTER_NAME=tester", "GIT_COMMITTER_EMAIL=tester@example.com",
		"GORACE=atexit_sleep_ms=0",
	}
}

// TestScript runs testdata/script. Beside testscript's own commands there are:
//
//	exits CODE PROGRAM ARG...   exec that expects this exit code
//	json PATH VALUE             the last stdout has that JSON value, or bare text, at a JSONPath; several form a list
//	data NAME TARGET            copies a file or folder of the public test data, or skips the script
//	replace FILE OLD NEW        edits a file
//	needs PROGRAM               skips the script if the program is missing
//	slow                        skips the script under -short
//	agentservers                starts a model at $MODEL and an MCP server at $TOOLS
func TestScript(t *testing.T) { testscript.Run(t, scriptsIn("script")) }

// scriptsIn sets up the scripts of a folder of testdata, with further variables.
func scriptsIn(folder string, variables ...string) testscript.Params {
	return testscript.Params{
		Dir:                 filepath.Join("testdata", folder),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, environment()...)
			env.Vars = append(env.Vars, variables...)
			env.Values[testKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "json": scriptJSON, "data": scriptData, "replace": scriptReplace,
			"slow":         func(ts *testscript.TestScript, _ bool, _ []string) { testkit.Slow(testOf(ts)) },
			"agentservers": scriptAgentServers,
			"needs":        func(ts *testscript.TestScript, _ bool, args []string) { testkit.Program(testOf(ts), args...) },
		},
	}
}

type testKey struct{}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := exitCode(ts.Exec(args[1], args[2:]...))
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func exitCode(err error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

func scriptJSON(ts *testscript.TestScript, negated bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	path, err := jsonpath.Parse("$." + args[0])
	ts.Check(err)
	matches := path.Select(document)
	var got any = append([]any{}, matches...)
	if path.Query().Singular() != nil {
		if len(matches) == 0 && !negated {
			ts.Fatalf("nothing at %s", args[0])
		} else if len(matches) == 0 {
			return
		}
		got = matches[0]
	}
	if len(args) == 1 {
		if negated {
			ts.Fatalf("%s is there", args[0])
		}
		return
	}
	text, _ := json.Marshal(got)
	if sameValue(got, string(text), args[1]) == negated {
		ts.Fatalf("%s is %s", args[0], text)
	}
}

// sameValue compares a number to as many decimals as want has.
func sameValue(got any, gotJSON, want string) bool {
	switch got := got.(type) {
	case string:
		return got == want
	case float64:
		number, err := strconv.ParseFloat(want, 64)
		_, decimals, _ := strings.Cut(want, ".")
		return err == nil && (got == number || decimals != "" && math.Abs(got-number) <= 0.5*math.Pow10(-len(decimals)))
	}
	return gotJSON == want
}

func scriptData(ts *testscript.TestScript, _ bool, args []string) {
	source := testkit.Data(testOf(ts), args[0])
	if content, err := os.ReadFile(source); err == nil {
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), content, 0o644))
		return
	}
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(source)))
}

func scriptReplace(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, args[1], args[2])), 0o644))
}
