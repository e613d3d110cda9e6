package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/disk"
)

// actionName stands for a team's copy of this repository in the examples.
const actionName = "OWNER/goldset@REF"

type githubStep struct {
	ID, Uses, Run string
	With, Env     map[string]string
}

type githubWorkflow struct {
	Env  map[string]string
	Jobs map[string]struct {
		Steps    []githubStep
		Outputs  map[string]string
		Strategy struct{ Matrix map[string][]string }
	}
}

type githubAction struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []githubStep }
}

// githubRunner is one machine of GitHub Actions, as far as the examples need one. It runs
// shell steps as they are written, and stands in for GitHub's own actions. It reads no `if`.
type githubRunner struct {
	team         team
	ref, baseRef string
	secret       string // GOLDSET_IDENTITY
	artifacts    string // a folder that all the machines of a workflow share
	coldCache    bool

	workspace, temp, path string
	log, summary          strings.Builder
}

// githubValues are what expressions can name, such as steps.gate.outputs.decision.
type githubValues map[string]string

var githubExpression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

func (v githubValues) expand(texts map[string]string) map[string]string {
	expanded := map[string]string{}
	for name, text := range texts {
		expanded[name] = githubExpression.ReplaceAllStringFunc(text, func(match string) string {
			return v[githubExpression.FindStringSubmatch(match)[1]]
		})
	}
	return expanded
}

// job runs steps on a new machine until one fails. Their outputs are added to values.
func (r *githubRunner) job(steps []githubStep, env map[string]string, values githubValues) outcome {
	t := r.team.t
	r.workspace, r.temp, r.path = t.TempDir(), t.TempDir(), os.Getenv("PATH")
	r.log.Reset()
	r.summary.Reset()
	values["secrets.GOLDSET_IDENTITY"], values["github.actor"] = r.secret, "release-manager"
	code := r.steps(steps, values.expand(env), values)
	return outcome{t: t, code: code, stdout: r.log.String()}
}

func (r *githubRunner) steps(steps []githubStep, inherited map[string]string, values githubValues) int {
	for _, step := range steps {
		env := maps.Clone(inherited)
		maps.Copy(env, values.expand(step.Env))
		var outputs map[string]string
		var code int
		switch with := values.expand(step.With); step.Uses {
		case "":
			outputs, code = r.shell(step.Run, env)
		case actionName:
			outputs, code = r.action(with, env)
		default:
			r.standIn(step.Uses, with)
		}
		for name, value := range outputs {
			values["steps."+step.ID+".outputs."+name] = value
		}
		if code != 0 {
			return code
		}
	}
	return 0
}

func (r *githubRunner) action(with, env map[string]string) (outputs map[string]string, code int) {
	action := checkoutYAML[githubAction](r.team.t, "action.yml")
	values, outputs := githubValues{}, map[string]string{}
	for name, input := range action.Inputs {
		values["inputs."+name] = cmp.Or(with[name], input.Default)
	}
	for name, output := range action.Outputs {
		outputs[name] = output.Value
	}
	env["GITHUB_ACTION_PATH"] = inCheckout(r.team.t, ".")
	code = r.steps(action.Runs.Steps, env, values)
	return values.expand(outputs), code
}

func (r *githubRunner) shell(script string, env map[string]string) (outputs map[string]string, code int) {
	t := r.team.t
	if strings.Contains(script, "${{") {
		t.Errorf("an expression reaches the shell as code in %q", script)
	}
	machine := user{t, r.workspace, []string{"PATH=" + r.path, "GITHUB_ACTIONS=true", "GITHUB_BASE_REF=" + r.baseRef,
		"GITHUB_RUN_ID=7", "GITHUB_RUN_ATTEMPT=1", "RUNNER_TEMP=" + r.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64"}}
	files := t.TempDir()
	for _, name := range []string{"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"} {
		succeed(t, disk.Write(filepath.Join(files, name), nil))
		env[name] = filepath.Join(files, name)
	}
	for name, value := range env {
		machine.env = append(machine.env, name+"="+value)
	}
	o := machine.launch("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	r.log.WriteString(o.stdout)
	r.summary.WriteString(textOf(t, env["GITHUB_STEP_SUMMARY"]))
	for line := range strings.Lines(textOf(t, env["GITHUB_PATH"])) {
		r.path = fmt.Sprintf("%s%c%s", strings.TrimSpace(line), os.PathListSeparator, r.path)
	}
	return readAssignments(textOf(t, env["GITHUB_OUTPUT"])), o.code
}

func readAssignments(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		values[name] = value
	}
	return values
}

func (r *githubRunner) standIn(uses string, with map[string]string) {
	t, path := r.team.t, with["path"]
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.workspace, path)
	}
	switch name, _, _ := strings.Cut(uses, "@"); name {
	case "actions/checkout":
		r.team.checkOut(r.workspace, r.ref, with["fetch-depth"] != "0")
	case "actions/cache/restore":
		if !r.coldCache {
			placeBinary(t, path)
		}
	case "actions/upload-artifact":
		r.upload(with)
	case "actions/download-artifact":
		artifacts, _ := filepath.Glob(filepath.Join(r.artifacts, with["pattern"]))
		for _, artifact := range artifacts {
			succeed(t, os.CopyFS(path, os.DirFS(artifact)))
		}
	case "actions/cache/save", "actions/setup-go":
	default:
		t.Fatalf("nothing stands in for %s", uses)
	}
}

// upload keeps the paths below their common folder, and hidden ones only on request.
func (r *githubRunner) upload(with map[string]string) {
	var paths []string
	for path := range strings.Lines(with["path"]) {
		if path = strings.TrimSpace(path); !filepath.IsAbs(path) {
			path = filepath.Join(r.workspace, path)
		}
		paths = append(paths, path)
	}
	root := paths[0]
	for slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, root) }) {
		root = filepath.Dir(root)
	}
	for _, path := range paths {
		below := strings.TrimPrefix(path, root)
		if _, err := os.Stat(path); err == nil &&
			(with["include-hidden-files"] == "true" || !strings.Contains(filepath.ToSlash(below), "/.")) {
			succeed(r.team.t, os.CopyFS(filepath.Join(r.artifacts, with["name"], below), os.DirFS(path)))
		}
	}
}
