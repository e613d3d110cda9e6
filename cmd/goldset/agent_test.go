package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// ownDatabases has an MCP server that is written without any SDK, and knows only the protocol of 2024.
const ownDatabases = `
-- goldset.yaml --
format: 1
name: databases
systems:
  agent:
    type: openai
    model: m
    base_url: ${MODEL}
    concurrency: 16
    price: {input: 1, output: 1}
    mcp: [{command: [python3, -S, db.py, serve]}]
    fixture:
      after: [python3, -S, db.py, read]
      cleanup: [sh, -c, 'rm -f "outside/$GOLDSET_TRIAL_ID"']
      before: [sh, -c, 'touch "outside/$GOLDSET_TRIAL_ID"']
-- outside/.keep --
-- db.py --
import json, os, sqlite3, sys
db = sqlite3.connect(os.environ["GOLDSET_TRIAL_DIR"] + "/rows.db", isolation_level=None)
db.executescript("PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS rows (n)")
if sys.argv[1] == "read":
    print(json.dumps({"rows": [n for n, in db.execute("SELECT n FROM rows")]}))
for line in sys.stdin:
    message = json.loads(line)
    reply = {"error": {"code": -32601, "message": "no such method"}}
    if message["method"] == "initialize":
        server = {"name": "db", "version": "1"}
        reply = {"result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": server}}
    elif message["method"] == "tools/list":
        reply = {"result": {"tools": [{"name": "insert", "inputSchema": {"type": "object"}}]}}
    elif message["method"] == "tools/call":
        db.execute("INSERT INTO rows VALUES (:n)", message["params"]["arguments"])
        reply = {"result": {"content": []}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
-- dev/cases.yaml --
`

func TestTrialsKeepToTheirOwnDatabase(t *testing.T) {
	testkit.Slow(t)
	testkit.Program(t, "python3")
	t.Parallel()
	var cases strings.Builder
	for i := range 100 { // every tenth is meant to fail
		fmt.Fprintf(&cases, "- {id: c%d, capability: c, input: 'insert {\"n\": %[1]d}', must: [{state: {rows: [%d]}}]}\n",
			i, i+max(0, 1-i%10))
	}
	type stop struct {
		process *os.Process
		signal  os.Signal
		atCall  int64
	}
	var calls atomic.Int64
	var next atomic.Pointer[stop]
	model := serveLocally(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n, s := calls.Add(1), next.Load(); s != nil && n >= s.atCall && next.CompareAndSwap(s, nil) {
			_ = s.process.Signal(s.signal)
		}
		obedientModel(w, r)
	}))
	temp := t.TempDir()
	u := user{t: t, dir: testkit.Tree(t, ownDatabases+cases.String()), env: []string{"MODEL=" + model, "TMPDIR=" + temp}}
	leftBehind := func() int {
		folders, _ := filepath.Glob(filepath.Join(temp, "goldset-trials-*"))
		outside, _ := filepath.Glob(filepath.Join(u.dir, "outside", "trial_*"))
		return len(folders) + len(outside)
	}
	stopAt := func(call int64, signal os.Signal, args ...string) {
		cmd := u.command(args...)
		succeed(t, cmd.Start())
		next.Store(&stop{cmd.Process, signal, call})
		if cmd.Wait() == nil {
			t.Fatal("the run was not stopped")
		}
	}

	stopAt(80, os.Interrupt, "run", "agent", "--repeats", "2", "--name", "long")
	if n := leftBehind(); n > 0 {
		t.Errorf("Ctrl-C left %d files behind", n)
	}
	stopAt(240, os.Kill, "run", "--resume", "long")
	if leftBehind() == 0 {
		t.Error("the kill left nothing to clean up")
	}
	var run struct {
		Trials trialCounts
		Tokens struct {
			Input int `json:"input_tokens"`
		}
	}
	u.exits(0, "run", "--resume", "long", "--json").decode(&run)
	// Answers that Ctrl-C cut short of their final state were paid for, and so may add tokens.
	if want := (trialCounts{Pass: 180, Fail: 20}); run.Trials != want || run.Tokens.Input < 200*500 {
		t.Errorf("got %+v, want %+v and 500 tokens for each", run, want)
	}
	if n := leftBehind(); n > 0 {
		t.Errorf("the resumed run left %d files behind", n)
	}
}

