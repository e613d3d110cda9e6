//go:build unix

package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/goldset/goldset/internal/system/remote"
)

const concurrency = 64

func (b bench) runGoldset(s *server, n, times int) cost {
	bot := "{type: openai, model: bench, base_url: '" + s.URL + "/v1', stream: " + fmt.Sprint(s.streams) + "}"
	dir := b.writeSet(fmt.Sprint("http", time.Now().UnixNano()), n, bot)
	return b.median(times, "-C", dir, "run", "bot", "--concurrency", fmt.Sprint(concurrency)).expect(allPass(n))
}

// runPromptfoo runs the same cases and checks, with its cache, telemetry, update
// checks and sharing off.
func (b bench) runPromptfoo(s *server, n int) cost {
	dir := filepath.Join(b.dir, fmt.Sprint("promptfoo", n))
	head := "prompts: ['{{question}}']\nproviders:\n  - id: openai:chat:bench\n" +
		"    config: {apiBaseUrl: '" + s.URL + "/v1', apiKey: none}\ntests:\n"
	write(filepath.Join(dir, "promptfooconfig.yaml"), head, n, func(w io.Writer, i int) {
		fmt.Fprintf(w, "  - vars: {question: %q}\n    assert:\n      - {type: icontains, value: order %d}\n"+
			"      - {type: regex, value: 'in \\d+ days'}\n      - {type: not-icontains, value: refund}\n", question(i), i)
	})
	cmd := exec.Command(b.promptfoo, "eval", "--max-concurrency", fmt.Sprint(concurrency),
		"--no-cache", "--no-share", "--no-table", "--no-progress-bar")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PROMPTFOO_CONFIG_DIR="+filepath.Join(dir, "home"), "NO_COLOR=1",
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1",
		"PROMPTFOO_DISABLE_SHARING=1", "PROMPTFOO_DISABLE_REMOTE_GENERATION=1")
	before := s.calls.Load()
	c := measure(cmd) // it exits 0 only if every case passed
	if calls := s.calls.Load() - before; calls != int64(n) {
		log.Fatalf("promptfoo made %d calls for %d cases", calls, n)
	}
	return c
}

// compare times goldset, and promptfoo if it was named, against a server with that latency.
func (b bench) compare(n int, latency time.Duration) {
	s := newServer(latency, 0)
	defer s.Close()
	ours := b.runGoldset(s, n, 3)
	ours.print("%d cases over HTTP, %v latency: goldset", n, latency)
	if b.promptfoo != "" {
		theirs := b.runPromptfoo(s, n)
		theirs.print("%d cases over HTTP, %v latency: promptfoo", n, latency)
		fmt.Printf("  promptfoo takes %.1f times the time and %.1f times the memory\n",
			theirs.wall.Seconds()/ours.wall.Seconds(), theirs.peakMB/ours.peakMB)
	}
}

func (b bench) throughput() { b.compare(10_000, 0) }

// latency cannot take less than 6.4 s: 32 rounds of 200 ms.
func (b bench) latency() { b.compare(2000, 200*time.Millisecond) }

const streamedAnswers = 5000

// stream compares the CPU time of streamed and plain answers, for short ones and for long ones. Its floor is
// the ratio that goldset would have if a stream cost it no more than it costs a client that reads nothing of it.
func (b bench) stream() {
	self, err := os.Executable()
	check(err)
	for _, words := range []int{30, 300} {
		cpu := func(streams, flushes bool) (goldset, bare float64) {
			s := newServer(0, (words-len(strings.Fields(answer(question(0)))))*len(filling)/2)
			defer s.Close()
			s.streams, s.flushes = streams, flushes
			goldset = b.runGoldset(s, streamedAnswers, 1).cpu.Seconds()
			return goldset, measure(exec.Command(self, "-drain", s.URL)).cpu.Seconds()
		}
		for _, flushes := range []bool{false, true} {
			// A machine's speed drifts by more than the difference, so the two take turns.
			var plains, ratios, floors []float64
			for range 7 {
				plain, barePlain := cpu(false, false)
				streamed, bareStreamed := cpu(true, flushes)
				plains = append(plains, 1000*plain/streamedAnswers)
				ratios = append(ratios, streamed/plain)
				floors = append(floors, 1+(bareStreamed-barePlain)/plain)
			}
			fmt.Printf("%d words, a packet for each: %t. Plain %.2f ms of CPU, streamed %.2f times that, floor %.2f\n",
				words, flushes, middle(plains), middle(ratios), middle(floors))
		}
	}
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// drain asks for as many answers as goldset does, and as many at once, and throws them away.
func drain(url string) {
	client := remote.NewHTTPClient(concurrency)
	var requests errgroup.Group
	requests.SetLimit(concurrency)
	for i := range streamedAnswers {
		requests.Go(func() error {
			body := fmt.Sprintf(`{"messages":[{"content":%q}]}`, question(i))
			response, err := client.Post(url, "application/json", strings.NewReader(body))
			if err != nil {
				return err
			}
			defer response.Body.Close()
			_, err = io.Copy(io.Discard, response.Body)
			return err
		})
	}
	check(requests.Wait())
}

// outputs shows whether memory follows the outputs that are already written.
func (b bench) outputs() {
	const size = 100_000
	s := newServer(0, size)
	defer s.Close()
	for _, n := range []int{1000, 10_000} {
		b.runGoldset(s, n, 1).print("%d cases over HTTP, %d MB of outputs", n, n*size/1_000_000)
	}
}
