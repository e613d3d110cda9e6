package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	actionlint := testkit.Program(t, "actionlint")
	repository := user{t: t, dir: t.TempDir()}
	repository.git("init")
	repository.put("action.yml", textOf(t, inCheckout(t, "action.yml")))
	for _, pattern := range []string{"examples/ci/github*.yml", ".github/workflows/*.yml"} {
		files, _ := filepath.Glob(inCheckout(t, pattern))
		if len(files) == 0 {
			t.Errorf("no file matches %s", pattern)
		}
		for _, file := range files {
			// It checks an action's inputs and outputs only if the action is local.
			repository.put(".github/workflows/"+filepath.Base(file), strings.ReplaceAll(textOf(t, file), actionName, "./"))
		}
	}
	repository.launch(actionlint).wants(0)
}

func (m team) runner(ref string) *githubRunner {
	return &githubRunner{team: m, ref: ref, secret: m.key, artifacts: m.t.TempDir()}
}

// pullRequest offers the work tree's changes, merged with main as GitHub checks them out.
func (m team) pullRequest() *githubRunner {
	m.push("topic")
	topic := m.git("rev-parse", "HEAD")
	m.git("checkout", "origin/main")
	m.git("merge", "--no-ff", "--no-edit", topic)
	m.git("push", "origin", "HEAD:refs/pull/1/merge")
	r := m.runner("refs/pull/1/merge")
	r.baseRef = "main"
	return r
}

// example runs a job of examples/ci/github.yml, with these inputs added to the action's.
func (r *githubRunner) example(name string, inputs map[string]string) (outcome, map[string]string) {
	job, values := checkoutYAML[githubWorkflow](r.team.t, "examples/ci/github.yml").Jobs[name], githubValues{}
	maps.Copy(job.Steps[slices.IndexFunc(job.Steps, func(s githubStep) bool { return s.Uses == actionName })].With, inputs)
	return r.job(job.Steps, nil, values), values.expand(job.Outputs)
}

func (r *githubRunner) wantSummary(texts ...string) {
	r.team.t.Helper()
	outcome{t: r.team.t, stdout: r.summary.String()}.wants(0, texts...)
}

func TestActionChecksPullRequests(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const wrongKey = "AGE-SECRET-KEY-1GFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPQ4EGAEX"
	for _, c := range []struct {
		change, key string
		code        int
		says        string
	}{
		{"new bot", "right", 0, "No leaks found"},
		{"new bot", "none", 0, "::warning title=goldset::The search for leaks is incomplete"},
		{"new bot", "wrong", 3, "holds no key for them"},
		{"new case", "none", 1, "version-not-raised"},
		{"broken file", "right", 1, "inptu"},
		{"dev leak", "none", 1, "prompt.txt:1"},
		{"heldout leak", "right", 1, "prompt.txt:1"},
	} {
		t.Run(c.change+"/"+c.key, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			teamChanges[c.change](m)
			r := m.pullRequest()
			r.secret = map[string]string{"right": m.key, "wrong": wrongKey}[c.key]
			o, _ := r.example("check", nil)
			o.wants(c.code, c.says)
		})
	}
}

func TestActionComparesPullRequests(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, c := range []struct {
		change, strict string
		code           int
		log, summary   string
	}{
		{"new bot", "true", 0, "", "100.0%"},
		{"worse bot", "false", 0, "", "worse"},
		{"worse bot", "true", 1, "", "worse"},
		{"crashing bot", "false", 0, "::warning title=goldset::Some trials", "error"},
		{"crashing bot", "true", 3, "", "error"},
	} {
		t.Run(c.change+"/"+c.strict, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			teamChanges[c.change](m)
			r := m.pullRequest()
			o, _ := r.example("compare", map[string]string{"fail-if-worse": c.strict})
			o.wants(c.code, c.log)
			r.wantSummary(c.summary, "bot@")
			if c.code == 0 &&
				!strings.Contains(textOf(t, filepath.Join(r.artifacts, "goldset-compare", "compare.xml")), "<testsuite") {
				t.Error("the artifact has no JUnit report")
			}
			m.wantLooks(0)
		})
	}
}

func TestActionOnThePullRequestThatAddsTheSet(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	m := newTeam(t)
	m.git("rm", "-r", "--cached", "goldset")
	m.git("commit", "--message=Start")
	m.git("push", "origin", "HEAD:main")
	r := m.pullRequest()
	o, _ := r.example("check", nil)
	o.wants(0)
	o, _ = r.example("compare", nil)
	o.wants(0, "The baseline could not run")
	r.wantSummary("100.0%")
	o, _ = r.example("compare", map[string]string{"fail-if-worse": "true"})
	o.wants(2, "not defined then")
}

