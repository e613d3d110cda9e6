package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite testdata/snapshots with what the commands give today")

// snapshot is what the last of some commands gives on a fresh copy of a frozen set.
type snapshot struct {
	Commands []string `json:"commands"`
	Exit     int      `json:"exit"`
	JSON     any      `json:"json"` // null if it prints none
}

// A file in testdata/snapshots is named after its frozen set. To add a snapshot, add
// a line with its commands, run this test with -update, and read the difference.
func TestSnapshots(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	covered := map[string]bool{"serve": true, "worker": true, "help": true, "labels": true} // these print no result
	for _, name := range []string{"locked", "plain"} {
		path := filepath.Join("testdata", "snapshots", name+".jsonl")
		var today bytes.Buffer
		for line := range strings.Lines(textOf(t, path)) {
			var then snapshot
			succeed(t, json.Unmarshal([]byte(line), &then))
			now := takeSnapshot(t, name, then.Commands)
			succeed(t, json.NewEncoder(&today).Encode(now))
			words := strings.Fields(then.Commands[len(then.Commands)-1])
			covered[words[0]] = true
			covered[strings.Join(words[:min(2, len(words))], " ")] = true
			if found := changes("$", then.JSON, now.JSON); !*update && (len(found) > 0 || now.Exit != then.Exit) {
				t.Errorf("%s, %q: exit %d, was %d\n%s", name, then.Commands, now.Exit, then.Exit, strings.Join(found, "\n"))
			}
		}
		if *update {
			succeed(t, disk.Write(path, today.Bytes()))
		}
	}
	for command := range (life{user: user{t: t, dir: t.TempDir()}}).helps() {
		if !covered[command] {
			t.Errorf("%s has no snapshot", command)
		}
	}
}

var (
	// randomID matches a commit, an id, and the end of a run's name, which is the start of its id.
	randomID = regexp.MustCompile(`[-" ]([0-9a-f]{40}|[0-9a-f]{16}|[0-9a-f]{6})\b`)
	latency  = regexp.MustCompile(`("median"|"p95"): [0-9.e-]+`)
)

func takeSnapshot(t *testing.T, name string, commands []string) snapshot {
	u := thaw(t, filepath.Join("testdata", "frozen", "format-1"), name)
	u.put("more.csv",
		"id,question,answer,capability\nnine,What is four plus five?,9,sums\nten,What is four plus six?,10,sums\n")
	u.put("scores.csv", "id,system,score\nsum-1,other,1\ndev-2,other,0\n")
	u.put("verdicts.csv", "id,output,labeller,verdict\nsum-1,It is 2.,second-reader,pass\n")
	stored, _ := filepath.Glob(filepath.Join(u.dir, "*", "*.json"))
	known := strings.Join(stored, " ")
	var o outcome
	for _, command := range commands {
		args, err := shellquote.Split(command)
		succeed(t, err)
		if args[0] == "git" {
			u.git(args[1:]...)
			continue
		}
		o = u.try(append(args, "--json")...)
	}
	steady := randomID.ReplaceAllStringFunc(strings.ReplaceAll(o.stdout, u.dir, "SET"), func(id string) string {
		if strings.Contains(known, id[1:]) {
			return id
		}
		return id[:1] + "ID"
	})
	steady = latency.ReplaceAllString(steady, "$1: 0")
	taken := snapshot{Commands: commands, Exit: o.code}
	if steady != "" {
		succeed(t, json.Unmarshal([]byte(steady), &taken.JSON))
	}
	return taken
}
