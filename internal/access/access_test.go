package access

import (
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func openSet(t *testing.T, header string) *set.Set {
	s, err := set.Open(testkit.Tree(t, "-- goldset.yaml --\nformat: 1\nname: shop\n"+header+`
-- inbox/cases.yaml --
- {id: waiting, input: one}
- {id: held-typo, input: tree, variant_of: held}
-- dev/cases.yaml --
- {id: open, input: two, must: [{equals: ok}], capability: a}
-- heldout/cases.yaml --
- {id: held, input: three, must: [{equals: ok}], capability: a}
-- sealed/cases.yaml --
- {id: last, input: four, must: [{equals: ok}], capability: a}
`))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestScopes(t *testing.T) {
	s := openSet(t, "")
	for name, c := range map[string]struct {
		scope   Scope
		want    string
		results bool
	}{
		"public":              {Public, "waiting open", true},
		"dev":                 {WorkOn(set.Dev), "waiting open", true},
		"heldout":             {WorkOn(set.Heldout), "held-typo held", false},
		"public and sealed":   {PublicAnd(set.Dev, set.Sealed), "waiting open last", false},
		"holding a variation": {Covering(s, []*set.Case{s.Case("held-typo")}), "waiting held-typo open held", false},
	} {
		covered, withheld := c.scope.Split(s, s.Cases)
		var ids []string
		for _, covered := range covered {
			ids = append(ids, covered.ID)
		}
		if got := strings.Join(ids, " "); got != c.want || len(withheld) != 5-len(ids) || c.scope.SeesResults() != c.results {
			t.Errorf("%s covers %q, want %q; it sees results: %t", name, got, c.want, c.scope.SeesResults())
		}
	}
}

func TestRefusals(t *testing.T) {
	listed := &openSet(t, "heldout: {systems: [bot]}").Header
	own := &openSet(t, "heldout: {systems: [bot]}\nsealed: {systems: [vetted]}").Header
	some := result.Filter{Tags: []string{"a"}}
	for name, c := range map[string]struct {
		err     error
		refusal string // "" if it is allowed
	}{
		"a part of dev":             {MayRun(set.Dev, some), ""},
		"a part of heldout":         {MayRun(set.Heldout, some), "runs whole"},
		"the inbox":                 {MayRun(set.Inbox, result.Filter{}), "never run"},
		"a gate on dev":             {MayGate(set.Dev), "tuned on those cases"},
		"a gate on sealed":          {MayGate(set.Sealed), ""},
		"dev to any system":         {MaySend(listed, set.Dev, "other"), ""},
		"heldout to a listed one":   {MaySend(listed, set.Heldout, "bot"), ""},
		"heldout to another":        {MaySend(listed, set.Heldout, "other"), `"other" is not one`},
		"sealed follows the list":   {MaySend(listed, set.Sealed, "other"), "heldout.systems"},
		"unless it has one its own": {MaySend(own, set.Sealed, "bot"), "sealed.systems"},
	} {
		refused := c.err != nil && fault.KindOf(c.err) == fault.Refusal && strings.Contains(c.err.Error(), c.refusal)
		if c.refusal == "" && c.err != nil || c.refusal != "" && !refused {
			t.Errorf("%s: %v, want %q", name, c.err, c.refusal)
		}
	}
}

func TestWhatARunMayShow(t *testing.T) {
	s := openSet(t, "")
	rows := []result.Row{{Case: &result.Case{ID: "open"}}, {Case: &result.Case{ID: "held"}},
		{Case: &result.Case{ID: "gone"}}}
	for name, c := range map[string]struct {
		run    result.Run
		detail decide.Detail
		shown  bool
		listed int
	}{
		"dev, of which one case is protected since": {result.Run{Drawer: set.Dev}, decide.EveryCase, true, 2},
		"a stopped dev run": {result.Run{Drawer: set.Dev, Unfinished: true}, decide.EveryCase, true,
			2},
		"heldout": {result.Run{Drawer: set.Heldout}, decide.TotalsOnly, true, 0},
		"a stopped look": {result.Run{Drawer: set.Heldout, Unfinished: true}, decide.TotalsOnly,
			false, 0},
		"a shard": {result.Run{Drawer: set.Heldout,
			Shard: result.Shard{Index: 1, Count: 2}}, decide.VerdictOnly, false, 0},
		"verdict only": {result.Run{Drawer: set.Sealed, Look: &result.Look{VerdictOnly: true}},
			decide.VerdictOnly, true, 0},
	} {
		r := &c.run
		r.Rows = rows
		if Detail(r) != c.detail || MayShow(r) != c.shown || len(Rows(s, r)) != c.listed || MayShowCase(s, r, "held") {
			t.Errorf("%s: detail %d, shown %t, %d rows", name, Detail(r), MayShow(r), len(Rows(s, r)))
		}
	}
}
