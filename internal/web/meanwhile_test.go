package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/testkit"
)

func TestNothingIsRememberedOfACaseThatIsHeldOut(t *testing.T) {
	c := startShop(t, "")
	c.follow(c.get("/edit?case=fee"), "/edit", "never.text", "Haggles")
	preview := c.upload("desk.csv", "Question,Capability\nHUSHED row,orders\n")
	sheet := "/upload?file=" + formOf(preview, "/import").Get("file")
	c.follow(preview, "/import", "do", "import")
	editor := func(request string) string {
		return c.get("/edit?case=" + c.find(c.read("inbox/orders.yaml"), `id: (\S+)\s+input: `+request))
	}
	edited := c.follow(editor("HUSHED row"), "/edit", "must.text", "Greets")
	c.follow(c.get("/add"), "/add", "input", "HUSHED addition", "capability", "orders")
	c.submit(saved, editor("HUSHED addition"), "/edit", "must.text", "Thanks them")
	colleague := c.as(1)
	colleague.follow(colleague.get("/deal?dev=0&heldout=1&keep=0"), "/deal")

	has(t, c.get("/"), "has since been held out", "What is the fee?", "!HUSHED")
	has(t, c.get(sheet), "no longer at hand", "!HUSHED")
	undo := c.find(edited, `name="decision" value="([^"]*)"`)
	has(t, c.submit(http.StatusConflict, edited, "/undo", "decision", undo), "held out", "!HUSHED")
	colleague.undo(colleague.get("/"))
	has(t, c.get("/"), "HUSHED row")
}

func TestAFormAsksBeforeItIsSavedOnAnotherBranch(t *testing.T) {
	testkit.Program(t, "git")
	c := startShop(t, "")
	run := func(args ...string) {
		if _, err := git.Run(t.Context(), c.server.dir, args...); err != nil {
			t.Fatal(err)
		}
	}
	run("init", "--initial-branch", "main")
	page := c.get("/edit?case=fee")
	run("checkout", "-b", "other")
	page = c.submit(http.StatusConflict, page, "/edit", "never.text", "Haggles\r\na \"lot\"")
	has(t, page, "<bdi>main</bdi>", "Save it on the branch “<bdi>other</bdi>”", `bubble">Haggles`)
	has(t, c.read("dev/cases.yaml"), "!Haggles")
	has(t, c.follow(page, "/edit"), "Saved")
	if never := c.set().Case("fee").Never; len(never) != 1 || never[0].Text != "Haggles\na \"lot\"" {
		t.Errorf("saved: %v", never)
	}
}

func TestKeepingTheirVersionKeepsMyOtherChanges(t *testing.T) {
	c := startShop(t, "")
	overlap := func(theirs string, never string) string {
		page := c.get("/edit?case=fee")
		mine := formOf(page, "/edit", "never.text", never)
		mine["must.text"][0] = "99 euros"
		c.replace("dev/cases.yaml", c.set().Case("fee").Must[0].Text, theirs)
		return c.follow(c.expect(http.StatusConflict, postRequest("/edit", mine)), "/edit/theirs")
	}
	has(t, overlap("13 euros", ""), "Their version is kept")
	has(t, c.read("dev/cases.yaml"), "13 euros", "!verified")
	has(t, overlap("14 euros", "Haggles"), "Saved")
	has(t, c.read("dev/cases.yaml"), "14 euros", "Haggles", "!99 euros")

	page := c.get("/edit?case=fee")
	c.replace("dev/cases.yaml", "the fee?", "the fine?")
	page = c.submit(http.StatusConflict, page, "/edit", "never.text", "Guesses", "labelled-by", "dana")
	c.follow(page, "/edit/theirs")
	has(t, c.read("dev/cases.yaml"), "the fine?", "labelled_by: dana", "!Guesses")
}

