package system

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

const projectHeader = `format: 1
name: t
systems:
  bot: {type: command, command: [sh, ../bot.sh], setup: [sh, -c, 'cp ../lib.txt ../built']}
`

type project struct {
	t    *testing.T
	root string
}

// newProject commits a program with its set in a subfolder.
func newProject(t *testing.T) project {
	testkit.Program(t, "sh")
	p := project{t, testkit.Tree(t, "-- evals/goldset.yaml --\n"+projectHeader+`-- bot.sh --
cat ../built
-- lib.txt --
one
-- .gitignore --
built
-- evals/dev/c.yaml --
- {id: d, input: open, capability: c, must: [x], files: {f: files/shared.txt}}
-- evals/heldout/c.yaml --
- {id: h, input: private, capability: c, must: [x], files: {f: files/shared.txt, g: files/own.txt}}
-- evals/labels/someone.jsonl --
private
-- evals/files/shared.txt --
-- evals/files/own.txt --
private
`)}
	p.git("init")
	p.git("add", ".")
	p.git("commit", "-m", "one")
	return p
}

func (p project) git(args ...string) {
	if _, err := git.Run(p.t.Context(), p.root,
		append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...); err != nil {
		p.t.Fatal(err)
	}
}

func (p project) write(name, content string) {
	if err := disk.Write(filepath.Join(p.root, name), []byte(content)); err != nil {
		p.t.Fatal(err)
	}
}

func (p project) open(name string) *Instance {
	return open(p.t, loadDir(p.t, filepath.Join(p.root, "evals")), name)
}

// snapshot returns the name and content of every file below dir.
func snapshot(dir string) string {
	var all strings.Builder
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		all.WriteString(name + "\n" + string(content))
		return nil
	})
	return all.String()
}

func TestFingerprint(t *testing.T) {
	testkit.Slow(t)
	p := newProject(t)
	first := p.open("bot")
	equal(t, "at HEAD", p.open("bot@HEAD").Fingerprint, first.Fingerprint)

	clone := project{t, t.TempDir()}
	p.git("clone", "-c", "core.autocrlf=true", ".", clone.root)
	equal(t, "in a clone with CRLF", clone.open("bot").Fingerprint, first.Fingerprint)

	answer(t, first, say(""))
	for _, name := range []string{
		"evals/dev/more.yaml", "evals/results/r.json", "evals/ledger/e.json", "evals/labels/someone.jsonl",
		"__pycache__/bot.pyc", "report.md", "calls.log", ".env",
	} {
		p.write(name, "")
	}
	p.write("evals/goldset.yaml",
		"version: 9\n"+strings.Replace(projectHeader, "{type", "{timeout: 9s, concurrency: 2, type", 1))
	equal(t, "after a run and changes to the set", p.open("bot").Fingerprint, first.Fingerprint)

	seen := map[set.Digest]bool{first.Fingerprint: true}
	for _, change := range [][2]string{
		{"lib.txt", "two"}, {"new.py", ""}, {"bot.sh", "true"},
		{"evals/goldset.yaml", strings.Replace(projectHeader, "{type", "{env: {MODE: b}, type", 1)},
	} {
		p.write(change[0], change[1])
		in := p.open("bot")
		equal(t, "an earlier fingerprint after a change to "+change[0], seen[in.Fingerprint], false)
		equal(t, "the first definition after a change to "+change[0], in.Definition == first.Definition,
			change[0] == "lib.txt" || change[0] == "new.py")
		seen[in.Fingerprint] = true
	}
	dirty := p.open("bot").Fingerprint
	p.git("add", "lib.txt", "new.py", "bot.sh", "evals", "__pycache__")
	p.git("commit", "-m", "two")
	equal(t, "once the changes are committed", p.open("bot@HEAD").Fingerprint, dirty)
	equal(t, "at the first commit", p.open("bot@HEAD~1").Fingerprint, first.Fingerprint)
}

