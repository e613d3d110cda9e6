package web

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
)

var (
	errNoPage = errors.New("there is no such page")
	errNoCase = errors.New("that case is not here; " +
		"it may have been removed, or put in a drawer that these pages do not show")
)

func statusOf(err error) int {
	_, expected := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, errNoPage), errors.Is(err, errNoCase):
		return http.StatusNotFound
	case errors.Is(err, curate.ErrChanged), fault.KindOf(err) == fault.Refusal:
		return http.StatusConflict
	case expected:
		return http.StatusUnprocessableEntity
	}
	return http.StatusInternalServerError
}

// message is something that the packages have worded for a terminal, parted by whom it is for.
type message struct {
	Text        string
	ForEngineer string // what only an engineer can do about it
}

var (
	needsTerminal = regexp.MustCompile("`goldset |(^|\\s)--[a-z]|goldset\\.yaml|GOLDSET_|\\bstatus: ")
	endOfClause   = regexp.MustCompile(`[;.] `)
)

// splitMessage leaves to an engineer the text from the first clause that speaks of a command, a flag or a file.
func splitMessage(text string) message {
	text = strings.ReplaceAll(text, " in `goldset serve`", " in these pages")
	technical := needsTerminal.FindStringIndex(text)
	if technical == nil {
		return message{Text: sentence(text)}
	}
	ends := endOfClause.FindAllStringIndex(text[:min(technical[0]+1, len(text))], -1)
	if len(ends) == 0 {
		return message{ForEngineer: sentence(text)}
	}
	last := ends[len(ends)-1]
	return message{sentence(text[:last[0]]), sentence(text[last[1]:])}
}

const cannotBeDone = "That cannot be done from these pages."

// problemOf words an error and its hint. It returns nil for nil.
func problemOf(err error) *message {
	if err == nil {
		return nil
	}
	problem := splitMessage(strings.TrimSpace(sentence(err.Error()) + " " + sentence(fault.HintOf(err))))
	problem.Text = cmp.Or(problem.Text, cannotBeDone)
	return &problem
}

// errorPage is an error, with what the person typed, which would otherwise be lost.
type errorPage struct {
	Problem *message
	Whole   string // the error as a terminal shows it
	Typed   []string
}

func (rq *request) errorPageOf(err error) errorPage {
	page := errorPage{Problem: problemOf(err), Whole: strings.TrimSpace(err.Error() + "\n" + fault.HintOf(err))}
	for _, name := range []string{
		"input", "answer", "must", "must.text", "never", "never.text", "note", "text", "origin.ref", "name", "description",
	} {
		page.Typed = append(page.Typed, rq.http.PostForm[name]...)
	}
	page.Typed = slices.DeleteFunc(page.Typed, func(text string) bool { return tidy(text) == "" })
	return page
}

// sentence gives a message a capital and a full stop.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}
