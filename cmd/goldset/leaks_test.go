package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func TestLeaksVaryAndAddOnALockedSet(t *testing.T) {
	const secret = "My zebra costume came without its stripes, and the party is on Saturday."
	dir := testkit.Tree(t, `-- goldset.yaml --
format: 1
name: shop
lock_inbox: true
judge: grader
systems: {grader: {type: command, command: [leak-judge, nothing]}}
-- heldout/a.yaml --
- {id: costume, input: '`+secret+`', must: Helps., capability: c}
`)
	key, _ := age.GenerateX25519Identity()
	if err := set.Update(dir,
		func(tx *set.Tx) error { return tx.SetHeader([]string{key.Recipient().String()}, "recipients") }); err != nil {
		t.Fatal(err)
	}
	outside := testkit.Tree(t,
		"-- copy.txt --\n"+secret+"\n-- reworded.txt --\nThe party is Saturday, yet no stripes are on the zebra costume.\n")
	stranger, holder := user{t: t, dir: dir}, user{t, dir, []string{"GOLDSET_IDENTITY=" + key.String()}}

	blind := stranger.exits(3, "leaks", outside)
	if !strings.Contains(blind.stderr, "heldout cases were not searched for") ||
		strings.Contains(blind.stdout, "No leaks") {
		t.Errorf("without the key: %s%s", blind.stdout, blind.stderr)
	}
	var shown string
	for _, o := range []outcome{
		holder.exits(1, "leaks", outside, "--confirm"),
		stranger.exits(4, "vary", "costume", "--kind", "context"),
		holder.exits(0, "vary", "costume", "--kind", "context", "--count", "2"),
		holder.exits(0, "vary", "--waiting", "--json"),
		stranger.exits(0, "vary", "--accept", "costume-context-1"),
		holder.exits(0, "vary", "--contrast", "costume-context-2", "--must", "Mentions the zebra."),
		stranger.exits(0, "add", "--input", "Another zebra question", "--incident", "INC-1", "--who", "a zebra keeper"),
		holder.exits(0, "leaks"),
	} {
		shown += o.stdout + o.stderr
	}
	if !strings.Contains(shown, "The judge decided on 1 passage") {
		t.Errorf("the judge was not asked:\n%s", shown)
	}
	_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		shown += path + "\n" + string(content)
		return err
	})
	if strings.Contains(shown, "zebra") || strings.Contains(shown, "compared") {
		t.Errorf("protected text is in an output or a file:\n%s", shown)
	}
}

var _ = program("leak-judge", leakJudge)

// leakJudge logs its calls, and says yes if the passage holds its argument.
func leakJudge() {
	prompt, _ := io.ReadAll(os.Stdin)
	log, _ := os.OpenFile("judge.log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	fmt.Fprintln(log, "asked")
	log.Close()
	if os.Args[1] == "crash" {
		fmt.Fprintf(os.Stderr, "%s", prompt)
		os.Exit(1)
	}
	_, passage, _ := strings.Cut(string(prompt), "<passage-")
	fmt.Printf(`{"reason": "compared", "verdict": %t}`, strings.Contains(passage, os.Args[1]))
}

var _ = program("leak-files", leakFiles)

// leakFiles writes the file that it is given in the forms that a script cannot hold.
func leakFiles() {
	text, _ := os.ReadFile(os.Args[1])
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(text)
	w.Close()
	encoder, _ := zstd.NewWriter(nil)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	for name, content := range map[string][]byte{
		"packed.gz": packed.Bytes(), "cut.gz": packed.Bytes()[:packed.Len()/2], "packed.zst": encoder.EncodeAll(text, nil),
		"wide.txt": wide, "stray.txt": append(text, 0), "image.png": append([]byte("\x89PNG\x00"), text...),
	} {
		_ = os.WriteFile(name, content, 0o644)
	}
}
