//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// functions note each import, and each time that more calls are in flight than ever before.
const functions = `import asyncio

print("import", file=open("../notes", "a"), flush=True)
in_flight = most = 0

def plain(question):
    return "You asked: " + question + " It has shipped and will arrive in 3 days."

async def waits(question):
    global in_flight, most
    in_flight += 1
    if in_flight > most:
        most = in_flight
        print("more", file=open("../notes", "a"), flush=True)
    await asyncio.sleep(0.2)
    in_flight -= 1
    return plain(question)
`

func (b bench) python() {
	writeSet := func(function string, n int) string {
		dir := b.writeSet(function, n, "{type: python, function: 'bot:"+function+"'}")
		write(filepath.Join(dir, "bot.py"), functions, 0, nil)
		return dir
	}
	plain := b.median(5, "-C", writeSet("plain", 10_000), "run", "bot").expect(allPass(10_000))
	plain.print("10000 cases through a Python function (%.2f s of CPU)", plain.cpu.Seconds())

	path := filepath.Join(b.dir, "notes")
	check(os.Remove(path))
	b.median(1, "-C", writeSet("waits", 2000), "run", "bot", "--concurrency", "64").expect(allPass(2000)).
		print("2000 cases through an async function that waits 200 ms")
	notes, err := os.ReadFile(path)
	check(err)
	fmt.Printf("  interpreters: %d; most calls at once: %d\n",
		strings.Count(string(notes), "import"), strings.Count(string(notes), "more"))
}
