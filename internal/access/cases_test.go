package access

import (
	"slices"
	"testing"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func TestAReaderGetsOnlyItsScopeAndIsRecordedOnce(t *testing.T) {
	for _, test := range []struct {
		drawer set.Drawer
		ids    []string
		events int
	}{
		{set.Dev, []string{"new", "open"}, 0},
		{set.Heldout, []string{"held-typo", "held"}, 1},
	} {
		s, err := set.Open(testkit.Tree(t, `-- goldset.yaml --
format: 1
name: t
-- inbox/a.yaml --
- {id: new, input: a}
- {id: held-typo, input: b, variant_of: held}
-- dev/a.yaml --
- {id: open, input: c, must: [Kind], capability: c}
-- heldout/a.yaml --
- {id: held, input: d, must: [Kind], capability: c}
-- sealed/a.yaml --
- {id: sealed, input: e, must: [Kind], capability: c}
`))
		if err != nil {
			t.Fatal(err)
		}
		reader := Reader{Scope: WorkOn(test.drawer), Purpose: "a test"}
		for range 2 {
			readable, _, err := reader.Open(t.Context(), s)
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range s.Cases {
				want := slices.Contains(test.ids, c.ID)
				if slices.Contains(readable.Cases, c) != want || (readable.Case(c.ID) != nil) != want {
					t.Errorf("on %s, %s should be readable: %t", test.drawer, c.ID, want)
				}
			}
		}
		if looks, err := ledger.OpenLocal(s); err != nil || len(looks.Events()) != test.events {
			t.Errorf("on %s the ledger should have %d events: %v", test.drawer, test.events, err)
		}
	}
}
