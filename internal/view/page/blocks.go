package page

import (
	"github.com/goldset/goldset/internal/check"
)

// Title names a document, and is its first block. A terminal leaves it out.
type Title struct{ Kind, Set, Date string }

// Verdict is a page's main finding. Its own blocks must be read together with it.
type Verdict struct {
	Page
	Tone     Tone
	Sentence string
	// For HTML: the finding in a word, with which the sentence may begin, and what it means.
	Word, Meaning string
}

// Sentence is a paragraph.
type Sentence struct {
	Tone Tone
	Text Text
}

// Gap is an empty line in a terminal.
type Gap struct{}

// Quote is a case's or a system's text, with its line breaks.
type Quote struct {
	Label, Text string
	Code        bool // it is for programs, not people
}

// Finding is the outcome of one check of a set.
type Finding struct {
	Tone                              Tone
	Status, ID, Title, Detail, Advice string
}

// ListKind says how a list's items are marked. Its value is its class in HTML.
type ListKind string

// The kinds of list.
const (
	Lines   ListKind = "lines"
	Bullets ListKind = "bullets"
	Tasks   ListKind = "tasks"
	Notes   ListKind = "notes"   // faint, and not indented
	Reasons ListKind = "reasons" // why a trial failed
)

// List is a list of items.
type List struct {
	Kind ListKind
	Rows []Item
}

// Item is a line of a list, with the lines below it.
type Item struct {
	Text    Text
	Details []Text
}

// List adds a list, and starts it with those lines.
func (p *Page) List(kind ListKind, lines ...string) *List {
	l := &List{Kind: kind}
	for _, line := range lines {
		l.Item("%s", line)
	}
	p.Add(l)
	return l
}

// Item adds an item without details.
func (l *List) Item(format string, args ...any) {
	l.Rows = append(l.Rows, Item{Text: Textf(format, args...)})
}

func (l *List) length() int       { return len(l.Rows) }
func (l *List) first(n int) Block { return &List{l.Kind, l.Rows[:n]} }

// Cases says how cases fared. HTML shows each in full, with a filter; the other formats give
// its start and why it failed.
type Cases struct {
	Rows     []Case
	Unlisted int // how many more there are, which Markdown says
	// HTML unfolds the first Open cases, and hides those after the first Listed until asked.
	Open, Listed int
}

// Case is one case in one run, or in two.
type Case struct {
	Page                                  // the input
	ID, Outcome, Capability, Status, Note string
	Also                                  string // a second outcome, which only HTML shows
	Input                                 string
	Why                                   []string
	Answers                               []*Answer
}

// Answer is what one system made of a case.
type Answer struct {
	Page
	System, Trials string
	Verdict        check.Verdict
}

// Test is an outcome for a CI system. Only JUnit shows it.
type Test struct {
	Suite   string // "" for the suite that is named after the page
	Name    string
	Verdict check.Verdict // any but pass, fail and error means skipped
	Message string
	Details *Page // may be nil
}
