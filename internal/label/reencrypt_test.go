package label

import (
	"os"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func TestLockConvertsTheRecordsOfProtectedCases(t *testing.T) {
	const opinions = `{"format":1,"opinion":{"case":"held","answer":"secret"}}` + "\n" +
		`{"format":1,"opinion":{"case":"open","answer":"plain"}}` + "\n"
	const outputs = `{"format":1,"case":"open","output":"plain"}` + "\n" +
		`{"format":1,"case":"held","output":"secret"}` + "\n"
	dir := testkit.Tree(t, "-- goldset.yaml --\nformat: 1\nname: t\n-- labels/support-lead.jsonl --\n"+opinions+
		"-- "+importedOutputsFile+" --\n"+outputs+
		"-- dev/a.yaml --\n- {id: open, input: x, must: y, capability: p}\n"+
		"-- heldout/a.yaml --\n- {id: held, input: z, must: y, capability: p}\n")
	key, _ := age.GenerateX25519Identity()
	t.Setenv("GOLDSET_IDENTITY", key.String())
	convert := func(recipients ...string) string {
		err := set.Update(dir, func(tx *set.Tx) error {
			if err := tx.SetHeader(recipients, "recipients"); err != nil {
				return err
			}
			r, err := tx.Reencrypter()
			if err != nil {
				return err
			}
			return Reencrypt(r)
		})
		if err != nil {
			t.Fatal(err)
		}
		labels, _ := os.ReadFile(dir + "/labels/support-lead.jsonl")
		kept, _ := os.ReadFile(dir + "/" + importedOutputsFile)
		return string(labels) + string(kept)
	}
	locked := convert(key.Recipient().String())
	if strings.Contains(locked, "secret") || strings.Count(locked, `"plain"`) != 2 {
		t.Errorf("locked:\n%s", locked)
	}
	if unlocked := convert(); unlocked != opinions+outputs {
		t.Errorf("unlocked:\n%s", unlocked)
	}
}
