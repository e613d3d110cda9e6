package web

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/testkit"
)

func (c client) upload(name, content string) string {
	c.tb.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", name)
	_, _ = io.WriteString(file, content)
	form.Close()
	r := httptest.NewRequest(http.MethodPost, origin+"/upload", &body)
	r.Header.Set("Content-Type", form.FormDataContentType())
	r.Header.Set("Origin", origin)
	w := c.send(r)
	if to := w.Header().Get("Location"); to != "" {
		w = c.send(getRequest(to))
	}
	return w.Body.String()
}

func TestASheetIsPreviewedBeforeItIsImported(t *testing.T) {
	c := startShop(t, "")
	has(t, c.upload("tests.yaml", "tests: file://heldout/cases.yaml"), "saved as .xlsx, .csv or .tsv", "!HUSHED")
	page := c.upload("tickets.csv", "\ufeffAnliegen;Soll;Topic\r\nWo ist a@b.example?;Nennt den Tag;Orders\r\n")
	has(t, page, "Say below how the sheet is to be read", "Anliegen", "!Add 1 case")
	page = c.follow(page, "/import", "column-0", "input", "do", "import")
	has(t, page, "Nothing is added yet", `value="">Kept with the case`, `value="">What the case tests`, "Add 1 case",
		"!Left out")
	page = c.follow(page, "/import", "column-1", "must.judge", "origin.kind", "traffic", "do", "preview")
	has(t, page, "Nennt den Tag", "e-mail addresses in 1 case")
	has(t, c.read("inbox/orders.yaml"), "!Nennt")
	page = c.follow(page, "/import", "do", "import")
	has(t, c.read("inbox/orders.yaml"), "- Nennt den Tag", "kind: traffic", "capability: orders", "!a@b.example")
	has(t, c.undo(page), "Add 1 case")
	has(t, c.read("inbox/orders.yaml"), "!Nennt")
}

func TestACapabilityIsRenamedEverywhere(t *testing.T) {
	c := startShop(t, "")
	c.replace("goldset.yaml", "never:", "gate: {floors: {refunds: 0.5}}\nnever:")
	page := c.get("/set")
	has(t, c.submit(http.StatusUnprocessableEntity, page, "/capability", "name", "Orders"), "already has the capability",
		`value="Orders"`)
	page = c.follow(page, "/capability", "name", "returns", "description", "Take it back")
	has(t, c.read("goldset.yaml"), "{returns: Take it back, orders: Find an order}", "floors: {returns: 0.5}",
		"version: 2")
	has(t, c.read("heldout/cases.yaml")+c.read("dev/cases.yaml"), "capability: returns", "!capability: refunds")
	c.follow(page, "/capability", "name", "Orders", "merge", "on")
	has(t, c.read("goldset.yaml"), "capabilities: {orders: Find an order}", "floors: {orders: 0.5}")
}

func TestOneCapabilityHoweverItIsSpelt(t *testing.T) {
	c := start(t, testkit.Tree(t, judged+"-- inbox/a.yaml --\n- {id: a, input: Hi}\n"), Options{})
	c.follow(c.get("/inbox"), "/edit", "capability", "C")
	c.follow(c.get("/add"), "/add", "input", "Hello", "capability", "C")
	if got := curate.Capabilities(c.set()).Names(); len(got) != 1 {
		t.Errorf("capabilities %q", got)
	}
}

func TestOnlyThePreviewedDealIsMade(t *testing.T) {
	c := startShop(t, `-- inbox/more.yaml --
- {id: a, input: First of all, must: [Greets], capability: orders}
- {id: b, input: Nothing alike, must: [{contains: sure}], never: [{contains: sure}], capability: orders}
`)
	page := c.get("/deal?heldout=0")
	has(t, page, "Deal 1 case", "conditions that contradict each other")
	c.replace("inbox/more.yaml", "never: [{contains: sure}]", "never: [Guesses]")
	page = c.submit(http.StatusConflict, page, "/deal")
	has(t, page, "nothing was dealt", "Deal 2 cases")
	page = c.follow(page, "/deal")
	has(t, page, "2 cases open")

	c.replace("goldset.yaml", "never:", "systems: {bot: {type: replay, file: files/none.jsonl}}\nnever:")
	c.replace("files/none.jsonl", "", `{"id": "a", "output": "Hi"}`)
	c.run("bot")
	has(t, c.submit(http.StatusConflict, page, "/undo", "decision", c.find(page, `name="decision" value="([^"]*)"`)),
		"has been run since")
}

func TestOnlyTheHostSeesLinks(t *testing.T) {
	c := startShop(t, "")
	page := c.follow(c.get("/set"), "/person", "name", "auditor", "part", "domain")
	has(t, page, c.server.Links()[2].URL, "!"+c.server.Links()[0].URL)
	has(t, c.as(2).follow(c.as(2).get("/set"), "/person", "name", "guest"), "!?key=")
	if links := c.server.Links(); len(links) != 3 {
		t.Errorf("links: %v", links)
	}
}

func TestWhatTheAgendaAndHealthListCanBeMended(t *testing.T) {
	c := startShop(t, `-- dev/more.yaml --
- {id: old, input: Open on Sunday?, must: [Says no], capability: orders, expires: 2026-01-01}
-- inbox/more.yaml --
- {id: hurt, input: You charged me twice, capability: orders, origin: {kind: incident, date: 2026-03-02}}
`)
	page := c.follow(c.click(c.get("/agenda"), "Open on Sunday?"), "/confirm")
	has(t, page, "No case has expired", "Was due on")
	has(t, c.follow(c.click(page, "You charged me twice"), "/edit", "must.text", "Refunds one"), "None is overdue today")

	page = c.click(c.get("/audit"), "Say where they came from")
	for _, request := range []string{"Money back", "What is the fee?", "Open on Sunday?"} {
		page = c.follow(c.click(page, request), "/edit", "origin.kind", "traffic", "labelled-by", "support-lead")
	}
	has(t, page, "No case matches")
	page = c.get("/audit")
	has(t, page, "!Say where they came from", "goldset serve --drawer heldout")
	for _, line := range strings.Split(page+c.get("/agenda"), "\n") {
		if before, _, found := strings.Cut(line, "<code>goldset"); found && !strings.Contains(before, "For an engineer") {
			t.Errorf("a command is not marked as an engineer's: %s", line)
		}
	}
}

func TestAWorkbookIsUploaded(t *testing.T) {
	c := startShop(t, "")
	var workbook bytes.Buffer
	book := excelize.NewFile()
	for i, row := range [][]any{{"Cases from the desk"}, {}, {"Question", "Must"}, {"Open today?", "Gives the hours"}} {
		_ = book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row)
	}
	if err := book.Write(&workbook); err != nil {
		t.Fatal(err)
	}
	page := c.upload("desk.XLSX", workbook.String())
	has(t, page, "As in: Open today?", `value="">The request`, "Gives the hours")
	has(t, c.follow(page, "/import", "do", "import"), "Added 1 case")
	for _, damaged := range []string{"", "PK\x03\x04 and no more", "\xff\xfe\x00"} {
		has(t, c.upload("desk.xlsx", damaged), "will be read", "!to the inbox</button>")
	}
}