func TestFingerprintWithoutGit(t *testing.T) {
	of := func(definition, files string) set.Digest {
		return open(t, load(t, definition, files), "bot").Fingerprint
	}
	const program = "{type: command, command: [goldset]}"
	equal(t, "other code", of(program, "-- a.py --\n1") == of(program, "-- a.py --\n2"), false)
	equal(t, "other cases", of(program, "-- dev/a.yaml --\n# 1"), of(program, ""))
	const declared = "{type: command, command: [goldset], version: 7}"
	equal(t, "a declared version", of(declared, "-- a.py --\n1"), of(declared, "-- a.py --\n2"))

	t.Setenv("ADDRESS", serve(t, "").URL)
	const model = "{type: openai, model: '${MODEL:-a}', base_url: '${ADDRESS}', system_file: s.txt"
	first := of(model+"}", "-- s.txt --\n1")
	equal(t, "other keys and code", of(model+", api_key_env: TEST_KEY, headers: {api-key: '${TEST_KEY}'}}",
		"-- s.txt --\n1\n-- a.py --\n"), first)
	equal(t, "another prompt", of(model+"}", "-- s.txt --\n2") == first, false)
	t.Setenv("MODEL", "b")
	equal(t, "another model", of(model+"}", "-- s.txt --\n1") == first, false)
	equal(t, "the model to record", open(t, load(t, model+"}", "-- s.txt --\n"), "bot").Spec.Model, "b")
}

func TestOldVersion(t *testing.T) {
	p := newProject(t)
	p.git("tag", "v1")
	p.write("lib.txt", "two")
	p.write("evals/goldset.yaml", "format: 1\nname: t\nsystems: {newer: {type: command, command: [goldset]}}")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	before := snapshot(p.root)

	in := p.open("bot@v1")
	equal(t, "output", answer(t, in, say("")).Output, "one")
	equal(t, "base", in.Base, "bot")
	equal(t, "commit", in.Commit, git.Head(p.root))
	equal(t, "prompt's name", in.Prompts()[1].Name, "../bot.sh@v1")
	equal(t, "protected text in the checkout", strings.Contains(snapshot(temp), "private"), false)
	equal(t, "a file of dev in the checkout", strings.Contains(snapshot(temp), "evals/files/shared.txt\n"), true)
	in.Close()

	for name, want := range map[string]string{
		"bot@v2": `no commit "v2"`, "newer@v1": `as of v1: there is no system "newer"`, "bot@--help": "no commit",
	} {
		_, err := Open(t.Context(), loadDir(t, filepath.Join(p.root, "evals")), name, Options{})
		wantError(t, err, want)
	}
	equal(t, "left in the temporary folder", snapshot(temp), ".\n")
	equal(t, "the repository is as it was", snapshot(p.root) == before, true)
}

// The digests are those that the first release gave.
func TestFingerprintsStayAsReleased(t *testing.T) {
	t.Setenv("TEST_URL", "http://server.test")
	s := load(t, `{type: replay, file: r.jsonl}
  cmd: {type: command, command: [sh, bot.sh, --style=p.txt], env: {MODE: a, API_TOKEN: '${TEST_KEY}'},
    setup: [sh, bot.sh]}
  worker: {type: worker, command: sh bot.sh, timeout: 9s}
  declared: {type: worker, command: sh bot.sh, version: '1.4'}
  http: {type: http, url: '${TEST_URL}/ask', query: {v: 1}, body: {q: '{{input}}'}, output: a.b, retries: 0}
  openai: {type: openai, model: m, base_url: '${TEST_URL}', params: {top_p: 0.50}, prompt_file: p.txt}
  anthropic: {type: anthropic, model: m, base_url: '${TEST_URL}', system: Be brief., max_steps: 3,
    tools: [{name: add, description: Adds, parameters: {type: object}}], tool_worker: [sh, bot.sh]}
  gemini: {type: gemini, model: '${NO_MODEL:-m}', base_url: '${TEST_URL}', headers: {X-A: b}}`,
		"-- r.jsonl --\n"+`{"id":"a","output":"x"}`+"\n-- p.txt --\nQ: {{input}}\n-- bot.sh --\ntrue\n")
	for name, want := range map[string]set.Digest{
		"bot": "v1:aeb29197db4b546e47b54c75", "cmd": "v1:e4528b7dbdd0dd560cc5cb90",
		"worker": "v1:dcfc6bfeeb6c94c55f2e6c91", "declared": "v1:d27603eafa61fd5a789692f2",
		"http": "v1:b4e52775be2e38d93d2a238e", "openai": "v1:5ca6d57b57a8f4c5a4e9de9a",
		"anthropic": "v1:a3748639c3f3e1d091c0b15f", "gemini": "v1:c2ee346e4b8274977d1c3288",
	} {
		in, err := Open(t.Context(), s, name, Options{Remote: true}) // needs no sh
		if err != nil {
			t.Fatal(err)
		}
		in.Close()
		equal(t, name, in.Fingerprint, want)
	}
}
