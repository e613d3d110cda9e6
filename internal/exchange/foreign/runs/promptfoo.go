package runs

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/carry"
	"github.com/goldset/goldset/internal/exchange/foreign/promptfoo"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

func isPromptfooResults(src *exchange.Source) bool {
	if !src.IsJSON() {
		return false
	}
	rows := promptfooRows(src.First())
	return src.First().At("evalId") != nil || len(rows) > 0 && rows[0].At("success").Is(doc.Bool) &&
		(rows[0].At("testCase") != nil || rows[0].At("prompt", "raw") != nil)
}

// promptfooRows returns the rows of a results file of any version, or a line of JSONL itself.
func promptfooRows(n *doc.Node) []doc.Node {
	return cmp.Or(n.At("results", "results"), n.At("results"), n).AsList()
}

// promptfooTrial is a row. Its case gets an id once all rows are known.
type promptfooTrial struct {
	run     *draft
	c       result.Case
	verdict check.Verdict
	free    bool // it passed with no assertion
}

func (r *reader) promptfoo() error {
	var trials []promptfooTrial
	first := len(r.order)
	for n, err := range r.src.Values() {
		if err != nil {
			return err
		}
		started, err := r.src.Time(cmp.Or(n.At("results", "timestamp"), n.At("timestamp")))
		if err != nil {
			return err
		}
		rows := promptfooRows(n)
		slices.SortStableFunc(rows, func(a, b doc.Node) int { return cmp.Compare(column(&a), column(&b)) })
		for i := range rows {
			trial, err := r.promptfooRow(&rows[i], started)
			if err != nil {
				return err
			}
			trials = append(trials, trial)
		}
	}
	numberPrompts(r.order[first:])
	return r.addPromptfoo(trials)
}

func column(row *doc.Node) int {
	i, _ := strconv.Atoi(row.At("promptIdx").AsText())
	return i
}

func (r *reader) promptfooRow(row *doc.Node, started time.Time) (t promptfooTrial, err error) {
	if !row.At("success").Is(doc.Bool) {
		return t, r.src.Fail(row.Line, "this is not a row of promptfoo's results: it has no success")
	}
	provider := cmp.Or(row.At("provider").Either("label", "id"), row.At("provider")).AsText()
	if address, err := url.Parse(provider); err == nil && address.Host != "" { // the rest may hold a key
		provider = address.Host + address.Path
	}
	prompt := row.At("prompt").Either("label", "display").AsText()
	system := result.System{Name: provider, Fingerprint: set.SumJSON([]string{provider, prompt, started.String()})}
	t.run = r.draft(strconv.Itoa(column(row))+" "+string(system.Fingerprint), system, started)
	t.run.grader, t.c = r.graderName("success"), promptfooCase(row)
	if vars := cmp.Or(row.At("vars"), row.At("testCase", "vars")); vars != nil {
		r.guard.checkInputs(t.c.ID, append(slices.Clone(vars.Members()), *vars)...)
	}
	t.free = isTrue(row.At("success")) && len(row.At("testCase", "assert").AsList()) == 0
	switch reason := row.At("failureReason").AsText(); {
	// error is set on a failed assertion too, and old versions give no reason.
	case reason == "2", reason != "1" && !isTrue(row.At("success")) && (row.At("response", "output") == nil || row.At("response", "error") != nil),
		slices.ContainsFunc(row.At("gradingResult", "componentResults").AsList(), func(c doc.Node) bool { return isTrue(c.At("metadata", "graderError")) }):
		t.verdict = check.Error
	case r.scorer != "":
		t.run.grader = r.graderName(r.scorer)
		t.verdict, err = r.verdict(row.At("namedScores", r.scorer))
	case r.least != nil:
		t.verdict, err = r.verdict(row.At("score"))
	default:
		t.verdict, err = r.verdict(row.At("success"))
	}
	return t, err
}

func isTrue(n *doc.Node) bool { return n.AsText() == "true" }

// promptfooCase tells a test by its content: each repeat has a new testIdx, and a row's id is random.
func promptfooCase(row *doc.Node) result.Case {
	test := cmp.Or(row.At("testCase"), row)
	var vars, checks []doc.Node
	for _, v := range cmp.Or(row.At("vars"), test.At("vars")).Members() {
		if !strings.HasPrefix(v.Key, "_") && v.Key != "sessionId" { // promptfoo's own, which change from run to run
			vars = append(vars, v)
		}
	}
	for _, key := range []string{"assert", "threshold"} {
		if check := test.At(key); check != nil {
			checks = append(checks, *check)
		}
	}
	input := (&doc.Node{Kind: doc.Mapping, Items: vars}).JSON()
	c := result.Case{ID: promptfoo.ID(test), Capability: carry.Capability(test.At("metadata")), InputDigest: set.SumJSON(input)}
	c.Digest = set.SumJSON([]doc.JSON{input, (&doc.Node{Kind: doc.Mapping, Items: checks}).JSON()})
	if parcel, _ := carry.Unpack(test.At("metadata")); parcel != nil {
		c.ID, c.Family = parcel.Case.ID, parcel.Case.Anchor()
	}
	c.ID = cmp.Or(c.ID, "test-"+c.InputDigest.Short())
	return c
}

// addPromptfoo tells apart the tests that share a description or their vars.
func (r *reader) addPromptfoo(trials []promptfooTrial) error {
	digests, shared, inputs := map[string]set.Digest{}, map[string]bool{}, map[set.Digest]bool{}
	free := 0
	for _, t := range trials {
		if t.free {
			free++
		}
		if digest, seen := digests[t.c.ID]; seen && digest != t.c.Digest {
			shared[t.c.ID] = true
		}
		digests[t.c.ID], inputs[t.c.InputDigest] = t.c.Digest, true
	}
	if free > 0 {
		r.note("%s passed with no assertion on record", phrase.Count(free, "row"))
	}
	if len(trials) > 1 && len(inputs) == 1 && inputs[set.SumJSON(doc.JSON("{}"))] {
		r.note("its rows have no vars, so tests with the same description and assertions count as repeats of one")
	}
	if r.scorer != "" && !slices.ContainsFunc(trials, func(t promptfooTrial) bool { return t.verdict != check.Error }) {
		return fault.Bad("%s: no row has a metric named %q", r.src.Name, r.scorer)
	}
	for _, t := range trials {
		if shared[t.c.ID] {
			t.c.ID += "-" + t.c.Digest.Short()
		}
		if err := r.add(t.run, t.c, t.verdict); err != nil {
			return err
		}
	}
	return nil
}

// numberPrompts names the runs of a provider that has several prompts.
func numberPrompts(drafts []*draft) {
	total, seen := map[string]int{}, map[string]int{}
	for _, d := range drafts {
		total[d.system.Name]++
	}
	for _, d := range drafts {
		if name := d.system.Name; total[name] > 1 {
			seen[name]++
			d.system.Name += "-prompt-" + strconv.Itoa(seen[name])
		}
	}
}