func TestActionGatesReleases(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	m := newTeam(t)
	for _, c := range []struct {
		tag, bot, args, decision string
		code, looks              int
	}{
		{"v2", worseBot, "", "fail", 1, 0},
		{"v3", newBot, "--repeats=none", "error", 2, 0},
		{"v4", newBot, "", "pass", 0, 1},
		{"v5", newBot, "--margin=0.01\n\n  --reason=It's $(late)  \n", "inconclusive", 3, 2},
		{"v6", newBot, "", "refused", 4, 2},
	} {
		m.release(c.tag, c.bot)
		r, inputs := m.runner("refs/tags/"+c.tag), map[string]string{}
		if c.args != "" {
			inputs["args"] = c.args
		}
		o, outputs := r.example("gate", inputs)
		if o.wants(c.code); outputs["decision"] != c.decision {
			t.Errorf("%s: the decision is %q, want %s", c.tag, outputs["decision"], c.decision)
		}
		if c.code != 2 && c.code != 4 {
			r.wantSummary(strings.ToUpper(c.decision))
		}
		if shown := o.stdout + r.summary.String(); strings.Contains(shown, "heldout-") || strings.Contains(shown, m.key) {
			t.Errorf("%s shows a held-out case or the key:\n%s", c.tag, shown)
		}
		m.wantLooks(c.looks)
	}
	m.exits(0, "ledger").wants(0, "It's $(late)", "release-manager")
}

func TestActionExplainsMistakes(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	m := newTeam(t)
	r := m.pullRequest()
	for says, with := range map[string]map[string]string{
		"must be check, compare, gate or install": {"command": "lint"},
		"fetch-depth: 0.":                         {"command": "check"},
		"names no commit":                         {"command": "gate", "system": "bot", "base": `v1"; exit 0; "$(exit 0)`},
		"names no folder":                         {"command": "check", "directory": "evals"},
		"Name the candidate":                      {"command": "compare"},
		"true or false":                           {"command": "compare", "system": "bot", "fail-if-worse": "yes"},
		"must not pass": {"command": "gate", "system": "bot", "baseline": "bot",
			"args": "--dry-run"},
		"decides nothing": {"command": "gate", "system": "bot", "baseline": "bot", "args": "-h"},
	} {
		r.job([]githubStep{{Uses: "actions/checkout"}, {Uses: actionName, With: with}}, nil, githubValues{}).wants(2,
			"::error title=goldset::", says)
	}
	r.baseRef = ""
	o, _ := r.example("compare", nil)
	o.wants(2, "Outside a pull request")
}

func TestActionKeepsOutputsFromTheRunner(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	m := newTeam(t)
	m.release("v2", "echo '::error::from the bot'\n")
	o, _ := m.runner("refs/tags/v2").example("gate", nil)
	stopped := regexp.MustCompile(`(?s)^::stop-commands::(\w{32})\n.*from the bot.*\n::(\w{32})::\n$`).FindStringSubmatch(
		o.stdout)
	if stopped == nil || stopped[1] != stopped[2] {
		t.Errorf("the runner would read commands in\n%s", o.stdout)
	}
}

func TestActionBuildsGoldset(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	r := newTeam(t).runner("main")
	r.coldCache = true
	steps := []githubStep{{Uses: actionName, With: map[string]string{"command": "install"}},
		{Run: "command -v goldset; goldset --version"}}
	o := r.job(steps, map[string]string{"GOPROXY": "off", "GOOS": "plan9"}, githubValues{})
	o.wants(0, r.temp+string(os.PathSeparator), "0.1.0-dev")
}

func TestShardedWorkflow(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	workflow := checkoutYAML[githubWorkflow](t, "examples/ci/github-sharded.yml")
	for _, c := range []struct {
		bot, decision string
		code          int
		unlocked      bool
	}{{newBot, "PASS", 0, false}, {worseOnHeldoutBot, "FAIL", 1, true}, {crashingBot, "INCONCLUSIVE", 3, false}} {
		t.Run(c.decision, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			if c.unlocked {
				owner := m.user
				owner.env = append(owner.env, "GOLDSET_IDENTITY="+m.key)
				owner.exits(0, "unlock")
			}
			m.release("v2", c.bot)
			r, reserved := m.runner("refs/tags/v2"), githubValues{}
			r.job(workflow.Jobs["reserve"].Steps, workflow.Env, reserved).wants(0)
			look, shard := reserved.expand(workflow.Jobs["reserve"].Outputs)["look"], workflow.Jobs["shard"]
			for _, side := range shard.Strategy.Matrix["side"] {
				for _, number := range shard.Strategy.Matrix["shard"] {
					r.job(shard.Steps, workflow.Env,
						githubValues{"matrix.side": side, "matrix.shard": number, "needs.reserve.outputs.look": look}).wants(0)
				}
			}
			r.job(workflow.Jobs["gate"].Steps, workflow.Env, githubValues{}).wants(c.code)
			r.wantSummary(c.decision)
			m.wantLooks(1)
		})
	}
}
