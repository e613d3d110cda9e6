package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

const commented = `-- dev/more.yaml --
- id: open
  input: Open on Sunday?
  must:
    # from the manager
    - Says no # firmly
    # from the lawyer
    - Names the hours # all of them
  never:
    - Apologises
    # - Jokes
  capability: orders
  status: smoke # the first thing that people ask
`

func TestEditsThatDoNotOverlapAreMerged(t *testing.T) {
	c := startShop(t, commented)
	page := c.get("/edit?case=open")
	c.replace("dev/more.yaml", "Says no #", "Says no at once #")
	c.replace("dev/more.yaml", "capability: orders", "capability: refunds")
	form := formOf(page, "/edit", "never.text", "Haggles", "critical", "on")
	form["must.text"][1] = "Names Monday's hours"
	has(t, c.followRequest(postRequest("/edit", form)), "meanwhile is kept too")
	has(t, c.read("dev/more.yaml"), "Says no at once # firmly", "Names Monday's hours # all of them", "Haggles",
		"capability: refunds", "critical: true")
}

func TestConditionsAreNotSavedForAnotherRequest(t *testing.T) {
	c := startShop(t, commented)
	page := c.get("/edit?case=open")
	c.replace("dev/more.yaml", "Sunday?", "Friday?")
	has(t, c.submit(http.StatusConflict, page, "/edit", "never.text", "Haggles"), "<mark>Friday?", "Haggles</textarea>")
	has(t, c.read("dev/more.yaml"), "!Haggles")
}

func TestCommentsStayWithTheirCondition(t *testing.T) {
	c := startShop(t, commented)
	before := c.read("dev/more.yaml")
	form := formOf(c.get("/edit?case=open"), "/edit")
	form["must.text"][0], form["must.text"][1], form["never.text"][0] = "", "Names the week's hours", ""
	page := c.followRequest(postRequest("/edit", form))
	has(t, c.read("dev/more.yaml"), "# from the lawyer\n    - Names the week's hours # all of them", "!manager", "!firmly",
		"# - Jokes", "!Apologises")
	c.undo(page)
	if after := c.read("dev/more.yaml"); after != before {
		t.Errorf("after undoing:\n%s", after)
	}
}

func TestAStatusSurvivesRetiring(t *testing.T) {
	c := startShop(t, commented)
	before := c.read("dev/more.yaml")
	page := c.follow(c.get("/case?case=open"), "/status", "status", "retired")
	has(t, page, "Smoke case", "Retired")
	c.follow(page, "/status", "status", "")
	if after := c.read("dev/more.yaml"); after != before {
		t.Errorf("after bringing it back:\n%s", after)
	}
}

func TestTheEditorRefusesWhatLintWould(t *testing.T) {
	c := startShop(t,
		"-- dev/more.yaml --\n- {id: x, input: Refund!, must: [{tool: issue_refund}], capability: refunds}\n")
	page := c.get("/inbox?case=blank")
	has(t, page, `<button type="button">issue_refund</button>`)
	for want, typed := range map[string][]string{
		"No answer can meet both":      {"must.text", "Is rude"},
		"is not the name of an action": {"must.text", "Looks the order up", "must.kind", "tool"},
		"Choose where the case came":   {"origin.ref", "T-1"},
		"2027-01-01 is in the future":  {"origin.kind", "traffic", "origin.date", "2027-01-01"},
	} {
		has(t, c.submit(http.StatusUnprocessableEntity, page, "/edit", typed...), want, "data-unsaved")
		has(t, c.expect(http.StatusOK, postRequest("/try", formOf(page, "/edit", typed...))), want)
	}
	has(t, c.expect(http.StatusOK, postRequest("/try", formOf(page, "/edit", "must.text", "refnd", "must.kind", "tool"))),
		"No system is known to have an action named")
	has(t, c.follow(page, "/edit", "never.text", "Guesses"), "an answer that says nothing would pass",
		"where this case came")
}

func TestARequestIsCorrected(t *testing.T) {
	c := startShop(t, "-- dev/more.yaml --\n"+
		"- {id: x, input: {text: ' Helo ', n: 1.50, tone: cold}, must: [Greets], capability: orders}\n")
	c.follow(c.get("/edit?case=x"), "/edit", "input", "warm")
	has(t, c.read("dev/more.yaml"), "{text: ' Helo ', n: 1.50, tone: warm}")
	has(t, c.read("goldset.yaml"), "version: 2")
	c.follow(c.get("/edit?case=fee"), "/edit", "input", "What does it cost?")
	has(t, c.read("dev/cases.yaml"), "What does it cost?", "!labelled_by")
}

