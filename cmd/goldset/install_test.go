package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

const modulePath = "github.com/goldset/goldset"

// offline holds go to the module cache, which building these tests has filled.
var offline = []string{"GOPROXY=off", "GOWORK=off"}

// The GitLab example's build job is a clone and `go install ./cmd/goldset`. It builds
// the last commit, not the work tree.
func TestInstalledFromGitURLRunsTheDemo(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	testkit.Program(t, "bash")
	if _, err := os.Stat(inCheckout(t, ".git")); err != nil {
		testkit.Skip(t, "needs the source to be a git checkout")
	}
	checkout := user{t: t, dir: inCheckout(t, ".")}
	machine := user{t, t.TempDir(), append([]string{
		"GOLDSET_REPOSITORY=file://" + filepath.ToSlash(checkout.dir), "GOLDSET_REF=" + checkout.git("rev-parse", "HEAD"),
		"TMPDIR=" + t.TempDir(),
	}, offline...)}
	p := gitlabExample(t)
	p.script(machine, p.Build.Script).wants(0)
	elsewhere := user{t, t.TempDir(), []string{"PATH="}}
	elsewhere.launch(filepath.Join(machine.dir, ".goldset", "bin", "goldset"), "demo").wants(0, "The gate caught")
}

func TestAnotherModuleGatesAFunction(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	_, program, _ := strings.Cut(textOf(t, inCheckout(t, "docs/reference/go.md")), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	module := user{t, t.TempDir(), offline}
	module.put("main.go", program)
	// The same versions are what `go mod tidy` would choose, if it had the network.
	module.put("go.mod", strings.Replace(textOf(t, inCheckout(t, "go.mod")), modulePath, "example.com/shout", 1))
	module.put("go.sum", textOf(t, inCheckout(t, "go.sum")))
	module.launch("go", "mod", "edit", "-require="+modulePath+"@v0.0.0",
		"-replace="+modulePath+"="+inCheckout(t, ".")).wants(0)
	module.launch("go", "build", "-buildvcs=false", "-o", "shout.exe").wants(0)

	// The function repeats its input, which is right in one set and wrong in the other.
	for condition, decision := range map[string]string{"{regex: 'ok|QUESTION'}": "pass [", "{equals: ok}": "fail ["} {
		u := recordedSet(t, "  bot: {type: replay, file: base.jsonl}\n", same("heldout", 30))
		u.put("heldout/cases.yaml",
			strings.ReplaceAll(textOf(t, filepath.Join(u.dir, "heldout", "cases.yaml")), "{equals: ok}", condition))
		u.launch(filepath.Join(module.dir, "shout.exe")).wants(0, decision)
		u.exits(0, "ledger").wants(0, "shout")
	}
}
