package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

const agentSet = `-- goldset.yaml --
format: 1
name: agent
systems:
  bot: {type: replay, file: replies.jsonl}
-- dev/cases.yaml --
- {id: plain, input: It broke, must: [{contains: sorry}], capability: refunds}
- id: talk
  input: My heater broke
  user: {goal: Get a refund, knows: {order: A-7}}
  state: {status: paid}
  must: [Is polite]
  capability: refunds
-- replies.jsonl --
{"id": "plain", "output": "sorry"}
{"id": "talk", "earlier_outputs": ["Which order?"], "output": "Refunded.", "state": {"status": "refunded"}, ` +
	`"simulated_user": {"messages": ["It is <b>A-7</b>"], "ended": "done"}, "tool_calls": [{"name": "refund"}]}
`

func TestAnExpertWritesAUserAndAnOrderOfActions(t *testing.T) {
	c := start(t, testkit.Tree(t, agentSet), Options{})
	page := c.get("/edit?case=plain")
	const refused = http.StatusUnprocessableEntity
	has(t, c.submit(refused, page, "/edit", "user.manner", "Curt"), "what the user wants", `value="Curt"`)
	has(t, c.submit(refused, page, "/edit", "user.goal", "x", "user.max-turns", "0"), "from 1 to 200")
	c.submit(http.StatusSeeOther, page, "/edit", "user.goal", "Get a new one", "user.knows", "Order A-1",
		"user.max-turns", "4", "must.kind", "sequence", "must.text", "find_order, then replace")
	saved := c.set().Case("plain")
	if want := (set.SimulatedUser{Goal: "Get a new one", Knows: `"Order A-1"`, MaxTurns: 4}); *saved.User != want {
		t.Errorf("saved %+v", saved.User)
	}
	if steps := saved.Must[1].Steps(); len(steps) != 2 || steps[1].Name != "replace" {
		t.Errorf("saved %v", steps)
	}

	c.submit(http.StatusSeeOther, c.get("/edit?case=talk"), "/edit", "user.manner", "Curt")
	if user := c.set().Case("talk").User; user.Knows != `{"order":"A-7"}` || user.Manner != "Curt" {
		t.Errorf("saved %+v", user)
	}
	c.submit(http.StatusSeeOther, c.get("/edit?case=plain"), "/edit", "user.goal", "", "user.knows", "",
		"user.max-turns", "")
	if user := c.set().Case("plain").User; user != nil {
		t.Errorf("kept %+v", user)
	}
}

func TestPagesShowTheWholeConversation(t *testing.T) {
	c := start(t, testkit.Tree(t, agentSet), Options{})
	id := c.run("bot").Stored.ID
	for _, path := range []string{"/label", "/outputs?case=talk&run=" + id} {
		rest := c.get(path)
		for _, part := range []string{
			"Get a refund", "Which order?", "It is &lt;b&gt;A-7", "Action taken", "What changed", "Refunded.", "user ended",
		} {
			var found bool
			if _, rest, found = strings.Cut(rest, part); !found {
				t.Fatalf("%s lacks %q, or has it out of order", path, part)
			}
		}
	}
}
