package system

import (
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Digest identifies what a person who labels the reply sees: its output, tool
// calls, context and state. White space around the output and the kind of line
// break are left out, since a trip through a spreadsheet changes them.
func (r *Reply) Digest() set.Digest {
	output := strings.ReplaceAll(strings.TrimSpace(r.Output), "\r\n", "\n")
	if len(r.ToolCalls)+len(r.Context) == 0 && r.State == "" {
		return set.Sum([]byte(`{"output":` + doc.Quote(output) + `}`)) // the same, without reflection
	}
	return set.SumJSON(struct {
		Output    string     `json:"output"`
		ToolCalls []ToolCall `json:"tool_calls,omitempty"`
		Context   []Passage  `json:"context,omitempty"`
		State     doc.JSON   `json:"state,omitempty"`
	}{output, r.ToolCalls, r.Context, r.State})
}

// WholeDigest is Digest with all that was said before the output, and whether a secret was among it.
func (r *Reply) WholeDigest() set.Digest {
	return set.SumJSON(struct {
		Last       set.Digest `json:"last"`
		Earlier    []string   `json:"earlier_outputs,omitempty"`
		Interim    []string   `json:"interim_outputs,omitempty"`
		HeldSecret bool       `json:"held_secret,omitempty"`
	}{r.Digest(), r.EarlierOutputs, r.Interim, r.HeldSecret})
}