func TestAGatesBannerSaysWhatHasChangedSince(t *testing.T) {
	c := start(t, testkit.Tree(t, `-- goldset.yaml --
format: 1
name: shop
people: {ann: domain}
capabilities: {c: All}
gate: {margin: 0.99}
systems: {old: {type: replay, file: old.jsonl}, new: {type: replay, file: new.jsonl}}
-- heldout/cases.yaml --
- {id: h, input: Hidden, must: [Greets], capability: c, critical: true}
-- old.jsonl --
{"id": "h", "output": "Hello"}
-- new.jsonl --
{"id": "h", "output": "Go away"}
`), Options{})
	plan, err := c.session().PlanGate(t.Context(), measure.GateOptions{Baseline: "old", Candidate: "new"})
	if err == nil {
		_, err = plan.Execute(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	has(t, c.get("/runs"), "INCONCLUSIVE", "!Changed since")
	var o Options
	o.Queue.Drawer = "heldout"
	labeller := start(t, c.server.dir, o)
	for page := labeller.get("/label"); strings.Contains(page, `action="/label"`); {
		page = labeller.follow(page, "/label", "verdict", "fail")
	}
	c.follow(c.get("/set"), "/capability", "name", "greetings")
	run := c.click(c.get("/runs"), "The run that decided it")
	for _, page := range []string{c.get("/runs"), c.get("/agenda"), run} {
		has(t, page, ">FAIL<", "Changed since", "The cases in heldout have changed since these runs",
			"On 2026-06-01 the gate&#39;s decision was INCONCLUSIVE")
	}
	has(t, run, "!The run that decided it")
	has(t, c.click(run, "The comparison"), "The run that decided it", "!The comparison")
}

func TestEarlierResultsSayThatTheirCasesHaveChanged(t *testing.T) {
	c := start(t, testkit.Tree(t, `-- goldset.yaml --
format: 1
name: shop
systems: {bot: {type: replay, file: bot.jsonl}}
-- dev/cases.yaml --
- {id: a, input: First, must: [{contains: one}], capability: c}
- {id: b, input: Second, must: [{contains: two}], capability: c}
-- bot.jsonl --
{"id": "a", "output": "one"}
{"id": "b", "output": "three"}
`), Options{})
	first, second := c.run("bot").Stored.ID, c.run("bot").Stored.ID
	comparison := "/compare?base=" + first + "&run=" + second
	has(t, c.get(comparison), "!as they were")
	has(t, c.follow(c.get("/case?case=b"), "/status", "status", "ambiguous"), "Earlier runs keep it", "!Outdated")
	has(t, c.get(comparison+"&show=all"), "go by the cases as they were", "Marked ambiguous")
	page := c.get("/run?run=" + first)
	has(t, page, "passes 50.0%", "Marked ambiguous")
	page = c.follow(page, "/regrade")
	has(t, page, "passes 100.0%", "!Grade these answers again")
	offered := formOf(c.get("/runs"), "/compare")
	if base := offered.Get("base"); base == first || base == second || offered.Get("run") != second {
		t.Errorf("after regrading %s, offered for comparing: %v", first, offered)
	}

	c.follow(c.get("/edit?case=a"), "/edit", "never.text", "Guesses")
	c.run("bot")
	if outdated := strings.Count(c.get("/case?case=a"), "Outdated"); outdated != 3 {
		t.Errorf("%d of the 4 results are marked, want 3", outdated)
	}
}

func TestARunLeadsToTheAnswersThatWait(t *testing.T) {
	ann, _, run := startJudged(t)
	ann.follow(ann.click(ann.get(run), "Label the answers that wait"), "/label", "verdict", "unsure")
	has(t, ann.click(ann.get(run), "Label the answers that wait"), "Label · Unsure", "It came broken")
}

func TestHealthAccountsForTheCasesThatItCannotShow(t *testing.T) {
	c := startShop(t, "")
	page := c.get("/audit")
	has(t, page, "3 cases, of which 1 held out", "goldset fill --labelled-by NAME", "goldset fill --origin KIND")
	list := c.click(page, "Say who</a>")
	has(t, list, "2 cases found")
	form := c.click(list, "What is the fee?")
	has(t, c.submit(http.StatusUnprocessableEntity, form, "/edit"), "nothing was saved", "who wrote the conditions")
	has(t, c.read("dev/cases.yaml"), "!verified")
	has(t, c.follow(form, "/edit", "labelled-by", "support-lead"), "1 case found")
}
