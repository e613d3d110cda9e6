package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/cli"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/runner/temporal"
	"github.com/goldset/goldset/internal/testkit"
)

var _ = program("goldset-temporal", func() {
	os.Exit(cli.MainWith(temporal.Backend{}, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
})

// waitUntil allows for a machine that is very busy.
func waitUntil(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// transcript is what a running process has printed so far.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// background is a process that is killed when the test ends.
type background struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	ended          chan struct{}
}

func inBackground(t testing.TB, cmd *exec.Cmd) *background {
	b := &background{t: t, cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &b.stdout, &b.stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = cmd.Wait(); close(b.ended) }()
	t.Cleanup(b.kill)
	return b
}

func (b *background) kill() { _ = b.cmd.Process.Kill(); <-b.ended }

func (b *background) hasEnded() bool {
	select {
	case <-b.ended:
		return true
	default:
		return false
	}
}

// says waits for a text, and returns false if the process ends first.
func (b *background) says(text string) bool {
	waitUntil(b.t, "a process says "+text, func() bool {
		return b.hasEnded() || strings.Contains(b.stdout.String()+b.stderr.String(), text)
	})
	return !b.hasEnded()
}

func (b *background) interrupt() {
	if err := b.cmd.Process.Signal(os.Interrupt); err != nil {
		b.t.Skipf("this system cannot send a process Ctrl-C: %v", err)
	}
}

func (b *background) exits(code int) outcome {
	b.t.Helper()
	waitUntil(b.t, "a process ends", b.hasEnded)
	o := outcome{b.t, b.cmd.ProcessState.ExitCode(), b.stdout.String(), b.stderr.String()}
	if o.code != code {
		b.t.Fatalf("%q: exit code %d, want %d\n%s%s", b.cmd.Args, o.code, code, o.stdout, o.stderr)
	}
	return o
}

// withoutTemporalSettings hides the machine's own from the tests.
func withoutTemporalSettings(t testing.TB) []string {
	var env []string
	for _, entry := range os.Environ() {
		if !strings.HasPrefix(entry, "TEMPORAL_") {
			env = append(env, entry)
		}
	}
	return append(env, "TEMPORAL_CONFIG_FILE="+filepath.Join(t.TempDir(), "none.toml"))
}

// startTemporal starts a development server on loopback, and returns its address.
func startTemporal(t testing.TB) string {
	program := testkit.Program(t, "temporal")
	var server *background
	for range 3 { // another process may take the port first
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		address := listener.Addr().(*net.TCPAddr)
		listener.Close()
		cmd := exec.Command(program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port",
			fmt.Sprint(address.Port),
			"--log-level", "error", "--dynamic-config-value", "frontend.enableServerVersionCheck=false")
		cmd.Env = append(withoutTemporalSettings(t), "TEMPORAL_VERSION_CHECK_DISABLED=1")
		if server = inBackground(t, cmd); server.says("Server:") {
			return address.String()
		}
	}
	t.Fatalf("the Temporal server did not start: %s", server.stderr.String())
	return ""
}

// call is one request to a fleet's system or judge.
type call struct {
	judge  bool
	worker string // the key that it came with
	input  string
	number int // among the system's calls, or the judge's, from 1
	gone   <-chan struct{}
}

// fleet is a set, a task queue, and a service behind the set's systems. The systems
// echo their input, and need a key that only workers have.
type fleet struct {
	user
	queue string
	flags []string

	mu      sync.Mutex
	answers int
	rulings int
	onCall  func(call) (status int)
}

const fleetHeader = `format: 1
name: fleet
judge: grader
systems:
  old: {type: http, url: '%[1]s/bot', headers: {X-Api-Key: '${FLEET_KEY}'}, retries: 0}
  new: {type: http, url: '%[1]s/bot?v=2', headers: {X-Api-Key: '${FLEET_KEY}'}, retries: 0}
  grader: {type: http, url: '%[1]s/judge', headers: {X-Api-Key: '${FLEET_KEY}'}, retries: 0}
`

// endsInDigit fails the cases whose number ends in 0.
const endsInDigit = "{regex: '[1-9]$'}"

func newFleet(t testing.TB, address, drawer string, cases int, must string) *fleet {
	f := &fleet{user: user{t: t, dir: t.TempDir()}, queue: "test-" + rand.Text()}
	f.flags = []string{"--temporal", address, "--temporal-queue", f.queue}
	service := httptest.NewServer(f)
	t.Cleanup(service.Close)
	var lines strings.Builder
	for i := range cases {
		fmt.Fprintf(&lines, "- {id: walrus-%d, input: marzipan %[1]d, must: [%s], capability: echo}\n", i, must)
	}
	rewrite(f.user, "goldset.yaml", "", fmt.Sprintf(fleetHeader, service.URL))
	rewrite(f.user, drawer+"/cases.yaml", "", lines.String())
	return f
}

// rewrite replaces the first old in a file of the set. An empty old appends.
func rewrite(u user, name, old, text string) {
	path := filepath.Join(u.dir, name)
	content, _ := os.ReadFile(path)
	changed := strings.Replace(string(content), old, text, 1)
	if old == "" {
		changed = string(content) + text
	}
	if err := disk.Write(path, []byte(changed)); err != nil || changed == string(content) {
		u.t.Fatalf("%s is unchanged: %v", name, err)
	}
}

func (f *fleet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	c := call{judge: r.URL.Path == "/judge", worker: r.Header.Get("X-Api-Key"), input: request.Input,
		gone: r.Context().Done()}
	f.mu.Lock()
	count, onCall, output := &f.answers, f.onCall, c.input
	if c.judge {
		count, output = &f.rulings, `{"verdict": "yes"}`
	}
	if strings.Contains(c.input, "marzipan") { // else it is a probe
		*count++
		c.number = *count
	}
	f.mu.Unlock()
	if onCall != nil {
		w.WriteHeader(onCall(c))
	}
	fmt.Fprintf(w, `{"output": %q, "cost": 0.001}`, output)
}

func (f *fleet) handle(onCall func(call) int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.onCall = onCall
}

// calls returns how often the systems, and the judge, were asked about a case.
func (f *fleet) calls() (answers, rulings int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.answers, f.rulings
}

func (f *fleet) awaitAnswers(n int) {
	waitUntil(f.t, "the system is called", func() bool { answers, _ := f.calls(); return answers >= n })
}

// machine returns a copy of the set, with a key.
func (f *fleet) machine(key string) user {
	u := user{t: f.t, dir: f.t.TempDir(), env: append(slices.Clone(f.env), "FLEET_KEY="+key)}
	if err := os.CopyFS(u.dir, os.DirFS(f.dir)); err != nil {
		f.t.Fatal(err)
	}
	return u
}

func (f *fleet) launch(u user, args ...string) *background {
	cmd := u.command(slices.Concat(args, f.flags)...)
	cmd.Env = slices.Concat(withoutTemporalSettings(f.t), environment(), u.env)
	return inBackground(f.t, cmd)
}

func (f *fleet) worker(u user, slots int) *background {
	w := f.launch(u, "worker", "--concurrency", fmt.Sprint(slots))
	if !w.says("takes trials") {
		f.t.Fatal(w.stderr.String())
	}
	return w
}

// coordinate starts a run or a gate through Temporal.
func (f *fleet) coordinate(args ...string) *background {
	return f.launch(f.user, append([]string{args[0], "--temporal-wait", "2m"}, args[1:]...)...)
}
