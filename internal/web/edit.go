package web

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/set"
)

// draft is the editor's form, as the case has it or as it was typed.
type draft struct {
	must, never        []row
	Answer, Capability string
	Critical           bool
	Settled            []string // the todoID of each to-do item that is ticked
}

func draftOf(c *set.Case) draft {
	d := draft{must: rowsOf(c.Must), never: rowsOf(c.Never), Capability: c.Capability, Critical: c.Critical}
	if !wholeReply(c) {
		d.Answer = doc.JSON(c.Solution).Text()
	}
	return d
}

// wholeReply reports whether a case's solution is more than a text box can hold.
func wholeReply(c *set.Case) bool { return c.Solution != "" && doc.JSON(c.Solution).Kind() != doc.Text }

func (rq *request) typedDraft() draft {
	return draft{
		must: rq.typedRows("must"), never: rq.typedRows("never"), Answer: rq.typed("answer"),
		Capability: rq.typed("capability"), Critical: rq.http.Form.Has("critical"), Settled: rq.http.Form["settled"],
	}
}

func todoID(text string) string { return digestID(set.Sum([]byte(text))) }

// decisions reads the form. A solution that the person has not touched stays exactly as the case has it.
func (d draft) decisions(c *set.Case) (r curate.Decisions, err error) {
	r = curate.Decisions{Solution: c.Solution, Capability: d.Capability, Critical: d.Critical}
	switch d.Answer {
	case tidy(draftOf(c).Answer):
	case "":
		r.Solution = ""
	default:
		r.Solution = set.Answer(doc.Quote(d.Answer))
	}
	settled := func(text string) bool { return slices.Contains(d.Settled, todoID(text)) }
	r.Todo = slices.DeleteFunc(slices.Clone(c.Todo), settled)
	if r.Must, err = conditionsOf(d.must); err != nil {
		return r, err
	}
	r.Never, err = conditionsOf(d.never)
	return r, err
}

// caseForm is the case that a form is about, and where the form leads.
type caseForm struct {
	Case       *set.Case
	Stamp      set.Digest // of the case as it was shown, which the form sends back
	Input      caseInput
	Conditions []shownCondition
	Next       string
	Step       stepper // zero outside the inbox
	Problem    string
	Changed    bool // the case is no longer what the person started from
}

// caseFormOf takes the error of the save that has just failed, or nil.
func (rq *request) caseFormOf(c *set.Case, err error) caseForm {
	form := caseForm{
		Case: c, Stamp: curate.VersionOf(c).Stamp, Input: rq.inputOf(c), Conditions: rq.conditions(c),
		Next: rq.next(link("/case", "case", c.ID)), Changed: errors.Is(err, curate.ErrChanged),
	}
	if !form.Changed {
		form.Problem = errorText(err)
	}
	if rq.http.URL.Path == "/inbox" {
		form.Step = rq.inboxStep(c)
		form.Next = cmp.Or(form.Step.Next, "/inbox")
	} else if strings.HasPrefix(form.Next, "/inbox") {
		form.Step = rq.inboxStep(c)
	}
	return form
}

// Solution returns the case's right answer, or "".
func (s caseForm) Solution() doc.JSON { return doc.JSON(s.Case.Solution) }

// SetWide returns the conditions that apply to every case.
func (s caseForm) SetWide() []shownCondition {
	return slices.DeleteFunc(slices.Clone(s.Conditions), func(r shownCondition) bool { return !r.SetWide })
}

type editor struct {
	caseForm
	Draft         draft
	Questions     []question
	Capabilities  doc.Map[string]
	AnyCapability bool // any may be typed, since the header lists none
	Todo          []todo
	WholeReply    bool
	Judge         bool // the set has one
	Check         *answerCheck
	Insist        bool // the answer fails, and the person is asked whether to save all the same
}

type todo struct {
	Text, ID string
	Settled  bool
}

func (rq *request) editorOf(c *set.Case, d draft, err error) editor {
	e := editor{
		caseForm: rq.caseFormOf(c, err), Draft: d, Questions: rq.questions(d.must, d.never), WholeReply: wholeReply(c),
		Capabilities: rq.capabilities(), AnyCapability: len(rq.set.Header.Capabilities) == 0,
		Judge: rq.set.Header.Judge != "",
	}
	for _, text := range c.Todo {
		e.Todo = append(e.Todo, todo{text, todoID(text), slices.Contains(d.Settled, todoID(text))})
	}
	return e
}

// capabilities returns those of the header, or else those in use.
func (rq *request) capabilities() doc.Map[string] {
	if len(rq.set.Header.Capabilities) > 0 {
		return rq.set.Header.Capabilities
	}
	var used doc.Map[string]
	listed := map[string]bool{"": true}
	for _, c := range rq.readable.Cases {
		if !listed[c.Capability] {
			listed[c.Capability] = true
			used = append(used, doc.Entry[string]{Name: c.Capability})
		}
	}
	return used
}

func (rq *request) showEditor(e editor, err error) (http.Handler, error) {
	if strings.HasPrefix(e.Next, "/inbox") {
		return rq.showAfter(err, "edit", "Inbox", e)
	}
	return rq.showAfter(err, "edit", "Cases · Edit", e)
}

