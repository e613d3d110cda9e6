package ledger

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"GOLDSET_NOW": "2026-06-01", "GOLDSET_USER": "tester", "CI": "", "GITHUB_ACTIONS": "", "GITLAB_CI": "",
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
	} {
		os.Setenv(name, value)
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	check(t, disk.Write(filepath.Join(dir, name), []byte(content)))
}

func cases(ids ...string) string {
	var text strings.Builder
	for _, id := range ids {
		text.WriteString("- {id: " + id + ", input: question " + id + ", capability: c, must: [{contains: x}]}\n")
	}
	return text.String()
}

// writeSet makes a set in dir with two heldout cases and a sealed one.
func writeSet(t *testing.T, dir, header string) string {
	t.Helper()
	write(t, dir, set.HeaderFile, "format: 1\nname: support\n"+header+"\n")
	write(t, dir, "heldout/cases.yaml", cases("h1", "h2"))
	write(t, dir, "sealed/cases.yaml", cases("s1"))
	return dir
}

func load(t *testing.T, dir string) *set.Set {
	t.Helper()
	s, err := set.Open(dir)
	check(t, err)
	return s
}

func open(t *testing.T, dir string) *Ledger {
	t.Helper()
	l, err := Open(t.Context(), load(t, dir))
	check(t, err)
	return l
}

func runOf(name string) Request {
	return Request{Drawer: set.Heldout, Command: "run", Systems: []System{{Name: name, Base: name, Fingerprint: "v1:aa"}}}
}

func spend(t *testing.T, dir string, r Request) error {
	t.Helper()
	_, err := open(t, dir).Spend(t.Context(), r)
	return err
}

// rotate replaces heldout's cases, and returns the rotation's event.
func rotate(t *testing.T, dir string, ids ...string) Event {
	t.Helper()
	l := open(t, dir)
	e := l.RotationEvent(set.Heldout, l.set.In(set.Heldout), nil, "")
	write(t, dir, e.Path(), string(e.Content()))
	write(t, dir, "heldout/cases.yaml", cases(ids...))
	return e
}

func wantError(t *testing.T, err error, kind fault.Kind, text string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind || !strings.Contains(err.Error()+"\n"+fault.HintOf(err), text) {
		t.Fatalf("got %v (hint %q), want an error of kind %d with %q", err, fault.HintOf(err), kind, text)
	}
}

func wantUsed(t *testing.T, dir string, want int) {
	t.Helper()
	if got := open(t, dir).Status(set.Heldout).Used; got != want {
		t.Fatalf("%d looks used, want %d", got, want)
	}
}

func wantWarning(t *testing.T, l *Ledger, text string) {
	t.Helper()
	if warnings := l.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], text) {
		t.Fatalf("warnings %q, want one with %q", warnings, text)
	}
}

func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := git.Run(t.Context(), dir,
		append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	check(t, err)
	return out
}

// clones returns a bare remote and two clones of it, each with a set in its top folder.
func clones(t *testing.T, budget string) (remote, a, b string) {
	t.Helper()
	top := t.TempDir()
	remote, a, b = filepath.Join(top, "remote.git"), filepath.Join(top, "a"), filepath.Join(top, "b")
	runGit(t, top, "init", "--bare", "-b", "main", remote)
	runGit(t, top, "clone", remote, a)
	writeSet(t, a, "heldout: {ledger_remote: origin, budget: "+budget+"}")
	runGit(t, a, "add", ".")
	runGit(t, a, "commit", "-m", "Start")
	runGit(t, a, "push", "origin", "HEAD:main")
	runGit(t, top, "clone", "--depth", "1", "file://"+filepath.ToSlash(remote), b)
	return remote, a, b
}
