package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"go.yaml.in/yaml/v4"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/testkit"
)

// Versions of a team's bot. Each is a shell script that reads a question.
const (
	goodBot  = "echo ok\n"
	newBot   = "echo OK\n"
	worseBot = "echo no\n"
	// It keeps dev's critical case, so that a gate goes on to its look.
	worseOnHeldoutBot = "case $(cat) in heldout*) echo no ;; *) echo ok ;; esac\n"
	crashingBot       = "case $(cat) in *' 1'?' '*) exit 1 ;; *) echo ok ;; esac\n"
)

// team is a working clone of a bare remote, which holds a bot and its locked set,
// released as v1.0.0.
type team struct {
	user
	remote, key string
}

func newTeam(t *testing.T) team {
	testkit.Program(t, "bash")
	key, err := age.GenerateX25519Identity()
	succeed(t, err)
	m := team{user{t: t, dir: t.TempDir()}, t.TempDir(), key.String()}
	m.git("init", "--bare", "--initial-branch=main", m.remote)
	m.git("init", "--initial-branch=main")
	m.git("remote", "add", "origin", m.remote)
	m.put("bot.sh", goodBot)
	m.put("goldset/goldset.yaml", `format: 1
name: team
version: 1
heldout: {budget: 2, ledger_remote: origin}
systems:
  bot: {type: command, command: [sh, ../bot.sh], retries: 0}
`)
	for _, drawer := range []string{"dev", "heldout"} {
		var cases strings.Builder
		for i := range 16 {
			fmt.Fprintf(&cases, "- {id: %s-%d, input: %s, must: [{equals: ok}], capability: a, critical: %t}\n", drawer, i,
				teamQuestion(drawer, i), drawer == "dev" && i == 0)
		}
		m.put("goldset/"+drawer+"/a.yaml", cases.String())
	}
	m.exits(0, "lock", "--recipient", key.Recipient().String())
	m.push("main")
	m.push("refs/tags/v1.0.0")
	return m
}

// teamQuestion is long and odd enough for the search for leaks.
func teamQuestion(drawer string, i int) string {
	random := rand.New(rand.NewPCG(uint64(i), uint64(len(drawer))))
	question := fmt.Sprint(drawer, " ", i)
	for range 10 {
		question += fmt.Sprintf(" w%x", random.Uint32())
	}
	return question
}

// push commits the work tree to a branch or tag of the remote.
func (m team) push(ref string) {
	m.git("add", "--all")
	m.git("commit", "--allow-empty", "--message=Change")
	if !strings.HasPrefix(ref, "refs/") {
		ref = "refs/heads/" + ref
	}
	m.git("push", "origin", "HEAD:"+ref)
}

// release tags a version of the bot.
func (m team) release(tag, bot string) {
	m.put("bot.sh", bot)
	m.push("refs/tags/" + tag)
}

// checkOut makes the clone that a CI job starts from. A shallow one has only that commit.
func (m team) checkOut(dir, ref string, shallow bool) {
	machine := user{t: m.t, dir: dir}
	machine.git("init")
	machine.git("remote", "add", "origin", m.remote)
	if shallow {
		machine.git("fetch", "--depth=1", "origin", ref)
	} else {
		machine.git("fetch", "--tags", "origin")
		machine.git("fetch", "origin", ref)
	}
	machine.git("checkout", "FETCH_HEAD")
}

// wantLooks counts the looks as a colleague would, in a clone that made none.
func (m team) wantLooks(want int) {
	m.t.Helper()
	var ledger struct{ Heldout struct{ Used int } }
	if m.exits(0, "ledger", "--json").decode(&ledger); ledger.Heldout.Used != want {
		m.t.Errorf("the shared ledger has %d looks, want %d", ledger.Heldout.Used, want)
	}
}

// teamChanges are commits that lint and leaks must judge alike everywhere.
var teamChanges = map[string]func(team){
	"new bot": func(m team) { m.put("bot.sh", newBot) },
	"new case": func(m team) {
		m.put("goldset/dev/b.yaml", "- {id: new, input: Hello, must: [{equals: ok}], capability: a}\n")
	},
	"broken file":  func(m team) { m.put("goldset/dev/b.yaml", "- {id: new, inptu: Hello}\n") },
	"dev leak":     func(m team) { m.put("prompt.txt", teamQuestion("dev", 3)) },
	"heldout leak": func(m team) { m.put("prompt.txt", teamQuestion("heldout", 3)) },
	"worse bot":    func(m team) { m.put("bot.sh", worseBot) },
	"crashing bot": func(m team) { m.put("bot.sh", crashingBot) },
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (u user) put(name, content string) {
	succeed(u.t, disk.Write(filepath.Join(u.dir, name), []byte(content)))
}

// launch runs any program. Its stdout in the outcome has stderr too, as a CI log does.
func (u user) launch(name string, args ...string) outcome {
	u.t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = u.dir, u.command().Env
	out, err := cmd.CombinedOutput()
	code, err := exitCode(err)
	succeed(u.t, err)
	return outcome{t: u.t, code: code, stdout: string(out)}
}

func (u user) git(args ...string) string {
	u.t.Helper()
	return strings.TrimSpace(u.launch("git", args...).wants(0).stdout)
}

// wants checks the exit code, and that stdout holds the texts.
func (o outcome) wants(code int, texts ...string) outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Fatalf("exit code %d, want %d\n%s", o.code, code, o.stdout)
	}
	for _, text := range texts {
		if !strings.Contains(o.stdout, text) {
			o.t.Errorf("%q is not in\n%s", text, o.stdout)
		}
	}
	return o
}

// inCheckout returns the absolute path of one of this repository's files.
func inCheckout(t testing.TB, name string) string {
	path, err := filepath.Abs(filepath.Join("..", "..", name))
	succeed(t, err)
	return path
}

func textOf(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	succeed(t, err)
	return string(content)
}

func checkoutYAML[T any](t testing.TB, name string) (value T) {
	succeed(t, yaml.Unmarshal([]byte(textOf(t, inCheckout(t, name))), &value))
	return value
}

// placeBinary puts the goldset under test in a folder, where a build would have.
func placeBinary(t testing.TB, dir string) {
	succeed(t, os.MkdirAll(dir, 0o755))
	succeed(t, os.Symlink(testkit.Program(t, "goldset"), filepath.Join(dir, "goldset")))
}
