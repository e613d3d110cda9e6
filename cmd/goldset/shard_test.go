package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func mixed(drawer string) []group {
	return []group{
		{drawer, "a", guarded, strings.Repeat("pppf", 15), strings.Repeat("ppppf", 12)},
		{drawer, "b", "tags: [x]", strings.Repeat("pf", 20), strings.Repeat("pppf", 10)},
	}
}

// figuresOf returns a command's JSON less the fields that name the run.
func figuresOf(o outcome) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	o.decode(&fields)
	for _, name := range []string{"run", "id", "baseline_run", "candidate_run"} {
		delete(fields, name)
	}
	return fields
}

func TestMergedShardsEqualTheWholeRun(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "", mixed("dev")...)
	u.exits(0, "run", "cand", "--name", "whole")
	trials := 0
	for i := 1; i <= 3; i++ {
		var run runJSON
		u.exits(0, "run", "cand", "--shard", fmt.Sprintf("%d/3", i), "--name", fmt.Sprint("s", i), "--json").decode(&run)
		if n := run.Trials.Pass + run.Trials.Fail; n < 20 {
			t.Errorf("shard %d has %d of 100 cases", i, n)
		}
		trials += run.Trials.Pass + run.Trials.Fail
	}
	if trials != 100 {
		t.Errorf("the shards hold %d trials, want 100", trials)
	}
	u.exits(0, "run", "base", "--shard", "3/3", "--name", "other")
	u.exits(0, "run", "cand", "--shard", "3/4", "--name", "quarter")
	for want, names := range map[string][]string{
		"missing: 3/3": {"s1", "s2"}, "there twice": {"s1", "s2", "s2", "s3"}, "the system's version": {"s1", "s2", "other"},
		"the number of shards": {"s1", "s2", "quarter"}, "not a shard": {"whole"},
	} {
		if o := u.exits(4, append([]string{"merge"}, names...)...); !strings.Contains(o.stderr, want) {
			t.Errorf("merge %q: %s, want %q", names, o.stderr, want)
		}
	}
	u.exits(4, "compare", "s3", "other")
	u.exits(2, "run", "cand", "--shard", "0/3")

	u.exits(0, "merge", "s3", "s1", "s2", "--name", "merged")
	for _, view := range [][]string{{"--failures"}, {"--by", "criterion"}, {"dev-0-4"}} {
		whole, merged := u.exits(0, append([]string{"show", "whole", "--json"}, view...)...),
			u.exits(0, append([]string{"show", "merged", "--json"}, view...)...)
		if !reflect.DeepEqual(figuresOf(whole), figuresOf(merged)) {
			t.Errorf("show %q differs:\n%s\n%s", view, whole.stdout, merged.stdout)
		}
	}
}

func TestProtectedShardsShareOneLook(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "", mixed("heldout")...)
	u.exits(4, "run", "cand", "--drawer", "heldout", "--shard", "1/2")
	var reserved struct{ Look string }
	u.exits(0, "ledger", "reserve", "--json").decode(&reserved)

	// Each shard runs in a copy of the set, as on a machine of a CI matrix.
	for _, system := range []string{"base", "cand"} {
		merge := []string{"merge", "--name", system + "-merged"}
		for _, shard := range []string{"1/2", "2/2"} {
			machine := user{t: t, dir: t.TempDir()}
			if err := os.CopyFS(machine.dir, os.DirFS(u.dir)); err != nil {
				t.Fatal(err)
			}
			args := []string{"run", system, "--drawer", "heldout", "--shard", shard, "--look", reserved.Look}
			shown := machine.exits(0, append(args, "--json")...).stdout + machine.exits(0, "show", system).stdout
			machine.exits(4, args...)
			files, _ := filepath.Glob(filepath.Join(machine.dir, "results", "*"+system+"*"))
			stored, _ := os.ReadFile(files[0])
			if shown += string(stored); strings.Contains(shown, `"pass"`) || strings.Contains(shown, "%") {
				t.Errorf("a shard shows a score:\n%s", shown)
			}
			merge = append(merge, files...)
		}
		u.exits(0, merge...)
	}
	sharded := figuresOf(u.exits(0, "gate", "--runs", "base-merged", "cand-merged", "--json"))
	whole := figuresOf(recordedSet(t, "", mixed("heldout")...).exits(0, "gate", "base", "cand", "--json"))
	for name := range whole {
		if string(whole[name]) != string(sharded[name]) {
			t.Errorf("%s is %s from shards, and %s unsharded", name, sharded[name], whole[name])
		}
	}
}

func TestMergeTakesAResumedShardInPlaceOfItsFirstTry(t *testing.T) {
	t.Parallel()
	u := recordedSet(t, "", group{"dev", "a", "", "pppppp", "pppppe"})
	for _, shard := range []string{"1", "2"} {
		u.try("run", "cand", "--shard", shard+"/2", "--name", "s"+shard)
		u.try("run", "--resume", "s"+shard)
	}
	files, _ := filepath.Glob(filepath.Join(u.dir, "results", "*.json"))
	var run runJSON
	u.exits(3, append([]string{"merge", "--json"}, files...)...).decode(&run)
	if len(files) != 3 || run.Trials.Pass != 5 || run.Trials.Error != 1 {
		t.Errorf("%d files merged to %+v, want 3 files, 5 passes and 1 error", len(files), run.Trials)
	}
}
