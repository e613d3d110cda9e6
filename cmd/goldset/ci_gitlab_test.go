package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

type gitlabJob struct {
	Variables    map[string]string
	BeforeScript []string `yaml:"before_script"`
	Script       []string
	AllowFailure struct {
		ExitCodes []int `yaml:"exit_codes"`
	} `yaml:"allow_failure"`
	Artifacts struct{ Reports map[string]string }
}

type gitlabPipeline struct {
	Variables map[string]string
	Build     gitlabJob `yaml:"goldset:build"`
	Template  gitlabJob `yaml:".goldset"`
	Check     gitlabJob `yaml:"goldset:check"`
	Compare   gitlabJob `yaml:"goldset:compare"`
	Gate      gitlabJob `yaml:"goldset:gate"`
}

func gitlabExample(t testing.TB) gitlabPipeline {
	return checkoutYAML[gitlabPipeline](t, "examples/ci/gitlab.yml")
}

// script runs lines in one shell, as GitLab's runner does. The machine's variables outrank the file's.
func (p gitlabPipeline) script(machine user, lines []string) outcome {
	env := []string{"GITLAB_CI=true", "CI_JOB_ID=7", "CI_PROJECT_DIR=" + machine.dir}
	for name, value := range p.Variables {
		env = append(env, name+"="+value)
	}
	machine.env = append(env, machine.env...)
	return machine.launch("bash", "-eo", "pipefail", "-c", strings.Join(lines, "\n"))
}

// run runs a job in a new clone, and returns the reports that it declares and wrote.
func (p gitlabPipeline) run(m team, job gitlabJob, ref string, env ...string) (outcome, map[string]string) {
	machine := user{m.t, m.t.TempDir(), env}
	m.checkOut(machine.dir, ref, p.Template.Variables["GIT_DEPTH"] != "0")
	placeBinary(m.t, filepath.Join(machine.dir, ".goldset", "bin"))
	o, reports := p.script(machine, slices.Concat(p.Template.BeforeScript, job.Script)), map[string]string{}
	for kind, name := range job.Artifacts.Reports {
		content, _ := os.ReadFile(filepath.Join(machine.dir, name))
		reports[kind] = string(content)
	}
	return o, reports
}

func TestGitLabMergeRequests(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	p := gitlabExample(t)
	for _, c := range []struct {
		job               gitlabJob
		change            string
		key               bool
		code              int
		says, junitReport string
	}{
		{p.Check, "new bot", true, 0, "No leaks found", ""},
		{p.Check, "new bot", false, 3, "The search is incomplete", ""},
		{p.Check, "new case", false, 1, "version-not-raised", ""},
		{p.Check, "heldout leak", true, 1, "prompt.txt:1", ""},
		{p.Compare, "worse bot", false, 0, "worse than bot@", "<failure"},
		{p.Compare, "crashing bot", false, 3, "error", "<error"},
		{p.Compare, "broken file", false, 2, "inptu", ""},
	} {
		t.Run(c.change, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			env := []string{"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + m.git("rev-parse", "HEAD")}
			if c.key {
				env = append(env, "GOLDSET_IDENTITY="+m.key)
			}
			teamChanges[c.change](m)
			m.push("topic")
			o, reports := p.run(m, c.job, "topic", env...)
			if o.wants(c.code, c.says); slices.Contains(c.job.AllowFailure.ExitCodes, c.code) != (c.code == 3) {
				t.Errorf("only 3 may be a mere warning, and the job allows %d", c.job.AllowFailure.ExitCodes)
			}
			if !strings.Contains(reports["junit"], c.junitReport) {
				t.Errorf("the JUnit report lacks %s:\n%s", c.junitReport, reports["junit"])
			}
		})
	}
}

func TestGitLabGatesReleases(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	p, m := gitlabExample(t), newTeam(t)
	for _, c := range []struct {
		tag, bot, key, decision string
		code, looks             int
	}{
		{"v2", newBot, "", "", 3, 0},
		{"v3", newBot, m.key, "pass", 0, 1},
		{"v4", worseOnHeldoutBot, m.key, "fail", 1, 2},
		{"v5", newBot, m.key, "refused", 4, 2},
	} {
		m.release(c.tag, c.bot)
		o, reports := p.run(m, p.Gate, "refs/tags/"+c.tag, "GOLDSET_IDENTITY="+c.key)
		if o.wants(c.code); readAssignments(reports["dotenv"])["GOLDSET_DECISION"] != c.decision {
			t.Errorf("%s: the dotenv report is %q, want %s", c.tag, reports["dotenv"], c.decision)
		}
		if junit := reports["junit"]; strings.Contains(junit, "<testsuite") != (c.code <= 1) ||
			strings.Contains(junit, "<failure") != (c.code == 1) {
			t.Errorf("%s: the JUnit report is\n%s", c.tag, junit)
		}
		m.wantLooks(c.looks)
	}
}
