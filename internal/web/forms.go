package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"regexp"
	"slices"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// openingTag matches the start of each form that changes something. People's text cannot hold one, being escaped.
var openingTag = regexp.MustCompile(`<form method="post"[^>]*`)

// signForms has each form of a page say for whom it was shown, and in which showing. It also keeps browsers
// from filling a form with what was typed at that address before, which may be about another version of the item.
func signForms(page []byte, who string) []byte {
	fields := fmt.Sprintf(` autocomplete="off"><input type="hidden" name="shown-to" value="%s">`+
		`<input type="hidden" name="showing" value="%s"`, template.HTMLEscapeString(who), rand.Text())
	return openingTag.ReplaceAllFunc(page, func(tag []byte) []byte { return append(slices.Clip(tag), fields...) })
}

// sentForm is a form that was taken, and what came of it.
type sentForm struct {
	digest set.Digest
	to     redirection
	notice *notice
}

// guardForm refuses a form that was shown to someone else, and answers one that is sent twice as it did at first.
func guardForm(page handler) handler {
	return func(rq *request) (http.Handler, error) {
		if shownTo := rq.field("shown-to"); shownTo != "" && shownTo != rq.who.Name {
			return nil, fault.Refused("nothing was saved: that page was opened for %s, "+
				"and this browser has since opened the link of %s", shownTo, rq.who.Name).
				WithHint("to save it as %s, open their link in another tab, then reload this one", shownTo)
		}
		digest := set.Sum([]byte(rq.http.URL.Path + "?" + rq.http.PostForm.Encode()))
		if last := rq.who.lastForm; last.digest == digest && rq.field("showing") != "" && rq.http.MultipartForm == nil {
			rq.who.notice.Store(last.notice)
			return last.to, nil
		}
		response, err := page(rq)
		if to, taken := response.(redirection); taken {
			rq.who.lastForm = sentForm{digest, to, rq.who.notice.Load()}
		}
		return response, err
	}
}

// notice is what a person's next page tells them.
type notice struct {
	Text   string
	Advice []string // what is still wrong with what they saved
	Undo   string   // the id of the decision, if it can be taken back
}

// decision is something that a person has done, and can take back.
type decision struct {
	ID, What string
	Address  string // of the item
	undo     func(*request) error
}

// mostDecisions is how many of a person's decisions are kept for undoing.
const mostDecisions = 20

// decided is redirect after a decision, which the notice offers to undo.
func (rq *request) decided(d decision, n notice, to string) (http.Handler, error) {
	if d.undo != nil {
		d.ID = rand.Text()
		n.Undo = d.ID
		earlier := rq.who.decisions
		rq.who.decisions = append([]decision{d}, earlier[:min(len(earlier), mostDecisions-1)]...)
	}
	rq.who.notice.Store(&n)
	return redirection(to), nil
}

// change makes a change to the set while others are served, and returns the way to take it back, or nil.
// After an error the request sees the set as it is then, since that may be the cause.
func (rq *request) change(do func(*curate.Editor) error) (undo func(*request) error, err error) {
	editor := &curate.Editor{Dir: rq.set.Dir, Who: rq.who.Name}
	if err := rq.write(func() error { return do(editor) }); err != nil || !editor.CanUndo() {
		return nil, err
	}
	return func(rq *request) error { return rq.write(editor.Undo) }, nil
}

// write has the set read again afterwards, since on a file system with a coarse clock the files' hash could miss
// the change.
func (rq *request) write(change func() error) error {
	err := rq.unlocked(change)
	if err == nil {
		rq.server.snapshot.caseFiles = 0
		return nil
	}
	if errors.Is(err, curate.ErrChanged) {
		rq.server.snapshot.caseFiles = 0
	}
	return cmp.Or(rq.catchUp(), err)
}

func (rq *request) undo() (http.Handler, error) {
	i := slices.IndexFunc(rq.who.decisions, func(d decision) bool { return d.ID == rq.field("decision") })
	if i < 0 {
		return rq.redirect("That has already been taken back, or is too long ago.", "/")
	}
	d := rq.who.decisions[i]
	if err := d.undo(rq); err != nil {
		return nil, err
	}
	rq.who.decisions = slices.Delete(rq.who.decisions, i, i+1)
	return rq.redirect("Taken back: "+d.What+".", d.Address)
}

// about names a case in a list of decisions.
func about(verb string, c *set.Case) string {
	return verb + " “" + phrase.Clip(cmp.Or(c.Input.Text(), c.ID), 60) + "”"
}