// TestAgentExample also stands for servers on the official Python SDK.
func TestAgentExample(t *testing.T) {
	testkit.Slow(t)
	python := testkit.Variable(t, "GOLDSET_SDK_PYTHON", "a Python that has .ci/live/requirements.txt")
	t.Parallel()
	u := user{t: t, dir: t.TempDir()}
	succeed(t, os.CopyFS(u.dir, os.DirFS(inCheckout(t, "examples/agent"))))
	models := exec.CommandContext(t.Context(), python, filepath.Join(u.dir, "models.py"), "0")
	stdout, err := models.StdoutPipe()
	succeed(t, err)
	succeed(t, models.Start())
	t.Cleanup(func() { _ = models.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	succeed(t, err)
	path := filepath.Dir(python) + string(os.PathListSeparator) + os.Getenv("PATH")
	u.env = []string{"SHOP_MODEL_URL=" + strings.TrimSpace(address), "PATH=" + path}

	for system, want := range map[string]trialCounts{"careful": {Pass: 3}, "hasty": {Fail: 3}} {
		var run struct{ Trials trialCounts }
		if u.try("run", system, "--json").decode(&run); run.Trials != want {
			t.Errorf("%s: got %+v, want %+v", system, run.Trials, want)
		}
	}
	u.try("show", "careful", "refund-in-time").wants(0, "It is A-1001.", "Called find_order", `"days_ago":5`,
		`orders.A-1001.status: "delivered" → "refunded"`)
	u.try("validate").wants(0, "Read 3 stored conversations")
	u.try("report", "hasty").wants(0, "User (simulated): It is A-2001.", "Called refund_order")
}

const referenceServers = `
-- goldset.yaml --
format: 1
name: reference
systems:
  agent:
    type: openai
    model: m
    base_url: ${MODEL}
    mcp:
      - command: ['${SERVERS}/mcp-server-everything']
      - {command: ['${SERVERS}/mcp-server-filesystem', '${GOLDSET_TRIAL_DIR}'], prefix: fs_}
    fixture:
      after: [sh, -c, 'printf "{\"note\": \"%s\"}" "$(cat "$GOLDSET_TRIAL_DIR/note")"']
-- dev/cases.yaml --
- id: all
  capability: c
  input: |
    get-sum {"a": 2, "b": 40}
    get-structured-content {"location": "Chicago"}
    get-tiny-image
    fs_read_text_file {"path": "note"}
    fs_write_file {"path": "note", "content": "milk"}
  must:
    - contains: is 42
    - expr: tool_calls[1].result.temperature > 0
    - contains: data:image/png;base64
    - expr: tool_calls[3].result.error contains "ENOENT"
    - state: {note: milk}
`

func TestReferenceMCPServers(t *testing.T) {
	testkit.Slow(t)
	servers := testkit.Variable(t, "GOLDSET_MCP_SERVERS", "the folder of the reference servers' programs")
	t.Parallel()
	model := serveLocally(t, http.HandlerFunc(obedientModel))
	u := user{t: t, dir: testkit.Tree(t, referenceServers), env: []string{"MODEL=" + model, "SERVERS=" + servers}}
	var run struct{ Trials trialCounts }
	if u.try("run", "agent", "--repeats", "2", "--json").decode(&run); run.Trials != (trialCounts{Pass: 2}) {
		t.Errorf("got %+v\n%s", run.Trials, u.try("show", "agent", "all").stdout)
	}
}
