package web

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// draft is the editor's form, as the case has it or as it was typed.
type draft struct {
	must, never        []row
	Answer, Capability string
	Critical           bool
	Settled            []string // the handles of the to-do items that are ticked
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

func (v *visit) typedDraft() draft {
	return draft{v.typedRows("must"), v.typedRows("never"), v.typed("answer"), v.typed("capability"), v.r.Form.Has("critical"), v.r.Form["settled"]}
}

func todoHandle(text string) string { return handle(set.Sum([]byte(text))) }

func (d draft) decisions(c *set.Case) (r curate.Decisions, err error) {
	r = curate.Decisions{Solution: c.Solution, Capability: d.Capability, Critical: d.Critical}
	switch {
	case d.Answer == tidy(draftOf(c).Answer):
	case d.Answer == "":
		r.Solution = ""
	default:
		r.Solution = set.Answer(doc.Quote(d.Answer))
	}
	r.Todo = slices.DeleteFunc(slices.Clone(c.Todo), func(text string) bool { return slices.Contains(d.Settled, todoHandle(text)) })
	if r.Must, err = conditionsOf(d.must); err == nil {
		r.Never, err = conditionsOf(d.never)
	}
	return r, err
}

// subject is the case that a form is about, and where the form leads.
type subject struct {
	Case    *set.Case
	Stamp   set.Digest
	Given   given
	Rules   []rule
	Next    string
	Step    stepper // zero outside the inbox
	Problem string
	Changed bool // the case is no longer what the person started from
}

func (v *visit) subjectOf(c *set.Case, err error) subject {
	s := subject{Case: c, Stamp: curate.See(c).Stamp, Given: v.givenOf(c), Rules: v.rules(c), Next: v.next(link("/case", "case", c.ID))}
	if s.Changed = errors.Is(err, curate.ErrChanged); !s.Changed {
		s.Problem = problemOf(err)
	}
	if v.r.URL.Path == "/inbox" || strings.HasPrefix(s.Next, "/inbox") {
		if s.Step = v.inboxStep(c); v.r.URL.Path == "/inbox" {
			s.Next = cmp.Or(s.Step.Next, "/inbox")
		}
	}
	return s
}

func (s subject) title(otherwise string) string {
	if strings.HasPrefix(s.Next, "/inbox") {
		return "Inbox"
	}
	return "Cases · " + otherwise
}

// Solution returns the case's right answer, or "".
func (s subject) Solution() doc.JSON { return doc.JSON(s.Case.Solution) }

// SetWide returns the conditions that apply to every case.
func (s subject) SetWide() []rule {
	return slices.DeleteFunc(slices.Clone(s.Rules), func(r rule) bool { return !r.SetWide })
}

type editor struct {
	subject
	Draft        draft
	Questions    []question
	Capabilities doc.Map[string]
	Open         bool // any capability may be typed, since the header lists none
	Todo         []todo
	WholeReply   bool
	Judge        bool // the set has one
	Trial        *trial
	Insist       bool // the answer fails, and the person is asked whether to save all the same
}

type todo struct {
	Text, Handle string
	Settled      bool
}

func (v *visit) editorOf(c *set.Case, d draft, err error) editor {
	e := editor{subject: v.subjectOf(c, err), Draft: d, Questions: v.questions(d.must, d.never), WholeReply: wholeReply(c)}
	e.Capabilities, e.Open, e.Judge = v.capabilities(), len(v.set.Header.Capabilities) == 0, v.set.Header.Judge != ""
	for _, text := range c.Todo {
		e.Todo = append(e.Todo, todo{text, todoHandle(text), slices.Contains(d.Settled, todoHandle(text))})
	}
	return e
}

// capabilities returns those of the header, or else those in use.
func (v *visit) capabilities() doc.Map[string] {
	if len(v.set.Header.Capabilities) > 0 {
		return v.set.Header.Capabilities
	}
	var used doc.Map[string]
	listed := map[string]bool{"": true}
	for _, c := range v.shown {
		if !listed[c.Capability] {
			listed[c.Capability], used = true, append(used, doc.Entry[string]{Name: c.Capability})
		}
	}
	return used
}

func (v *visit) showEditor(status int, e editor) (http.Handler, error) {
	return v.page(status, "edit", e.title("Edit"), e), nil
}

func (v *visit) edit() (http.Handler, error) {
	c, _, err := v.namedCase()
	if err != nil {
		return nil, err
	}
	if c.VariantOf != "" {
		return v.then("A variant has the conditions of its original, so this is the original.", link("/edit", "case", c.VariantOf, "next", v.next("")))
	}
	return v.showEditor(http.StatusOK, v.editorOf(c, draftOf(c), nil))
}

func (v *visit) saveEdit() (http.Handler, error) {
	c, seen, err := v.namedCase()
	if err != nil {
		return nil, err
	}
	d := v.typedDraft()
	r, err := d.decisions(c)
	if err != nil {
		return nil, err
	}
	if t, stop := v.tryBeforeSaving(r.Of(c)); stop {
		e := v.editorOf(c, d, nil)
		e.Stamp, e.Trial, e.Insist = seen.Stamp, t, v.field("do") == "save"
		return v.showEditor(http.StatusOK, e)
	}
	if err := v.changed(curate.Revise(v.set.Dir, seen, v.who.name, r)); err != nil {
		if errors.Is(err, curate.ErrChanged) && curate.See(c) == seen {
			return v.server.again(v, (*visit).saveEdit)
		}
		e := v.editorOf(c, d, err)
		if !e.Changed {
			e.Stamp = seen.Stamp
		}
		return v.showEditor(statusOf(err), e)
	}
	if missing := r.Of(c).Missing(); len(missing) > 0 {
		return v.then("Saved. That case stays in the inbox: it still needs "+strings.Join(missing, " and ")+".", v.next("/inbox"))
	}
	return v.then("Saved. Thank you.", v.next("/inbox"))
}

// tryBeforeSaving stops a save for which the person's own answer fails, unless they insist.
func (v *visit) tryBeforeSaving(revised *set.Case) (t *trial, stop bool) {
	switch v.field("do") {
	case "try":
		return v.trySolution(revised, true), true
	case "save":
		t = v.trySolution(revised, false)
		return t, t != nil && t.Verdict == check.Fail
	}
	return nil, false
}

func (v *visit) saveStatus() (http.Handler, error) {
	c, seen, err := v.namedCase()
	if err != nil {
		return nil, err
	}
	status := set.Status(v.field("status"))
	notice, known := map[set.Status]string{
		set.Active:    "The case counts again.",
		set.Ambiguous: "Marked as ambiguous. The case still runs, but no longer counts in the score.",
		set.Retired:   "Retired. You can find it under Cases, and bring it back from there.",
	}[status]
	if !known || !v.r.Form.Has("status") {
		return nil, fault.Bad("a case can be retired, marked as ambiguous, or made to count again")
	}
	if err := v.changed(curate.SetStatus(v.set.Dir, seen, status, v.who.name, v.typed("note"))); err != nil {
		return nil, err
	}
	return v.then(notice, v.next(link("/case", "case", c.ID)))
}
