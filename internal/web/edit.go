package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// caseForm is the case that a form is about, and where the form leads.
type caseForm struct {
	Case       *set.Case
	Stamp      set.Digest // of the case as it was shown, which the form sends back
	Input      caseInput
	Conditions []label.Condition
	Next       string
	Step       stepper // zero outside a list that is worked through
	Problem    *message
	Changed    bool // the case is no longer what the person started from
	Unsaved    bool // the form holds what the person typed
}

// caseFormOf takes the error of the save that has just failed, or nil.
func (rq *request) caseFormOf(c *set.Case, err error) caseForm {
	form := caseForm{
		Case: c, Stamp: curate.VersionOf(c).Stamp, Input: rq.inputOf(c), Conditions: rq.conditions(c),
		Next: rq.next(link("/case", "case", c.ID)), Changed: errors.Is(err, curate.ErrChanged),
		Unsaved: rq.http.Method == http.MethodPost,
	}
	if !form.Changed {
		form.Problem = problemOf(err)
	}
	for _, path := range []string{"/inbox", "/verify"} {
		if rq.http.URL.Path == path && rq.field("next") == "" {
			form.Step, form.Next = rq.stepFrom(path, c)
		} else if strings.HasPrefix(form.Next, path) {
			form.Step, _ = rq.stepFrom(path, c)
		}
	}
	return form
}

// Solution returns the case's right answer, or "".
func (s caseForm) Solution() doc.JSON { return doc.JSON(s.Case.Solution) }

// SetWide returns the conditions that apply to every case.
func (s caseForm) SetWide() []label.Condition {
	return lists.Keep(s.Conditions, func(r label.Condition) bool { return r.SetWide })
}

type editor struct {
	caseForm
	capabilityChoice
	Draft       draft
	Questions   []question
	Todo        []todo
	Judge       bool // the set has one
	Check       *answerCheck
	Insist      bool // the answer fails, and the person is asked whether to save all the same
	Differences []difference
	Sent        url.Values // the form that overlapped, for keeping the rest of it
	AtStake     label.AtStake
}

// capabilityChoice is the control for what a case tests.
type capabilityChoice struct {
	Capability    string
	Capabilities  doc.Map[string]
	AnyCapability bool // any may be typed, since the header lists none
}

func (rq *request) capabilityChoice(chosen string) capabilityChoice {
	return capabilityChoice{chosen, curate.Capabilities(rq.set), len(rq.set.Header.Capabilities) == 0}
}

type todo struct {
	Text, ID string
	Settled  bool
}

// difference is a part of a case that two people have changed, with what each added marked.
type difference struct {
	Part, Was    string
	Theirs, Mine []word
}

func (rq *request) editorOf(c *set.Case, d draft, err error) editor {
	e := editor{
		caseForm: rq.caseFormOf(c, err), capabilityChoice: rq.capabilityChoice(d.Capability), Draft: d,
		Questions: rq.questions(d.must, d.never), Judge: rq.set.Header.Judge != "", AtStake: rq.queue.Store().OnCase(c.ID),
	}
	for _, text := range c.Todo {
		e.Todo = append(e.Todo, todo{text, todoID(text), slices.Contains(d.Settled, todoID(text))})
	}
	return e
}

func (rq *request) showEditor(e editor, err error) (http.Handler, error) {
	if strings.HasPrefix(e.Next, "/inbox") {
		return rq.showAfter(err, "edit", "Inbox", e)
	}
	return rq.showAfter(err, "edit", "Cases · Edit", e)
}

func (rq *request) edit(c *set.Case) (http.Handler, error) {
	if c.VariantOf != "" {
		return rq.redirect("A variant has the conditions of its original, so this is the original.",
			link("/edit", "case", c.VariantOf, "next", rq.next("")))
	}
	return rq.showEditor(rq.editorOf(c, draftOf(curate.EditOf(c)), nil), nil)
}

// typedEdit reads the editor's form.
func (rq *request) typedEdit(c *set.Case) (d draft, edit curate.Edit, err error) {
	if d, err = rq.typedDraft(c); err == nil {
		edit, err = d.edit(c)
	}
	return d, edit, err
}

// saveEdit serves the editor's three buttons: "try" asks the judge and saves nothing, "save"
// stops if the person's own answer fails, and "insist" saves all the same.
func (rq *request) saveEdit(c *set.Case) (http.Handler, error) {
	d, edit, err := rq.typedEdit(c)
	if err != nil {
		return nil, err
	}
	if err := rq.unmended(c, edit); err != nil && rq.field("do") != "try" {
		return rq.showEditor(rq.editorOf(c, d, err), err)
	}
	return rq.save(c, d, edit)
}

// unmended refuses an edit that changes nothing in a case that was opened from a list of those to mend. Saving
// it would only mark the case as verified.
func (rq *request) unmended(c *set.Case, edit curate.Edit) error {
	list, err := url.Parse(rq.next(""))
	if err != nil || edit.Changes() {
		return err
	}
	for _, advice := range rq.advice()[c.ID] {
		if advice.Concern == concernsToMend[list.Query().Get("show")] {
			return fault.Bad("you changed nothing, so nothing was saved").WithHint("%s", advice.Text)
		}
	}
	return nil
}

