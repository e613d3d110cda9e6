package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// openingTag matches the start of each form that changes something. People's text cannot hold one, being escaped.
var openingTag = regexp.MustCompile(`<form method="post"[^>]*`)

// signForms has each form of a page say for whom it was shown, on which branch, and in which showing. It also keeps
// browsers from filling a form with what was typed at that address before, which may be about another version of it.
func (s *Server) signForms(page []byte, who string) []byte {
	if !openingTag.Match(page) {
		return page
	}
	fields := fmt.Sprintf(` autocomplete="off"><input type="hidden" name="shown-to" value="%s">`+
		`<input type="hidden" name="shown-on" value="%s"><input type="hidden" name="showing" value="%s"`,
		template.HTMLEscapeString(who), template.HTMLEscapeString(git.Branch(s.dir)), rand.Text())
	return openingTag.ReplaceAllFunc(page, func(tag []byte) []byte { return append(slices.Clip(tag), fields...) })
}

// sentFields returns the fields of the request's form, for a form that sends them again under a new signature.
func (rq *request) sentFields() url.Values {
	fields := maps.Clone(rq.http.PostForm)
	for _, name := range []string{"shown-to", "shown-on", "showing"} {
		fields.Del(name)
	}
	return fields
}

// askAboutBranch shows a form that was opened on another branch, for the person to send again.
func (rq *request) askAboutBranch(now string) (http.Handler, error) {
	err := fault.Refused("the branch has changed")
	return rq.showAfter(err, "branch", "Not saved yet", struct {
		Was, Now, Path string
		Fields         url.Values
		Typed          []string
	}{rq.field("shown-on"), now, rq.http.URL.Path, rq.sentFields(), rq.errorPageOf(err).Typed})
}

// sentForm is a form that was taken, and what came of it.
type sentForm struct {
	digest set.Digest
	to     redirection
	notice *notice
}

// guardForm refuses a form that was shown to someone else, answers one that is sent twice as it did at first, and
// asks before it takes one that was shown on another branch.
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
		if rq.http.Form.Has("shown-on") && rq.http.MultipartForm == nil { // an upload is only read
			if now := git.Branch(rq.server.dir); now != rq.field("shown-on") {
				return rq.askAboutBranch(now)
			}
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
	cases  []string // as in decision
}

// decision is something that a person has done, and can take back.
type decision struct {
	ID      string
	Words   string   // what it was
	Address string   // of the item
	cases   []string // the ids of the case that Words quotes, and of those that that one varies
	undo    func(*request) error
}

// nowProtected reports whether one of the cases has gone where these pages do not look. Whatever is remembered of
// it must then stay unsaid.
func (sn *snapshot) nowProtected(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return sn.set.Case(id) != nil && sn.readable.Case(id) == nil })
}

// latestDecisions returns those of the person's decisions that may be shown.
func (rq *request) latestDecisions() []decision {
	return lists.Keep(rq.who.decisions, func(d decision) bool { return !rq.nowProtected(d.cases) })
}

// takeNotice returns what the person is still to be told, or nil.
func (rq *request) takeNotice() *notice {
	n := rq.who.notice.Swap(nil)
	if n != nil && rq.nowProtected(n.cases) {
		return &notice{Text: "That was done. The case has since been held out, so these pages do not show it."}
	}
	return n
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
	n.cases = d.cases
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
	if rq.nowProtected(d.cases) {
		return nil, fault.Refused("that case has since been held out, so this cannot be undone")
	}
	if err := d.undo(rq); err != nil {
		return nil, err
	}
	rq.who.decisions = slices.Delete(rq.who.decisions, i, i+1)
	rq.who.notice.Store(&notice{Text: "Taken back: " + d.Words + ".", cases: d.cases})
	return redirection(d.Address), nil
}

// about names the decision's case after its words.
func (d decision) about(c *set.Case) decision {
	d.Words += " “" + phrase.Clip(cmp.Or(c.Input.Text(), c.ID), 60) + "”"
	d.cases = []string{c.ID, c.VariantOf, c.Family}
	return d
}
