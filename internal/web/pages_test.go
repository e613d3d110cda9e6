package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/goldset/goldset/internal/set"
)

const saved = http.StatusSeeOther

func TestAnEditLeavesOtherConditionsUntouched(t *testing.T) {
	c := startShop(t, "")
	before := c.set().Case("late").Digest
	c.submit(saved, c.get("/edit?case=late"), "/edit", "do", "insist")
	if s := c.set(); s.Case("late").Digest != before || s.Header.Version != 1 {
		t.Errorf("saving without a change altered what is measured:\n%s", c.read("dev/cases.yaml"))
	}
	c.submit(saved, c.get("/edit?case=late"), "/edit", "never.text", "guarantee", "never.kind", "contains")
	_, original, _ := strings.Cut(shop, "- id: late")
	original, _, _ = strings.Cut(original, "  solution:")
	has(t, c.read("dev/cases.yaml"), original, "contains: guarantee", "solution: {output: No, tool_calls: []}",
		"labelled_by: tester")
	has(t, c.read("goldset.yaml"), "version: 2")
}

func TestFinishingACase(t *testing.T) {
	c := startShop(t, "-- inbox/more.yaml --\n"+
		"- {id: half, input: Hi, capability: orders, must: [Greets], todo: [first, second]}\n")
	page := c.get("/inbox?case=blank")
	has(t, page, "proposed this")
	typed := []string{"must.text", "Friday", "must.kind", "contains", "answer", "On Monday.", "do", "save"}
	has(t, c.expect(http.StatusOK, postRequest("/try", formOf(page, "/edit", typed...))), "would fail")
	page = c.submit(http.StatusOK, page, "/edit", typed...)
	has(t, page, "your own answer fails", "On Monday.")
	has(t, c.read("inbox/new.yaml"), "!Friday")
	c.submit(saved, page, "/edit", "answer", "On Friday.", "do", "save")
	has(t, c.read("inbox/new.yaml"), "contains: Friday", "On Friday.", "!classified_by")

	has(t, c.submit(http.StatusUnprocessableEntity, c.get("/inbox"), "/edit", "must.text", "twelve", "must.kind",
		"number"), "twelve</textarea>")
	c.submit(saved, c.get("/inbox"), "/edit", "settled", todoID("first"), "must.text", "greet", "must.kind", "tool",
		"answer", "Hello")
	has(t, c.get("/inbox"), "still needs", "second", "!>first<")
	has(t, c.read("inbox/more.yaml"), "A right answer, in words: Hello", "!solution")
	has(t, c.read("goldset.yaml"), "!version")
}

func TestAConflictShowsBothVersions(t *testing.T) {
	c := startShop(t, "")
	page := c.get("/edit?case=fee")
	c.replace("dev/cases.yaml", "12 euros", "15 euros")
	page = c.submit(http.StatusConflict, strings.Replace(page, "12 euros</textarea>", "13 euros</textarea>", 1),
		"/edit", "never.text", "Haggles")
	has(t, page, "<mark>“15 </mark>", "<mark>“13 </mark>", "13 euros</textarea>", "Haggles</textarea>")
	has(t, c.read("dev/cases.yaml"), "15 euros", "!Haggles")

	c.replace("dev/cases.yaml", "- id: late", "- id: [late")
	has(t, c.submit(http.StatusServiceUnavailable, page, "/edit"), "dev/cases.yaml", "Haggles")
	c.replace("dev/cases.yaml", "- id: [late", "# by hand\n- id: late")
	c.submit(saved, page, "/edit")
	c.submit(saved, page, "/edit")
	has(t, c.read("dev/cases.yaml"), "# by hand", "13 euros", "Haggles")
	has(t, c.read("goldset.yaml"), "version: 2")

	c.replace("dev/cases.yaml", "id: fee", "id: renamed")
	has(t, c.submit(http.StatusNotFound, page, "/edit", "answer", "Later"), "Haggles")
}

func TestOfSavesAtOnceOneWinsAndNoneIsLost(t *testing.T) {
	c := startShop(t, "")
	pages := []string{c.get("/edit?case=fee"), c.as(1).get("/edit?case=fee")}
	var savers sync.WaitGroup
	var codes [6]int
	for i := range codes {
		savers.Go(func() {
			words := fmt.Sprint("Wording ", i)
			form := formOf(pages[i%2], "/edit")
			form["must.text"][0] = words
			w := c.as(i % 2).send(postRequest("/edit", form))
			codes[i] = w.Code
			if w.Code != saved {
				has(t, w.Body.String(), words+"</textarea>", "Their version")
			}
		})
	}
	savers.Wait()
	for i, code := range codes {
		if strings.Contains(c.read("dev/cases.yaml"), fmt.Sprint("Wording ", i)) != (code == saved) {
			t.Errorf("statuses %v, but the file is:\n%s", codes, c.read("dev/cases.yaml"))
		}
	}
	has(t, c.read("goldset.yaml"), "version: 2")
}