func (rq *request) edit() (http.Handler, error) {
	c, _, err := rq.namedCase()
	if err != nil {
		return nil, err
	}
	if c.VariantOf != "" {
		return rq.redirect("A variant has the conditions of its original, so this is the original.",
			link("/edit", "case", c.VariantOf, "next", rq.next("")))
	}
	return rq.showEditor(rq.editorOf(c, draftOf(c), nil), nil)
}

// saveEdit serves the editor's three buttons: "try" asks the judge and saves nothing, "save"
// stops if the person's own answer fails, and "insist" saves all the same.
func (rq *request) saveEdit() (http.Handler, error) {
	c, seen, err := rq.namedCase()
	if err != nil {
		return nil, err
	}
	d := rq.typedDraft()
	decisions, err := d.decisions(c)
	if err != nil {
		return nil, err
	}
	revised := decisions.Of(c)
	if button := rq.field("do"); button == "try" || button == "save" {
		checked := rq.checkAnswer(revised, revised.Solution, button == "try")
		if button == "try" || checked != nil && checked.Verdict == check.Fail {
			e := rq.editorOf(c, d, nil)
			e.Stamp = seen.Stamp
			e.Check = checked
			e.Insist = button == "save"
			return rq.showEditor(e, nil)
		}
	}
	if err := curate.Revise(rq.set.Dir, seen, rq.who.Name, decisions); err != nil {
		return rq.showUnsaved(d, err)
	}
	notice := "Saved. Thank you."
	if missing := revised.Missing(); len(missing) > 0 {
		notice = "Saved. That case stays in the inbox: it still needs " + strings.Join(missing, " and ") + "."
	}
	return rq.saved(notice, rq.next("/inbox"))
}

// showUnsaved shows the editor again with what was typed. After a conflict it reads the set
// first, since the other person may have saved while this one's answer was being checked.
func (rq *request) showUnsaved(d draft, saveErr error) (http.Handler, error) {
	if errors.Is(saveErr, curate.ErrChanged) {
		rq.server.snapshot.caseFiles = 0
		if err := rq.server.refresh(rq.http.Context()); err != nil {
			return nil, err
		}
		rq.snapshot = rq.server.snapshot
	}
	c, seen, err := rq.namedCase()
	if err != nil {
		return nil, err
	}
	e := rq.editorOf(c, d, saveErr)
	if !e.Changed {
		e.Stamp = seen.Stamp
	}
	return rq.showEditor(e, saveErr)
}

func (rq *request) saveStatus() (http.Handler, error) {
	c, seen, err := rq.namedCase()
	if err != nil {
		return nil, err
	}
	status := set.Status(rq.field("status"))
	notice, known := map[set.Status]string{
		set.Active:    "The case counts again.",
		set.Ambiguous: "Marked as ambiguous. The case still runs, but no longer counts in the score.",
		set.Retired:   "Retired. You can find it under Cases, and bring it back from there.",
	}[status]
	if !known || !rq.http.Form.Has("status") {
		return nil, fault.Bad("a case can be retired, marked as ambiguous, or made to count again")
	}
	if err := curate.SetStatus(rq.set.Dir, seen, status, rq.who.Name, rq.typed("note")); err != nil {
		return nil, err
	}
	return rq.saved(notice, rq.next(link("/case", "case", c.ID)))
}

// answerCheck is a person's answer held against a case's conditions.
type answerCheck struct {
	Verdict    check.Verdict
	Conditions []shownCondition
	Problem    string
}

// grade lets others be served meanwhile, since a judge is slow. The request's snapshot may be out of date afterwards.
func (rq *request) grade(c *set.Case, answer set.Answer, withJudge bool) (check.Grade, error) {
	rq.server.mu.Unlock()
	defer rq.server.mu.Lock()
	return health.TryAnswer(rq.http.Context(), rq.set, c, answer, withJudge)
}

func (rq *request) answerCheckOf(c *set.Case, grade check.Grade) *answerCheck {
	return &answerCheck{grade.Verdict, withOutcomes(rq.conditions(c), grade.Conditions), sentence(grade.Error)}
}

// checkAnswer returns nil if there is no answer, or nothing to hold it against.
func (rq *request) checkAnswer(c *set.Case, answer set.Answer, withJudge bool) *answerCheck {
	if answer == "" || len(c.Must)+len(c.Never) == 0 {
		return nil
	}
	grade, err := rq.grade(c, answer, withJudge)
	if err != nil {
		return &answerCheck{Verdict: check.Error, Problem: errorText(err)}
	}
	return rq.answerCheckOf(c, grade)
}

// tryLive answers the editor's script, as the person types, with a piece of the page.
func (rq *request) tryLive() (http.Handler, error) {
	c, _, err := rq.namedCase()
	if err != nil {
		return nil, err
	}
	decisions, err := rq.typedDraft().decisions(c)
	if err != nil {
		return nil, err
	}
	checked := rq.checkAnswer(decisions.Of(c), decisions.Solution, rq.field("do") == "try")
	var piece bytes.Buffer
	err = rq.server.pages["edit"].ExecuteTemplate(&piece, "answer-check", checked)
	return htmlResponse(http.StatusOK, piece.Bytes()), err
}
