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
	return set.SumJSON(struct {
		Output    string     `json:"output"`
		ToolCalls []ToolCall `json:"tool_calls,omitempty"`
		Context   []Passage  `json:"context,omitempty"`
		State     doc.JSON   `json:"state,omitempty"`
	}{strings.ReplaceAll(strings.TrimSpace(r.Output), "\r\n", "\n"), r.ToolCalls, r.Context, r.State})
}