// keepTheirs saves what of an edit does not overlap with someone else's.
func (rq *request) keepTheirs(c *set.Case) (http.Handler, error) {
	_, edit, err := rq.typedEdit(c)
	if err != nil {
		return nil, err
	}
	if edit = edit.MergeKeepingTheirs(c); !edit.Changes() {
		return rq.redirect("Their version is kept.", rq.next("/inbox"))
	}
	return rq.save(c, draftOf(edit), edit)
}

func (rq *request) save(c *set.Case, d draft, edit curate.Edit) (http.Handler, error) {
	merged, overlaps := edit.Merge(c)
	sound := len(overlaps) == 0 && merged.Check(rq.set, c) == nil
	if button := rq.field("do"); button == "try" || button == "save" && sound {
		checked := rq.checkDraft(c, merged, button == "try")
		if button == "try" || checked.Verdict == check.Fail {
			e := rq.editorOf(c, d, nil)
			e.Check = checked
			e.Insist = button == "save"
			return rq.showEditor(e, nil)
		}
	}
	var done curate.Revised
	undo, err := rq.change(func(e *curate.Editor) (err error) {
		done, err = e.Revise(c.ID, edit)
		return err
	})
	if err != nil {
		return rq.showUnsaved(d, edit, err)
	}
	n := notice{Text: rq.wordSaved(c, done), Advice: rq.adviceOn(done.Case)}
	if rq.versionSeen(c) != curate.VersionOf(c) {
		n.Text += " What was changed in it meanwhile is kept too."
	}
	next := rq.next("/inbox")
	back := link("/edit", "case", c.ID, "next", next)
	return rq.decided(decision{Words: "your change to", Address: back, undo: undo}.about(c), n, next)
}

func (rq *request) wordSaved(c *set.Case, done curate.Revised) string {
	text := "Saved. Thank you."
	if missing := done.Case.Missing(); len(missing) > 0 {
		text = "Saved. That case stays in the inbox: it still needs " + strings.Join(missing, " and ") + "."
	}
	if done.AnswerInNote {
		text += " Words cannot show an action, so your answer is kept in the case’s note."
	}
	if voided := rq.queue.Store().OnCase(c.ID).Labels; voided > 0 && (done.Rewritten || done.Case.Input != c.Input) {
		text += " No longer counted: " + phrase.Count(voided, "label") + "."
	}
	return text
}

// adviceOn returns what lint finds in a case that is being edited, less what saving it mends.
func (rq *request) adviceOn(c *set.Case) (texts []string) {
	for _, advice := range health.Advise(rq.set, c) {
		if advice.Concern == health.OtherConcern || advice.Concern == health.NoOrigin {
			texts = append(texts, advice.Text)
		}
	}
	return slices.Compact(texts)
}

// showUnsaved shows the editor again with what was typed. After a conflict it also holds the other person's
// changes, so that saving it again replaces only what the page shows to overlap.
func (rq *request) showUnsaved(d draft, edit curate.Edit, saveErr error) (http.Handler, error) {
	c, err := namedCase(rq)
	if err != nil {
		return nil, err
	}
	if !errors.Is(saveErr, curate.ErrChanged) {
		return rq.showEditor(rq.editorOf(c, d, saveErr), saveErr)
	}
	merged, overlaps := edit.Merge(c)
	e := rq.editorOf(c, draftOf(merged), saveErr)
	e.Sent = rq.sentFields()
	for _, o := range overlaps {
		e.Differences = append(e.Differences, difference{o.Part, o.Was, markNew(o.Was, o.Theirs), markNew(o.Was, o.Mine)})
	}
	return rq.showEditor(e, saveErr)
}

const markedAmbiguous = "Marked as ambiguous. It still runs, but does not count in the score of later runs. " +
	"Earlier runs keep it in theirs; the page of a run on open cases offers to grade its answers again."

func (rq *request) saveStatus(c *set.Case) (http.Handler, error) {
	status := set.Status(rq.field("status"))
	words, known := map[set.Status][2]string{
		set.Active:    {"bringing back", "The case is back as it was before."},
		set.Ambiguous: {"marking as ambiguous", markedAmbiguous},
		set.Retired:   {"retiring", "Retired. You can find it under Cases, and bring it back from there."},
	}[status]
	if !known || !rq.http.Form.Has("status") {
		return nil, fault.Bad("a case can be retired, marked as ambiguous, or made to count again")
	}
	seen := rq.versionSeen(c)
	undo, err := rq.change(func(e *curate.Editor) error { return e.SetStatus(seen, status, rq.typed("note")) })
	if err != nil {
		return nil, err
	}
	d := decision{Words: words[0], Address: link("/case", "case", c.ID), undo: undo}.about(c)
	return rq.decided(d, notice{Text: words[1]}, rq.next(d.Address))
}
