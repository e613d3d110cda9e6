package results

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/promptfoo"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// IsPromptfoo recognises the results of any version, as JSON or JSONL.
func IsPromptfoo(src *exchange.Source) bool {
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
	run       *draft
	c         result.Case
	verdict   check.Verdict
	numbers   []doc.Node
	unchecked bool // it passed with no assertion
}

// ReadPromptfoo reads a run for each pair of a provider and a prompt.
func (r *Reader) ReadPromptfoo() error {
	var trials []promptfooTrial
	first := len(r.order)
	err := r.src.EachValue(func(n *doc.Node) error {
		started, err := r.src.Time(cmp.Or(n.At("results", "timestamp"), n.At("timestamp")))
		rows := promptfooRows(n)
		slices.SortStableFunc(rows, func(a, b doc.Node) int { return cmp.Compare(promptIndex(&a), promptIndex(&b)) })
		for i := 0; err == nil && i < len(rows); i++ {
			var trial promptfooTrial
			trial, err = r.promptfooRow(&rows[i], started)
			trials = append(trials, trial)
		}
		return err
	})
	if err != nil {
		return err
	}
	numberPrompts(r.order[first:])
	return r.addPromptfoo(trials)
}

func promptIndex(row *doc.Node) int {
	i, _ := strconv.Atoi(row.At("promptIdx").AsText())
	return i
}

func (r *Reader) promptfooRow(row *doc.Node, started time.Time) (t promptfooTrial, err error) {
	if !row.At("success").Is(doc.Bool) {
		return t, r.src.Fail(row.Line, "this is not a row of promptfoo's results: it has no success")
	}
	provider := cmp.Or(row.At("provider").Either("label", "id"), row.At("provider")).AsText()
	if address, err := url.Parse(provider); err == nil && address.Host != "" { // the rest may hold a key
		provider = address.Host + address.Path
	}
	prompt := row.At("prompt").Either("label", "display").AsText()
	system := result.System{Name: provider, Fingerprint: set.SumJSON([]string{provider, prompt, started.String()})}
	t.run = r.draftOf(fmt.Sprint(promptIndex(row), " ", system.Fingerprint), system, started)
	t.run.grader = r.graderName("success")
	t.c = promptfooCase(row)
	t.unchecked = isTrue(row.At("success")) && len(row.At("testCase", "assert").AsList()) == 0
	if vars := cmp.Or(row.At("vars"), row.At("testCase", "vars")); vars != nil {
		r.protected.checkInputs(t.c.ID, append(slices.Clone(vars.Members()), *vars)...)
	}
	score := row.At("success")
	t.numbers = slices.Clone(row.At("namedScores").Members())
	r.deciding = r.scorer
	switch {
	case promptfooCrashed(row):
		score = nil
	case r.scorer != "":
		t.run.grader = r.graderName(r.scorer)
		score = row.At("namedScores", r.scorer)
	case r.least != nil:
		score = row.At("score")
		t.numbers = append(t.numbers, score.AsList()...)
	}
	t.verdict, err = r.verdict(score)
	return t, err
}

// promptfooCrashed tells an error of the provider or a grader from a failed assertion, which sets error too.
func promptfooCrashed(row *doc.Node) bool {
	const assertionFailed, providerFailed = "1", "2" // old versions give no reason
	reason := row.At("failureReason").AsText()
	unanswered := !isTrue(row.At("success")) && (row.At("response", "output") == nil || row.At("response", "error") != nil)
	graderFailed := func(component doc.Node) bool { return isTrue(component.At("metadata", "graderError")) }
	return reason == providerFailed || reason != assertionFailed && unanswered ||
		slices.ContainsFunc(row.At("gradingResult", "componentResults").AsList(), graderFailed)
}

func isTrue(n *doc.Node) bool { return n.AsText() == "true" }

// promptfooCase tells a test by its content: each repeat has a new testIdx, and a row's id is random.
func promptfooCase(row *doc.Node) result.Case {
	test := cmp.Or(row.At("testCase"), row)
	vars := lists.Keep(cmp.Or(row.At("vars"), test.At("vars")).Members(), func(v doc.Node) bool {
		return !strings.HasPrefix(v.Key, "_") && v.Key != "sessionId" // promptfoo's own, which change from run to run
	})
	var checks []doc.Node
	for _, key := range []string{"assert", "threshold"} {
		if check := test.At(key); check != nil {
			checks = append(checks, *check)
		}
	}
	input := (&doc.Node{Kind: doc.Mapping, Items: vars}).JSON()
	c := result.Case{ID: promptfoo.ID(test), Capability: exchange.Capability(test.At("metadata"))}
	c.InputDigest = set.SumJSON(input)
	c.Digest = set.SumJSON([]doc.JSON{input, (&doc.Node{Kind: doc.Mapping, Items: checks}).JSON()})
	if embedded, _ := exchange.EmbeddedIn(test.At("metadata")); embedded != nil {
		c.ID, c.Family = embedded.Case.ID, embedded.Case.Anchor()
	}
	c.ID = cmp.Or(c.ID, "test-"+c.InputDigest.Short())
	return c
}

// addPromptfoo tells apart the tests that share a description or their vars.
func (r *Reader) addPromptfoo(trials []promptfooTrial) error {
	digests := map[string]set.Digest{}
	shared := map[string]bool{}
	for _, t := range trials {
		if digest, seen := digests[t.c.ID]; seen && digest != t.c.Digest {
			shared[t.c.ID] = true
		}
		digests[t.c.ID] = t.c.Digest
	}
	if unchecked := lists.Count(trials, func(t promptfooTrial) bool { return t.unchecked }); unchecked > 0 {
		r.warn("%s passed with no assertion on record", phrase.Count(unchecked, "row"))
	}
	noVars := set.SumJSON(doc.JSON("{}"))
	if len(trials) > 1 && !slices.ContainsFunc(trials, func(t promptfooTrial) bool { return t.c.InputDigest != noVars }) {
		r.warn("its rows have no vars, so tests with the same description and assertions count as repeats of one")
	}
	if r.scorer != "" && !slices.ContainsFunc(trials, func(t promptfooTrial) bool { return t.verdict != check.Error }) {
		return fault.Bad("%s: no row has a metric named %q", r.src.Name, r.scorer)
	}
	for _, t := range trials {
		if shared[t.c.ID] {
			t.c.ID += "-" + t.c.Digest.Short()
		}
		if err := r.add(t.run, t.c, t.verdict, t.numbers...); err != nil {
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
