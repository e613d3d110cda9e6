package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// TestFrozenSetsOpenWhole holds this version to what earlier ones stored and answered.
// Each folder has sets as one format wrote them, and answers.jsonl: commands, in
// order, with the exit code and JSON (less its prose) that they gave then.
func TestFrozenSetsOpenWhole(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	formats, _ := filepath.Glob(filepath.Join("testdata", "frozen", "*"))
	if len(formats) == 0 {
		t.Fatal("there is no frozen set")
	}
	for _, folder := range formats {
		answers, err := os.ReadFile(filepath.Join(folder, "answers.jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		users := map[string]user{}
		for line := range bytes.Lines(answers) {
			var then struct {
				Set, Command string
				Exit         int
				JSON         any
			}
			if err := json.Unmarshal(line, &then); err != nil {
				t.Fatal(err)
			}
			if _, ok := users[then.Set]; !ok {
				users[then.Set] = thaw(t, folder, then.Set)
			}
			var now any
			users[then.Set].exits(then.Exit, append(strings.Fields(then.Command), "--json")...).decode(&now)
			for _, change := range changes("$", then.JSON, now) {
				t.Errorf("%s, %s: %s", folder, then.Command, change)
			}
		}
	}
}

// thaw copies a frozen set. Its .goldset is kept under another name, since git ignores that one.
func thaw(t *testing.T, folder, name string) user {
	key, _ := filepath.Abs(filepath.Join(folder, "throwaway.key"))
	u := user{t: t, dir: t.TempDir(), env: []string{"GOLDSET_IDENTITY=" + key}}
	if err := os.CopyFS(u.dir, os.DirFS(filepath.Join(folder, name))); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(filepath.Join(u.dir, "dot-goldset"), filepath.Join(u.dir, ".goldset")); err != nil {
		t.Fatal(err)
	}
	return u
}

// changes lists the values that are gone or different. New keys are no change.
func changes(path string, then, now any) (found []string) {
	switch then := then.(type) {
	case map[string]any:
		members, _ := now.(map[string]any)
		for key, value := range then {
			if member, ok := members[key]; ok {
				found = append(found, changes(path+"."+key, value, member)...)
			} else {
				found = append(found, path+"."+key+" is gone")
			}
		}
		return found
	case []any:
		if items, ok := now.([]any); ok && len(items) == len(then) {
			for i := range then {
				found = append(found, changes(fmt.Sprintf("%s[%d]", path, i), then[i], items[i])...)
			}
			return found
		}
	case float64:
		if number, ok := now.(float64); ok && math.Abs(number-then) <= 1e-9 {
			return nil
		}
	default:
		if then == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v, and is %v", path, then, now)}
}
