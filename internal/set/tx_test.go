package set

import (
	"cmp"
	"io/fs"
	"os"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/testkit"
)

const plainHeader = "-- goldset.yaml --\nformat: 1\nname: t\n"

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, dir string) *Set {
	tb.Helper()
	s, err := Open(dir)
	must(tb, err)
	tb.Cleanup(s.Close)
	return s
}

// tree returns a folder's files as a txtar archive, with or without the hidden ones.
func tree(tb testing.TB, dir string, hiddenFields bool) string {
	tb.Helper()
	var b strings.Builder
	must(tb, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !hiddenFields && strings.HasPrefix(name, ".") {
			return err
		}
		data, err := fs.ReadFile(os.DirFS(dir), name)
		b.WriteString("-- " + name + " --\n" + string(data))
		return err
	}))
	return b.String()
}

func equal(tb testing.TB, got, want string) {
	tb.Helper()
	if got != want {
		tb.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

func newCase(id, capability string) Case {
	return Case{ID: id, Input: doc.Quote("question " + id), Capability: capability,
		Must: []condition.Condition{{Kind: condition.Contains, Text: "yes please"}}}
}

// newKey makes a key, sets it as the one at hand, and returns its public half.
func newKey(tb testing.TB) string {
	key, err := age.GenerateX25519Identity()
	must(tb, err)
	tb.Setenv("GOLDSET_IDENTITY", key.String())
	return key.Recipient().String()
}

func setRecipients(dir string, keys ...string) error {
	return Update(dir, func(tx *Tx) error { return tx.SetHeader(keys, "recipients") })
}

const commented = `-- dev/policy.yaml --
- id: first
  input: hello
  must: a greeting
  capability: policy
-- goldset.yaml --
format: 1   # of the files
name: t
heldout: {budget: 20}
-- heldout/all.yaml --
# Secret heading.

# About a.
- id: a   # trailing
  input: "secret a"
  must:
  - contains: x   # why
  capability: policy

- id: b
  input: |
    secret
    # not a comment
  must: [one, two]
  capability: policy
  # last word
`

func TestUpdateTouchesOnlyWhatChanges(t *testing.T) {
	dir := testkit.Tree(t, commented)
	must(t, Update(dir, func(tx *Tx) error {
		tx.RaiseVersion()
		tx.RaiseVersion()
		must(t, tx.SetHeader("2027-01-01", "heldout", "rotate_on"))
		must(t, tx.SetHeader(2, "sealed", "budget"))
		must(t, tx.Edit("a", func(c *Case) { c.Input, c.Critical = doc.Quote("other"), true }))
		must(t, tx.Move("a", Dev))
		must(t, tx.Edit("a", func(c *Case) {
			c.Must = append(c.Must, condition.Condition{Kind: condition.Judge, Text: "Is kind."})
		}))
		must(t, tx.Edit("b", func(c *Case) { c.Must, c.Tags = c.Must[1:], []string{"x", "007"} }))
		return tx.Add(Inbox, newCase("new", "Refunds / late"))
	}))
	equal(t, tree(t, dir, false), `-- dev/policy.yaml --
- id: first
  input: hello
  must: a greeting
  capability: policy
# About a.
- id: a   # trailing
  input: "other"
  must:
  - contains: x   # why
  - Is kind.
  capability: policy
  critical: true
-- goldset.yaml --
format: 1   # of the files
name: t
version: 2
heldout: {budget: 20, rotate_on: 2027-01-01}
sealed: {budget: 2}
-- heldout/all.yaml --
# Secret heading.

- id: b
  input: |
    secret
    # not a comment
  must: [two]
  capability: policy
  tags: [x, '007']
  # last word
-- inbox/refunds-late.yaml --
- id: new
  input: question new
  must:
    - contains: yes please
  capability: Refunds / late
`)
}

func TestLockThenUnlockRestoresEveryByte(t *testing.T) {
	dir := testkit.Tree(t, commented)
	before := open(t, dir)
	must(t, setRecipients(dir, newKey(t)))
	if all := tree(t, dir, true); strings.Contains(strings.ToLower(all), "secret") || strings.Contains(all, "last word") {
		t.Fatal(all)
	}
	s := open(t, dir)
	must(t, s.Decrypt(Heldout))
	if a := s.Case("a"); a.Input.Text() != "secret a" || a.Digest != before.Case("a").Digest {
		t.Errorf("decrypted as %+v", a)
	}
	must(t, setRecipients(dir))
	equal(t, tree(t, dir, false), commented)
}

func TestRefusedUpdateWritesNothing(t *testing.T) {
	dir := testkit.Tree(t, commented)
	for cause, change := range map[string]func(tx *Tx) error{
		"already used at dev/policy.yaml:1": func(tx *Tx) error { return tx.Add(Inbox, newCase("first", "p")) },
		"lacks a condition":                 func(tx *Tx) error { return tx.Edit("a", func(c *Case) { c.Must = nil }) },
		"a burned case cannot be": func(tx *Tx) error {
			return tx.Edit("a", func(c *Case) { c.Burned = &Burn{Reason: "r"} })
		},
		"status":               func(tx *Tx) error { return tx.Edit("a", func(c *Case) { c.Status = "odd" }) },
		"any more":             func(tx *Tx) error { return cmp.Or(tx.Remove("a"), tx.Move("a", Dev)) },
		`did you mean "owner"`: func(tx *Tx) error { return tx.SetHeader("x", "ownr") },
		"not a path inside":    func(tx *Tx) error { tx.WriteFile("../x", nil); return tx.Move("a", Dev) },
	} {
		refused(t, Update(dir, func(tx *Tx) error { tx.RaiseVersion(); return change(tx) }), cause)
		equal(t, tree(t, dir, false), commented)
	}
}

func TestRenameRemoveAndAddCompose(t *testing.T) {
	dir := testkit.Tree(t, beforeRotation)
	must(t, Update(dir, func(tx *Tx) error {
		return cmp.Or(tx.Edit("a", func(c *Case) { c.ID = "z" }), tx.Remove("c"), tx.Add(Inbox, newCase("a", "CON")),
			tx.Move("a", Dev),
			tx.Edit("z", func(c *Case) { c.Must[0].Text = "changed" }), tx.Add(Dev, Case{ID: "v", Input: `"x"`, VariantOf: "d"}))
	}))
	equal(t, summary(open(t, dir)),
		"1 a:dev/con-cases.yaml d:dev/p.yaml v:dev/p.yaml z:heldout/old.yaml b:heldout/old.yaml")
	all := tree(t, dir, false)
	if strings.Contains(all, "inbox") || !strings.Contains(all, "- {id: z, input: x, must: [changed], capability: p}\n") {
		t.Error(all)
	}
}

func TestFilesKeepTheirEncodingAndMode(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			saved, _ := encodingOf([]byte("\xff\xfe")).NewEncoder().String(text)
			return saved
		},
	} {
		dir := testkit.Tree(t, plainHeader)
		write(t, dir, "dev/p.yaml", save("- id: a\n  input: é\n  must: y\n  capability: p\n"))
		write(t, dir, "inbox/all.jsonl", save("{\"id\": \"b\"}\n\n{\"id\": \"c\"}"))
		must(t, os.Chmod(dir+"/dev/p.yaml", 0o600))
		before, _ := os.Stat(dir + "/dev/p.yaml")
		must(t, Update(dir, func(tx *Tx) error {
			note := func(c *Case) { c.Note = "one\ntwo" }
			return cmp.Or(tx.Edit("a", note), tx.Edit("b", note), tx.Add(Inbox, Case{ID: "d"}))
		}))
		equal(t, readFile(t, dir, "dev/p.yaml"),
			save("- id: a\n  input: é\n  must: y\n  capability: p\n  note: |-\n    one\n    two\n"))
		equal(t, readFile(t, dir, "inbox/all.jsonl"),
			save("{\"id\": \"b\", \"note\": \"one\\ntwo\"}\n\n{\"id\": \"c\"}\n{\"id\":\"d\"}\n"))
		if after, _ := os.Stat(dir + "/dev/p.yaml"); after.Mode() != before.Mode() {
			t.Errorf("%s: mode %v", name, after.Mode())
		}
	}
}
