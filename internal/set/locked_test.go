package set

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/testkit"
)

const family = plainHeader + `-- dev/p.yaml --
- {id: open, input: x, must: y, capability: p, files: {f: files/shared.txt}}
-- heldout/p.yaml --
- id: a # secret remark
  input: secret a
  files: {own: files/own.txt, shared: ./files/shared.txt}
  must: secret condition
  capability: p
- {id: v, input: secret v, variant_of: a, reviewed_by: support-lead}
-- inbox/p.yaml --
- {id: w, input: secret w, variant_of: a}
-- files/own.txt --
secret file
-- files/shared.txt --
shared file
`

func lockedFamily(t *testing.T) (dir string) {
	dir = testkit.Tree(t, family)
	must(t, setRecipients(dir, newKey(t)))
	return dir
}

func digests(s *Set) (text string) {
	for _, c := range s.Cases {
		text += c.ID + " " + string(c.Digest) + " " + string(c.InputDigest) + "\n"
	}
	return text
}

func edit(dir, id string, change func(*Case)) error {
	return Update(dir, func(tx *Tx) error { return tx.Edit(id, change) })
}

func TestLockedSetHidesTextAndKeepsDigests(t *testing.T) {
	dir := lockedFamily(t)
	if all := tree(t, dir, true); strings.Contains(all, "secret") || !strings.Contains(all, "shared file") {
		t.Fatal(all)
	}
	equal(t, findings(t, dir), "")
	s, plain := open(t, dir), open(t, testkit.Tree(t, family))
	equal(t, digests(s), digests(plain))
	if !s.Case("v").Runnable() {
		t.Error("the variant cannot be run")
	}

	must(t, s.Decrypt(Inbox))
	if !s.Case("w").Encrypted() {
		t.Error("opening the inbox showed a variant of a protected case")
	}
	must(t, s.Decrypt(Heldout))
	equal(t, digests(s), digests(plain))
	equal(t, s.Case("v").Must[0].Text, "secret condition")
	copied := s.FilePath("files/own.txt")
	equal(t, readFile(t, "", copied), "secret file\n")
	if strings.HasPrefix(copied, dir) || filepath.Base(copied) != "own.txt" {
		t.Errorf("decrypted to %s", copied)
	}
	s.Close()
	if _, err := os.Stat(copied); err == nil {
		t.Error("the copy outlives Close")
	}
}

