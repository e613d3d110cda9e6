package goldsettest_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/goldset/goldset"
	"github.com/goldset/goldset/goldsettest"
	"github.com/goldset/goldset/internal/testkit"
)

// TestSubtests runs itself again, since some of the subtests are meant to fail.
func TestSubtests(t *testing.T) {
	if dir := os.Getenv("SUBTESTS_SET"); dir != "" {
		goldsettest.Run(t, dir, goldset.Func("upper", "1", func(_ context.Context, r goldset.Request) (goldset.Reply, error) {
			return goldset.Reply{Output: strings.ToUpper(r.Input)}, nil
		}))
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=TestSubtests", "-test.v")
	cmd.Env = append(os.Environ(), "SUBTESTS_SET="+testkit.Tree(t, `
-- goldset.yaml --
{format: 1, name: test}
-- dev/cases.yaml --
- {id: good, input: a, must: [{equals: A, exact: true}], capability: shout}
- {id: bad, input: b, must: [{contains: c}], capability: shout}
- {id: odd, input: c, must: [{contains: d}], capability: shout, status: ambiguous}
- {id: judged, input: d, must: [Is loud.], capability: shout}
-- heldout/cases.yaml --
- {id: hidden, input: e, must: [{contains: e}], capability: shout}
`))
	out, err := cmd.CombinedOutput()
	for _, want := range []string{"PASS: TestSubtests/shout/good", "FAIL: TestSubtests/shout/bad", `must: contains "c"`,
		"SKIP: TestSubtests/shout/odd", "FAIL: TestSubtests/shout/judged"} {
		if !strings.Contains(string(out), want) {
			t.Errorf("no %q", want)
		}
	}
	if err == nil || t.Failed() || strings.Contains(string(out), "hidden") {
		t.Errorf("%v:\n%s", err, out)
	}
}
