package promptfoo

import (
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// The verdicts follow the source of promptfoo 0.121.20, for a trace with the calls below.
func TestTrajectoryAssertions(t *testing.T) {
	reply := system.Reply{Output: "Done.", ToolCalls: []system.ToolCall{
		{Name: "find", Args: `{"order":"A-1","deep":true}`}, {Name: "find", Args: `{}`}, {Name: "refund", Args: `{}`},
	}}
	grader, err := check.New(&set.Set{Dir: t.TempDir()}, nil, check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(`pass trajectory:tool-used find
		pass trajectory:tool-used [find, refund]
		fail trajectory:tool-used [find, mail]
		fail not-trajectory:tool-used [find, mail]
		pass not-trajectory:tool-used [close, mail]
		pass trajectory:tool-used {name: find, min: 2}
		fail trajectory:tool-used {name: find, min: 3}
		fail trajectory:tool-used {name: find, max: 1}
		pass trajectory:tool-used {name: mail, max: 1}
		fail trajectory:tool-used {name: mail}
		pass trajectory:tool-sequence [find, refund]
		fail trajectory:tool-sequence {steps: [refund, {name: find}]}
		fail trajectory:tool-sequence {mode: exact, steps: [find, refund]}
		pass trajectory:tool-sequence {mode: exact, steps: [find, find, refund]}
		pass not-trajectory:tool-sequence [refund, find]
		pass trajectory:tool-args-match {name: find, args: {order: A-1}}
		fail trajectory:tool-args-match {name: find, arguments: {order: A-2}}
		pass trajectory:step-count {type: tool, min: 3}
		fail trajectory:step-count {type: tool, max: 2}
		pass trajectory:step-count {type: tool, name: refund, max: 1}`) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		records, _ := readConfig(t, `tests: [{vars: {q: q}, assert: [{type: "`+words[1]+`", value: `+words[2]+`}]}]`)
		grade, err := grader.Grade(t.Context(), &records[0].Case, reply)
		if err != nil || len(records[0].Lost) > 0 || string(grade.Verdict) != words[0] {
			t.Errorf("%s: %+v %v %v", line, grade, records[0].Lost, err)
		}
	}
}
