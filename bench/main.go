//go:build unix

// Bench measures the goldset binary as users run it: wall time and peak memory of
// whole commands. It passes or fails nothing; docs/reference/performance.md has its figures.
//
//	go run ./bench [-promptfoo PATH] [start] [replay] [http] [latency] [outputs] [stream] [python]
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

type bench struct {
	dir, goldset, promptfoo string
}

func main() {
	log.SetFlags(0)
	promptfoo := flag.String("promptfoo", "", "the promptfoo program to measure beside goldset")
	drained := flag.String("drain", "", "only read the answers of the server at this URL, as stream has it do")
	flag.Parse()
	if *drained != "" {
		drain(*drained)
		return
	}
	dir, err := os.MkdirTemp("", "goldset-bench")
	check(err)
	defer os.RemoveAll(dir)
	b := bench{dir, filepath.Join(dir, "goldset"), *promptfoo}
	measure(exec.Command("go", "build", "-o", b.goldset, "./cmd/goldset"))
	part := func(name string, run func()) {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), name) {
			run()
		}
	}
	part("start", b.start)
	part("replay", b.replay)
	part("http", b.throughput)
	part("latency", b.latency)
	part("outputs", b.outputs)
	part("stream", b.stream)
	part("python", b.python)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// cost is what one command took.
type cost struct {
	wall   time.Duration
	cpu    time.Duration
	peakMB float64
	output string
}

func (c cost) print(format string, args ...any) {
	fmt.Printf("%-64s %9.3f s %7.0f MB\n", fmt.Sprintf(format, args...), c.wall.Seconds(), c.peakMB)
}

func measure(cmd *exec.Cmd) cost {
	began := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		log.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return cost{time.Since(began), cpu, peak / 1e6, string(output)}
}

// median runs goldset several times, and returns the run of median time.
func (b bench) median(times int, args ...string) cost {
	costs := make([]cost, times)
	for i := range costs {
		costs[i] = measure(exec.Command(b.goldset, args...))
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	return costs[times/2]
}

// expect stops unless the command did the work that it was timed for.
func (c cost) expect(text string) cost {
	if !strings.Contains(strings.ReplaceAll(c.output, ",", ""), text) {
		log.Fatalf("no %q in:\n%s", text, c.output)
	}
	return c
}

// write writes a head and n lines without holding them: on Linux a child's peak
// memory starts at its parent's.
func write(path, head string, n int, line func(w io.Writer, i int)) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	check(err)
	w := bufio.NewWriter(file)
	fmt.Fprint(w, head)
	for i := range n {
		line(w, i)
	}
	check(w.Flush())
	check(file.Close())
}
