//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
)

func question(i int) string {
	return fmt.Sprintf("Hello, I ordered a kettle last week and it has not arrived yet. Where is order %d?", i)
}

func answer(question string) string {
	return "You asked: " + question + " It has shipped and will arrive in 3 days."
}

const caseYAML = `- id: order-%d
  input: %s
  must:
    - contains: order %[1]d
    - regex: 'in \d+ days'
  never:
    - contains: refund
  capability: topic-%[3]d
`

// writeSet writes n cases with three checks each, in YAML, for a system named bot.
func (b bench) writeSet(name string, n int, bot string) string {
	dir := filepath.Join(b.dir, name)
	write(filepath.Join(dir, "goldset.yaml"), "format: 1\nname: bench\nsystems:\n  bot: "+bot+"\n", 0, nil)
	write(filepath.Join(dir, "dev", "cases.yaml"), "", n, func(w io.Writer, i int) {
		fmt.Fprintf(w, caseYAML, i, question(i), i%8)
	})
	return dir
}

func allPass(n int) string { return fmt.Sprintf("Trials: %d passed 0 failed 0 errors", n) }

func (b bench) start() {
	b.median(101, "--version").print("--version")
	b.median(1, "demo", filepath.Join(b.dir, "demo")).expect("FAIL").print("demo")
}

func (b bench) replay() {
	if data := os.Getenv("GOLDSET_TESTDATA"); data != "" {
		dir := filepath.Join(b.dir, "gsm8k")
		check(os.CopyFS(dir, os.DirFS(filepath.Join(data, "gsm8k", "set"))))
		b.median(11, "-C", dir, "run", "175b_verification").expect("470 passed").
			print("GSM8K, 819 dev cases replayed")
		b.median(11, "-C", dir, "gate", "6b_verification", "175b_verification").expect("PASS").
			print("GSM8K, gate of two systems on 500 held-out cases")
	}
	for _, n := range []int{10_000, 100_000} {
		dir := b.writeSet(fmt.Sprint("replay", n), n, "{type: replay, file: replies.jsonl}")
		write(filepath.Join(dir, "replies.jsonl"), "", n, func(w io.Writer, i int) {
			fmt.Fprintf(w, "{\"id\": \"order-%d\", \"output\": %q}\n", i, answer(question(i)))
		})
		b.median(9, "-C", dir, "run", "bot").expect(allPass(n)).print("%d cases replayed", n)
	}
}
