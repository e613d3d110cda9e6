package result

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/disk"
)

func TestLookupFindsEachTrialsLastLine(t *testing.T) {
	long := strings.Repeat("x", 600_000)
	lines := `{"case":"a","repeat":0,"reply":{"output":"replaced"}}
{"case":"a","repeat":10,"reply":{"output":"` + long + `"}}
{"case":"b,\"repeat\":1","repeat":0,"reply":{"output":"odd id"}}
{"case":"a","repeat":0,"reply":{"output":"last"}}
{"case":"a","repeat":0,"reply":{"out`
	for _, log := range []string{lines, "a torn line\n" + lines, lines + "\n"} {
		r := &Run{Path: filepath.Join(t.TempDir(), "results", "r.json"), Log: "log"}
		if err := disk.Write(localBeside(r.Path, logDir, "log.jsonl"), []byte(log)); err != nil {
			t.Fatal(err)
		}
		lookup, err := NewStore(nil).Lookup(r)
		if err != nil {
			t.Fatal(err)
		}
		for key, want := range map[trialKey]string{{"a", 0}: "last", {"a", 10}: long, {`b,"repeat":1`, 0}: "odd id"} {
			if trial, err := lookup.Transcript(key.caseID, key.repeat); trial == nil || trial.Reply.Output != want {
				t.Errorf("%v is not found as %.20q: %v", key, want, err)
			}
		}
	}
}
