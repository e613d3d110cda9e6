package web

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// judged has one case that only people can decide, and a system that always answers it alike.
const judged = `-- goldset.yaml --
format: 1
name: shop
people: {ann: domain, bob: domain}
rubric: {tone: Is warm}
systems: {bot: {type: replay, file: replies.jsonl}}
-- dev/cases.yaml --
- {id: broken, input: It came broken, must: [{judge: Apologises, criterion: tone}, Offers a remedy], capability: c}
-- replies.jsonl --
{"id": "broken", "output": "**Sorry**"}
`

func startJudged(t *testing.T) (ann, bob client, run string) {
	c := start(t, testkit.Tree(t, judged), Options{Shared: true})
	return c.as(1), c.as(2), "/run?run=" + c.run("bot").Stored.ID
}

func TestALabelledAnswerKeepsItsAddress(t *testing.T) {
	ann, _, _ := startJudged(t)
	page := ann.get("/label")
	has(t, page, "<strong>Sorry</strong>", "**Sorry**")
	address := ann.find(page, `data-address="([^"]*)"`)
	ann.follow(page, "/label", "verdict", "unsure", "note", "Is that enough?")
	page = ann.click(ann.click(ann.get("/"), "1 answer that you were unsure of"), "It came broken")
	has(t, page, "You were unsure", "Is that enough?</textarea>")
	ann.follow(page, "/label", "verdict", "pass")
	has(t, ann.get(address), "already labelled", `!action="/label"`)
	has(t, ann.get("/"), "!unsure")
	if !ann.run("bot").Complete {
		t.Error("the run is still incomplete")
	}
}

func TestResultsDoNotGiveAwayALabel(t *testing.T) {
	ann, bob, run := startJudged(t)
	ann.follow(ann.get("/label"), "/label", "broken", "2", "note", "No remedy at all")
	has(t, ann.get(run), "Labelled as failing by <bdi>ann</bdi>: No remedy at all", "Offers a remedy", "Not met")
	has(t, ann.get("/report"), "labelled as failing by ann: No remedy at all", "must: Offers a remedy",
		"!no judge is set")
	has(t, ann.get("/agenda"), "It came broken")

	form := bob.get("/label")
	outputs := strings.Replace(run, "/run", "/outputs", 1) + "&case=broken"
	for _, path := range []string{run, outputs, "/agenda", "/report", "/case?case=broken"} {
		has(t, bob.get(path), "your own label is wanted", "!No remedy", "!Fails", "!1 failed")
	}
	has(t, bob.click(bob.get(run), "Show me"), "No remedy at all")
	has(t, bob.get("/label"), "No answer waits for you")
	has(t, bob.follow(form, "/label", "verdict", "fail"), "not blind")
	has(t, bob.read("labels/bob.jsonl"), `"not_blind":true`)
	if labels, err := label.Open(bob.set()); err != nil || labels.Agreement("").Items != 0 {
		t.Errorf("a label that was not blind counts as agreement: %v", err)
	}
}

func TestAnAmbiguousCaseHoldsNoRunOpen(t *testing.T) {
	ann, bob, run := startJudged(t)
	ann.follow(ann.get("/label"), "/label", "verdict", "pass")
	bob.follow(bob.get("/label"), "/label", "verdict", "fail")
	has(t, ann.get(run), "Incomplete")
	page := ann.get("/disagreements")
	has(t, page, "voids 2 labels")
	ann.follow(page, "/status", "status", "ambiguous")
	has(t, ann.get(run), "!Incomplete", "1 ambiguous case")
	if later := ann.run("bot"); !later.Complete {
		t.Errorf("a later run: %s", later.Sentence)
	}
}

func TestOutputsComeBackAfterARewrite(t *testing.T) {
	ann, _, run := startJudged(t)
	ann.follow(ann.get("/label"), "/label", "verdict", "fail")
	page := ann.get("/edit?case=broken")
	has(t, page, "voids 1 label")
	has(t, ann.follow(page, "/edit", "never.text", "Blames the customer"), "No longer counted: 1 label")
	page = ann.get("/label")
	has(t, page, "Blames the customer", "Sorry")
	ann.follow(page, "/label", "verdict", "pass")
	has(t, ann.follow(ann.get(run), "/regrade"), "Graded again", "passes 100.0%", "!Incomplete")
	has(t, ann.follow(ann.get(run), "/regrade"), "graded again already")
}

// twoVersions has 700 cases that both fail, 66 that only the new one passes, and 30 that only the old one does.
func twoVersions() string {
	var cases, old, next strings.Builder
	for i := range 800 {
		fmt.Fprintf(&cases,
			"- {id: c%03d, input: Question %[1]d, must: [{contains: right}], capability: k%d, critical: %t}\n",
			i, i%2, i == 766)
		answer := map[bool]string{true: "right", false: "wrong"}
		fmt.Fprintf(&old, "{\"id\": \"c%03d\", \"output\": \"old %s\"}\n", i, answer[i >= 766])
		fmt.Fprintf(&next, "{\"id\": \"c%03d\", \"output\": \"new %s n%[1]d\"}\n", i, answer[i >= 700 && i < 766 || i >= 796])
	}
	return "-- goldset.yaml --\nformat: 1\nname: two\n" +
		"systems: {old: {type: replay, file: old.jsonl}, new: {type: replay, file: new.jsonl}}\n" +
		"-- heldout/cases.yaml --\n- {id: h, input: Hidden, must: [{contains: right}], capability: k0}\n" +
		"-- dev/cases.yaml --\n" + cases.String() + "-- old.jsonl --\n" + old.String() + "-- new.jsonl --\n" + next.String()
}

