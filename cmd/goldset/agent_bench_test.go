package main

import (
	"net/http"
	"strconv"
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

// BenchmarkTrialWorld counts the CPU time of the fixture's and the server's shells too, so it is an upper bound.
func BenchmarkTrialWorld(b *testing.B) {
	const cases, repeats = 5, 100
	testkit.Program(b, "sh")
	model := serveLocally(b, http.HandlerFunc(obedientModel))
	for _, system := range []string{"bare", "fixture", "mcp", "both"} {
		b.Run(system, func(b *testing.B) {
			u := user{t: b, dir: testkit.Tree(b, trialWorlds), env: []string{"MODEL=" + model}}
			var seconds float64
			for b.Loop() {
				cmd := u.command("run", system, "--repeats", strconv.Itoa(repeats))
				succeed(b, cmd.Run())
				seconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			}
			b.ReportMetric(seconds*1000/float64(b.N*cases*repeats), "cpu-ms/trial")
		})
	}
}