func TestWhatNeedsAKey(t *testing.T) {
	dir := lockedFamily(t)
	t.Setenv("GOLDSET_IDENTITY", "")
	before := open(t, dir)
	must(t, Update(dir, func(tx *Tx) error {
		return cmp.Or(tx.Edit("a", func(c *Case) { c.Status, c.Verified = Smoke, "2026-06-01" }),
			tx.Move("a", Sealed), tx.Move("v", Sealed), tx.Add(Sealed, newCase("n", "p")))
	}))
	a := open(t, dir).Case("a")
	if a.Locked.Age != before.Case("a").Locked.Age || a.Status != Smoke ||
		strings.Contains(tree(t, dir, true), "question") {
		t.Errorf("%+v", a)
	}
	for name, err := range map[string]error{
		"decrypting":    open(t, dir).Decrypt(Sealed),
		"a hidden edit": edit(dir, "a", func(c *Case) { c.Note = "n" }),
		"a move to dev": Update(dir, func(tx *Tx) error { return tx.Move("n", Dev) }),
	} {
		if !errors.Is(err, ErrNoKey) || fault.KindOf(err) != fault.Refusal || fault.HintOf(err) == "" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEditedAnchorRenewsItsVariantsDigests(t *testing.T) {
	dir, plain := lockedFamily(t), testkit.Tree(t, family)
	before := open(t, dir)
	for _, dir := range []string{dir, plain} {
		must(t, edit(dir, "a",
			func(c *Case) {
				c.State, c.Must = `{"day":1}`, append(c.Must, condition.Condition{Kind: condition.Regex, Text: "z"})
			}))
	}
	after := open(t, dir)
	equal(t, digests(after), digests(open(t, plain)))
	if after.Case("v").Digest == before.Case("v").Digest || after.Case("v").Locked.Age != before.Case("v").Locked.Age {
		t.Error("the variant needs a new digest and no new ciphertext")
	}
	must(t, after.Decrypt(Drawers()...))
}

func TestMovingToDevDecryptsTheFamilyAndItsFiles(t *testing.T) {
	dir := lockedFamily(t)
	must(t, edit(dir, "a", func(c *Case) { c.Critical = true }))
	must(t, Update(dir, func(tx *Tx) error { return cmp.Or(tx.Move("a", Dev), tx.Move("v", Dev)) }))
	all := tree(t, dir, false)
	for _, want := range []string{"- id: a # secret remark\n", "  capability: p\n  critical: true\n", "secret w",
		"-- files/own.txt --\nsecret file\n"} {
		if !strings.Contains(all, want) || strings.Contains(all, "AGE") || strings.Contains(all, encryptedSuffix) {
			t.Fatalf("no %q in\n%s", want, all)
		}
	}
}

func TestSharedFileFollowsItsUsers(t *testing.T) {
	dir := lockedFamily(t)
	write(t, dir, "files/shared.txt", "edited")
	equal(t, findings(t, dir), "heldout/p.yaml:1 stale-lock")
	refused(t, open(t, dir).Decrypt(Heldout), "does not match")
	must(t, Update(dir, func(tx *Tx) error { tx.Reencrypt(); return nil }))
	must(t, open(t, dir).Decrypt(Heldout))

	must(t, Update(dir, func(tx *Tx) error { return tx.Remove("open") }))
	if all := tree(t, dir, false); strings.Contains(all, "edited") || !strings.Contains(all, "shared.txt.age --") {
		t.Fatal(all)
	}
	// The name now looks free.
	refused(t, Update(dir, func(tx *Tx) error {
		c := newCase("n", "p")
		c.Files = doc.Map[string]{{Name: "f", Value: "files/own.txt"}}
		tx.WriteFile("files/own.txt", []byte("another"))
		return tx.Add(Heldout, c)
	}), "is not the file that locked cases keep")
	write(t, dir, "files/own.txt", "another")
	equal(t, findings(t, dir), "heldout/p.yaml:1 bad-file")
}

func TestTamperedStubIsNoticed(t *testing.T) {
	dir := lockedFamily(t)
	s, text := open(t, dir), readFile(t, dir, "heldout/p.yaml")
	line := strings.Split(s.Case("v").Locked.Age, "\n")[4]
	for cause, tampered := range map[string]string{
		"does not match":    strings.Replace(text, string(s.Case("v").Digest), string(s.Case("a").Digest), 1),
		"another id":        strings.Replace(text, "id: v", "id: x", 1),
		"is damaged":        strings.Replace(text, line, strings.ToLower(line), 1),
		"take the rest out": strings.Replace(text, "id: v\n", "id: v\n  input: other\n", 1),
	} {
		write(t, dir, "heldout/p.yaml", tampered)
		s, err := Open(dir)
		if err == nil {
			err = s.Decrypt(Heldout)
			if !s.Case("a").Encrypted() {
				t.Errorf("%s: half decrypted", cause)
			}
		}
		refused(t, err, cause)
	}
}

func TestRecipientsChangedByHandAreMended(t *testing.T) {
	dir := lockedFamily(t)
	old := os.Getenv("GOLDSET_IDENTITY")
	write(t, dir, HeaderFile, "format: 1\nname: t\nrecipients: ["+newKey(t)+"]\n")
	fresh := os.Getenv("GOLDSET_IDENTITY")
	equal(t, findings(t, dir), "heldout/p.yaml:1 stale-lock\ninbox/p.yaml:1 stale-lock")
	t.Setenv("GOLDSET_IDENTITY", old)
	must(t, Update(dir, func(tx *Tx) error { tx.Reencrypt(); return nil }))
	refused(t, open(t, dir).Decrypt(Heldout), "not one of its recipients")
	t.Setenv("GOLDSET_IDENTITY", fresh)
	must(t, open(t, dir).Decrypt(Drawers()...))
}

func TestTheAgeToolDecrypts(t *testing.T) {
	age, sh := testkit.Program(t, "age"), testkit.Program(t, "sh")
	dir, keys := lockedFamily(t), t.TempDir()
	write(t, keys, "key", os.Getenv("GOLDSET_IDENTITY"))
	// The commands of docs/reference/encryption.md.
	cmd := exec.Command(sh, "-c", `sed -n '/^- id: a$/,/END AGE/p' heldout/p.yaml |
		sed -n '/BEGIN AGE/,$s/^ *//p' | "$0" -d -i "$1" &&
		"$0" -d -i "$1" files/own.txt.age`, age, filepath.Join(keys, "key"))
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if !strings.HasPrefix(string(out), "- id: a # secret remark\n  input: secret a\n") ||
		!strings.HasSuffix(string(out), "capability: p\nsecret file\n") {
		t.Errorf("%s%v", out, err)
	}
}
