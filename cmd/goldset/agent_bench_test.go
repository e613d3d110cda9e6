package main

import (
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// trialWorlds has a model that calls one tool, with and without a fixture and an MCP server.
const trialWorlds = `
-- goldset.yaml --
format: 1
name: worlds
systems:
  bare: &bare {type: openai, model: m, base_url: '${MODEL}', tools: [{name: f}], tool_worker: [sh, tool.sh]}
  fixture: {<<: *bare, fixture: &fixture {before: ['true'], after: [echo, '{}'], keep_workers: true}}
  mcp: &mcp {type: openai, model: m, base_url: '${MODEL}', mcp: [{command: [sh, server.sh]}]}
  both: {<<: *mcp, fixture: *fixture}
-- tool.sh --
while read -r line; do echo '{"result": "ok"}'; done
-- server.sh --
while read -r line; do
  id=${line#*\"id\":}
  reply() { echo "{\"jsonrpc\": \"2.0\", \"id\": ${id%%,*}, $1}"; }
  case $line in
  *'"initialize"'*) reply '"result": {"protocolVersion": "2025-06-18", "capabilities": {}}' ;;
  *tools/list*) reply '"result": {"tools": [{"name": "f", "inputSchema": {"type": "object"}}]}' ;;
  *tools/call*) reply '"result": {"content": [{"type": "text", "text": "ok"}]}' ;;
  *'"id":'*) reply '"error": {"code": -32601, "message": "no such method"}' ;;
  esac
done
-- dev/cases.yaml --
- {id: a, capability: c, input: f, must: [{contains: ok}]}
- {id: b, capability: c, input: f, must: [{contains: ok}]}
- {id: c, capability: c, input: f, must: [{contains: ok}]}
- {id: d, capability: c, input: f, must: [{contains: ok}]}
- {id: e, capability: c, input: f, must: [{contains: ok}]}
`

// BenchmarkTrialWorld gives the CPU time of goldset's own process, without that of the programs that it starts.
func BenchmarkTrialWorld(b *testing.B) {
	const cases, repeats = 5, 100
	if runtime.GOOS != "linux" {
		b.Skip("it reads /proc")
	}
	model := serveLocally(b, http.HandlerFunc(obedientModel))
	for _, system := range []string{"bare", "fixture", "mcp", "both"} {
		b.Run(system, func(b *testing.B) {
			u := user{t: b, dir: testkit.Tree(b, trialWorlds), env: []string{"MODEL=" + model}}
			var ms float64
			for b.Loop() {
				ms += u.ownMilliseconds("run", system, "--repeats", strconv.Itoa(repeats))
			}
			b.ReportMetric(ms/float64(b.N*cases*repeats), "cpu-ms/trial")
		})
	}
}

// ownMilliseconds reads the process's times between its end and Wait, whose figures would include its children's.
func (u user) ownMilliseconds(args ...string) (ms float64) {
	cmd := u.command(args...)
	stdout, err := cmd.StdoutPipe()
	succeed(u.t, err)
	succeed(u.t, cmd.Start())
	_, err = io.Copy(io.Discard, stdout)
	succeed(u.t, err)
	stat := strings.Fields(textOf(u.t, "/proc/"+strconv.Itoa(cmd.Process.Pid)+"/stat"))
	succeed(u.t, cmd.Wait())
	for _, field := range stat[13:15] { // utime and stime, in hundredths of a second
		ticks, err := strconv.ParseFloat(field, 64)
		succeed(u.t, err)
		ms += 10 * ticks
	}
	return ms
}
