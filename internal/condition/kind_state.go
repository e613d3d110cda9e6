package condition

import (
	"fmt"

	"github.com/goldset/goldset/internal/doc"
)

// State matches a trial whose final state includes the values.
const State Kind = "state"

var stateKind = definition{
	name:        State,
	operand:     Structure,
	takes:       modifiersTaken{tolerance: true, unordered: true},
	description: "The final state includes these values.",
	schema:      "type: [object, array]\nminProperties: 1\nminItems: 1",
	words:       func(c Condition) string { return valuesInWords("Afterwards, ", c.Value) },
	reads:       func(*Condition) Reading { return Reading{State: true, ByPresence: true} },
	match:       matchState,
}

func matchState(t *Trial, c *Condition, _ *Subject) Finding {
	want, err := parse(c.Value)
	if err != nil {
		return Found(Broken, "state: %v", err)
	}
	if t.FinalState().Kind() == doc.Null {
		return Found(Absent, "neither the reply nor the case has a state")
	}
	got, err := parse(t.FinalState())
	if err != nil {
		return unreadable(fmt.Errorf("the final state cannot be read (%w)", err))
	}
	if got.Kind != want.Kind {
		return Found(Absent, "the final state is %s, not %s: %s", got.Kind, want.Kind, show(got))
	}
	where := "in the final state"
	if t.State == "" {
		where = "in the case's state (the system returned none)"
	}
	if tally := t.inclusionOf(c).tally("", want, got); tally.wrong > 0 {
		return Found(Unmatched, "%s, %s", where, tally.detail())
	}
	return Found(Matched, "it is %s: %s", where, show(got))
}