func TestEveryChangedCaseOfAComparisonIsReachable(t *testing.T) {
	c := start(t, testkit.Tree(t, twoVersions()), Options{})
	old := c.run("old").Stored.ID
	c.replace("dev/cases.yaml", "Question 0,", "Another question,")
	next := c.run("new").Stored.ID
	form := formOf(c.get("/runs?q=2026-06-01"), "/compare")
	if form.Get("base") != old || form.Get("run") != next {
		t.Errorf("offered for comparing: %v", form)
	}
	page := c.get("/compare?" + form.Encode())
	has(t, page, "Regressed (30)", "Improved (66)", "Critical failures (1)", "Fail in both (699)", "799 cases in common")
	listed := 0
	for page = c.click(page, "Improved"); ; page = c.click(page, "Next") {
		listed += strings.Count(page, "<article")
		has(t, page, "old wrong", "new right")
		if !strings.Contains(page, ">Next") {
			break
		}
	}
	if listed != 66 {
		t.Errorf("%d improved cases are listed", listed)
	}
	has(t, c.get("/compare?show=improved&capability=k1&"+form.Encode()), "33 of 66 cases")
	has(t, c.get("/run?q=N123&run="+next), "1 of 730 cases", "Question 123")
	has(t, c.get("/report?"+form.Encode()), "improved (66)", "regressed (30)", "1 critical, 30 regressed", "66 improved")
	has(t, c.get("/report?rank=1&run="+old+"&run="+next+"&run="+c.run("old").Stored.ID), "Ranking")
	c.run("new")
	has(t, c.click(c.get("/agenda"), "See all 730"), "1 to 25 of 730")
}

func TestPagesAgreeOnWhatStopsARelease(t *testing.T) {
	testkit.Slow(t)
	c := start(t, testkit.Tree(t, twoVersions()), Options{})
	plan, err := c.session().PlanGate(t.Context(), measure.GateOptions{Baseline: "old", Candidate: "new"})
	if err == nil {
		_, err = plan.Execute(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range []string{c.get("/runs"), c.get("/agenda"), c.click(c.get("/runs"), "The run that decided it")} {
		has(t, page, `<span class="tag fail">FAIL</span>`, "c766")
	}
	run := "?run=" + c.run("new").Stored.ID
	check := func(want string) {
		t.Helper()
		has(t, c.get("/run"+run), want+"Stops a release")
		has(t, c.get("/agenda"), want+"Stops a release")
		has(t, c.get("/report"+run), want+`data-standing="critical"`)
	}
	check("")
	for _, change := range [][]string{{"/edit", "never.text", "Guesses"}, {"/status", "status", "retired"}} {
		page := c.follow(c.get("/edit?case=c766"), change[0], change[1:]...)
		check("!")
		c.undo(page)
		check("")
	}
}

func TestSolvingIsBlindAndTheFirstAnswerStands(t *testing.T) {
	c := startShop(t, "")
	s := c.set()
	attempts, err := label.ReadAttempts(s)
	if err == nil {
		_, err = attempts.DrawCases("tester", []set.Drawer{set.Dev}, s.In(set.Dev), 2, 1)
	}
	if err != nil {
		t.Fatal(err)
	}
	c.get("/case?case=late")
	first := c.get("/solve")
	has(t, first, "What is the fee?", "1 to go", "!12 euros")
	colleagues := c.as(1).get(c.find(first, `data-address="([^"]*)"`))
	c.follow(first, "/solve", "answer", "No idea")
	has(t, c.submit(http.StatusConflict, first, "/solve", "answer", "12 euros"), "only the first answer counts")
	c.as(1).submit(saved, colleagues, "/solve", "answer", "12 euros")

	c = start(t, c.server.dir, Options{Shared: true})
	page := c.get("/solve")
	has(t, page, "Was your answer right all the same?", "No idea")
	page = c.undo(c.follow(page, "/solve/review", "conditions", "fair"))
	c.follow(page, "/solve/review", "conditions", "wrong")
	page = c.follow(c.undo(c.follow(c.get("/solve"), "/solve", "do", "unsolvable")), "/solve", "do", "unsolvable", "note",
		"No terms")
	has(t, page, "no case to solve")
	has(t, c.click(c.click(c.get("/audit"), "See why"), "Money back"), "could not answer this", "No terms")
	if attempts, err = label.ReadAttempts(s); err != nil || attempts.InvalidShare(attempts.Draws[0]).Rate != 1 {
		t.Errorf("both first attempts count against their cases, but: %+v, %v", attempts.All, err)
	}
}

func TestASlowPageHoldsNobodyUp(t *testing.T) {
	ann, bob, run := startJudged(t)
	ann.get("/")
	reading, finish := make(chan bool), make(chan bool)
	stored := ann.server.snapshot.runs
	gates := stored.gates
	var first atomic.Bool
	stored.gates = func() (gate.Decisions, error) {
		if first.CompareAndSwap(false, true) {
			close(reading)
			<-finish
		}
		return gates()
	}
	var slow sync.WaitGroup
	slow.Go(func() { ann.send(getRequest(run)) })
	<-reading
	bob.get(run)
	bob.follow(bob.get("/label"), "/label", "verdict", "pass")
	bob.follow(bob.get("/edit?case=broken"), "/edit", "never.text", "Guesses")
	close(finish)
	slow.Wait()
}
