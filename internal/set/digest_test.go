package set

import (
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// The values come from Python: hashlib.sha256 over json.dumps with sort_keys, no
// spaces and ensure_ascii off. Stored results depend on them, so they never change.
func TestDigestsArePinned(t *testing.T) {
	s := open(t, testkit.Tree(t, plainHeader+`-- files/scan.txt --
scan
-- dev/a.yaml --
- {id: plain, input: 007, must: {contains: no}, capability: a}
- id: rich
  input: {q: "Größe <b> & \"x\"\n😀", n: 12345678901234567890}
  history: [{role: User, content: hi}]
  turns: [007]
  files: {scan: files/scan.txt}
  state: {z: 1, a: [true, null]}
  tool_results: {lookup: {ok: true}}
  must:
    - tool: {name: refund, args: {b: 1, a: 2}}
    - {tolerance: 0.5, number: 18}
    - judge: Is kind.
  never:
    - any: [{regex: '\d+'}, {json: true}]
  capability: a
- {id: variant, input: other, variant_of: rich}
-- sealed/b.jsonl --
{"id":"same","note":"n","critical":true,"solution":"s","capability":"b","must":[{"contains":"n\u006f"}],"input":"007"}
`))
	for id, want := range map[string][2]Digest{
		"plain":   {"v1:7941c0965a0b5b865053b59d", "v1:abb613a6a0ef231cf2541f94"},
		"rich":    {"v1:145433bb34ba8d61eb681afa", "v1:4cb97179ee720e293ef99201"},
		"variant": {"v1:4e25fb62a886169c61484d5c", "v1:caf9f64c1c618be0f118a969"},
		"same":    {"v1:7941c0965a0b5b865053b59d", "v1:abb613a6a0ef231cf2541f94"},
	} {
		if c := s.Case(id); [2]Digest{c.InputDigest, c.Digest} != want {
			t.Errorf("%s: %s and %s, want %s", id, c.InputDigest, c.Digest, want)
		}
	}
}