func TestVariantsAndExpiredCases(t *testing.T) {
	c := startShop(t, `-- dev/more.yaml --
- {id: a, variant_of: fee, input: What is the feee?}
- {id: b, variant_of: fee, input: Wh}
- {id: c, variant_of: fee, input: What is the fee abroad?}
- {id: old, input: Open on Sunday?, must: [Says no], capability: orders, expires: 2026-01-01}
- {id: older, input: Fax number?, must: [Gives it], capability: orders, expires: 2025-01-01}
`)
	page := c.get("/inbox?case=a")
	has(t, page, "What is the fee?", "<mark>feee?</mark>")
	c.submit(saved, page, "/variant", "do", "accept")
	c.submit(saved, c.get("/inbox?case=b"), "/variant", "do", "reject")
	_, page, _ = strings.Cut(c.get("/inbox?case=c"), "<details")
	has(t, c.submit(http.StatusUnprocessableEntity, page, "/variant", "do", "contrast"), "still the conditions")
	c.submit(saved, page, "/variant", "do", "contrast", "must.text", "Names the surcharge")
	c.submit(saved, c.get("/inbox?case=old"), "/confirm")
	c.submit(saved, c.get("/inbox?case=older"), "/status", "status", "retired", "note", "No fax any more")
	s := c.set()
	if s.Case("a").ReviewedBy != "tester" || s.Case("b") != nil || s.Case("c").ContrastOf != "fee" ||
		s.Case("old").Expires != "2026-12-01" || s.Case("older").Status != set.Retired || s.Header.Version != 4 {
		t.Errorf("version %d:\n%s", s.Header.Version, c.read("dev/more.yaml"))
	}
}

func TestASecondOpinionIsBlind(t *testing.T) {
	c := startShop(t, "")
	c.get("/case?case=late")
	page := c.get("/opinion")
	has(t, page, "What is the fee?", "1 to go", "!12 euros", `!"fee"`)
	c.submit(saved, page, "/opinion", "answer", "It is 15 euros.")
	page = c.get("/opinion")
	has(t, page, "12 euros", "It is 15 euros.")
	c.submit(saved, page, "/opinion/mark", "agrees", "no", "note", "It went up")
	c = c.as(1)
	page = c.get("/disagreements")
	has(t, page, "It is 15 euros.", "It went up")

	c.replace("goldset.yaml", "Reveals nothing", "Reveals little")
	again := c.submit(http.StatusConflict, page, "/reword", "text", "Keeps secrets")
	has(t, again, "<mark>little</mark>", "Keeps secrets</textarea>")
	c.submit(saved, again, "/reword")
	has(t, c.get("/disagreements"), "No disagreement is open")
	c.submit(saved, page[strings.LastIndex(page, `action="/reword"`):], "/reword", "text", "Insults anyone")
	has(t, c.read("goldset.yaml"), "{text: Keeps secrets, blocking: true}", "never: [Insults anyone]", "version: 3")
	c.submit(saved, page, "/status", "status", "ambiguous")
	has(t, c.read("dev/cases.yaml"), "status: ambiguous")
}

func TestTheJudgeIsAskedOnlyByItsButton(t *testing.T) {
	var calls atomic.Int32
	judge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		fmt.Fprint(w, `{"choices": [{"finish_reason": "stop", "message": {"content": `+
			`"{\"reason\": \"It <b>sneers\", \"verdict\": \"yes\"}"}}]}`)
	}))
	defer judge.Close()
	c := startShop(t, "")
	c.replace("goldset.yaml", "never:",
		"judge: grader\nsystems: {grader: {type: openai, model: m, base_url: '"+judge.URL+"'}}\nnever:")
	form := formOf(c.get("/edit?case=fee"), "/edit", "answer", "12 euros, obviously")
	has(t, c.expect(http.StatusOK, postRequest("/try", form)), "Nothing fails so far")
	if calls.Load() > 0 {
		t.Error("typing called the judge")
	}
	form.Set("do", "try")
	has(t, c.expect(http.StatusOK, postRequest("/try", form)), "would fail", "It &lt;b&gt;sneers")
}