func TestEveryDecisionOnTheSetCanBeUndone(t *testing.T) {
	testkit.Slow(t)
	const more = `-- inbox/more.yaml --
- {id: a, variant_of: fee, input: What is the feee?} # a typo
- {id: old, input: Open on Sunday?, must: [Says no], capability: orders, expires: 2026-01-01}
`
	for name, step := range map[string][]string{
		"accept":   {"/inbox?case=a", "/variant", "do", "accept"},
		"reject":   {"/inbox?case=a", "/variant", "do", "reject"},
		"contrast": {"/inbox?case=a", "/variant", "do", "contrast", "must.kind", "judge", "must.text", "Asks"},
		"confirm":  {"/inbox?case=old", "/confirm"},
		"retire":   {"/case?case=fee", "/status", "status", "retired", "note", "Gone"},
		"add":      {"/add", "/add", "input", "Hello", "do", "another"},
		"rename":   {"/set", "/capability", "name", "returns"},
		"owner":    {"/set", "/owner", "name", "someone"},
		"review":   {"/set", "/reviewed"},
		"deal":     {"/deal", "/deal"},
	} {
		t.Run(name, func(t *testing.T) {
			c := startShop(t, more)
			state := func() string {
				s := c.set()
				s.Header.Version = 0
				versions := map[string]curate.CaseVersion{}
				for _, one := range s.Cases {
					versions[one.ID] = curate.VersionOf(one)
				}
				return fmt.Sprint(set.SumJSON(s.Header), versions)
			}
			before, page := state(), c.get(step[0])
			page = c.follow(page, step[1], step[2:]...)
			if state() == before {
				t.Fatal("nothing changed")
			}
			has(t, c.undo(page), "Taken back")
			if after := state(); after != before {
				t.Errorf("after undoing: %s, want %s", after, before)
			}
		})
	}
}

func TestAnUndoLeavesALaterChangeAlone(t *testing.T) {
	c := startShop(t, "")
	page := c.follow(c.get("/edit?case=fee"), "/edit", "never.text", "Haggles")
	c.replace("dev/cases.yaml", "12 euros", "15 euros")
	has(t, c.submit(http.StatusConflict, page, "/undo", "decision", c.find(page, `name="decision" value="([^"]*)"`)),
		"cannot be undone")
	has(t, c.read("dev/cases.yaml"), "15 euros", "Haggles")
}

func TestEveryFormIsForOnePersonAndIsTakenOnce(t *testing.T) {
	c := startShop(t, "")
	for path, w := range c.crawl() {
		page := w.Body.String()
		if forms := strings.Count(page, `method="post"`); strings.Count(page, `name="shown-to" value="tester"`) != forms {
			t.Errorf("%s has a form that names no person", path)
		}
	}
	page := c.get("/case?case=fee")
	has(t, c.as(1).submit(http.StatusConflict, page, "/status", "status", "retired", "note", "Mine"), "opened for tester",
		"Mine")
	has(t, c.read("dev/cases.yaml"), "!Mine")

	page = c.get("/add")
	for range 2 {
		has(t, c.follow(page, "/add", "input", "Hello"), "Added.", "Undo")
	}
}

func TestASecondOpinionCanBeTakenBack(t *testing.T) {
	c := startShop(t, "")
	compared := c.follow(c.get("/opinion"), "/opinion", "answer", "No idea")
	marked := c.follow(compared, "/opinion/mark", "agrees", "no")
	has(t, c.get("/"), "1 disagreement")
	has(t, c.undo(marked), "Do the two of you agree?")
	has(t, c.get("/"), "!1 disagreement")
	has(t, c.undo(compared), "0 done, 1 to go")
	has(t, c.as(1).get("/opinion"), "0 done, 2 to go")
}

func TestARemarkIsPartedByWhomItIsFor(t *testing.T) {
	for text, want := range map[string]message{
		"the date is in the future":                {"The date is in the future.", ""},
		"They differ. Compare them with --common.": {"They differ.", "Compare them with --common."},
		"it is a copy; `goldset burn` moves it":    {"It is a copy.", "`goldset burn` moves it."},
		"`goldset lint` lists them":                {"", "`goldset lint` lists them."},
	} {
		if got := splitMessage(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestMarkdownFetchesNothingAndHidesNothing(t *testing.T) {
	for answer, want := range map[string][]string{
		"| a | b |\n|--:|---|\n| 1 | 2 |":              {"<table>", `<td align="right">1</td>`, "!style"},
		"```go\nif a < b {}\n```":                      {"<pre><code", "if a &lt; b {}"},
		"**x** <script>alert(1)</script> <!-- y -->":   {"<strong>x", "&lt;script&gt;", "&lt;!-- y --&gt;", "!<script"},
		"# t\n![a](http://x.example/a.png) [b](/?k=1)": {"<h3>t", "![a](http://x.example/a.png)"[1:], "!<img", "!<a "},
		"- 2*3*4 is **24**\n\n[r]: http://x.example":   {"2*<em>3</em>*4", "[r]: http://x.example"},
	} {
		has(t, string(markdownOf(answer)), want...)
	}
	for _, plain := range []string{"Hello.\n\nBye <b>now</b>.", "2*3*4", strings.Repeat("- a\n", longestMarkdown)} {
		if got := markdownOf(plain); got != "" {
			t.Errorf("%.20q was laid out as %.50s", plain, got)
		}
	}
}

func TestSearchIgnoresAccentsAndQuotes(t *testing.T) {
	c := startShop(t, "-- inbox/more.yaml --\n- {id: x, input: Le café «Zoë’s» est fermé}\n")
	for _, query := range []string{"CAFE ferme", `"zoe's"`, "Zoës"} {
		has(t, c.get("/cases?q="+url.QueryEscape(query)), "1 case found")
	}
}
