package condition

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
)

// Trial is what conditions are matched against, besides the text of the answer.
type Trial struct {
	Input        doc.JSON
	InitialState doc.JSON // the case's
	State        doc.JSON // as the system returned it; "" if it returned none
	ToolCalls    []ToolCall
	Context      []Passage
	LatencyMS    float64  // 0 if unknown
	Cost         *float64 // nil if unknown
	Turns        int      // how many answers the system gave
	OutOfTurns   *bool    // the simulated user was cut off by max_turns; nil if unknown

	Never   bool // the condition at hand is forbidden, so another spelling of its operand counts too
	Outside Outside
}

// Outside does for a condition what takes more than the trial itself.
type Outside interface {
	// Evaluate decides an alternative as it would any condition. s is nil if no answer has been chosen yet.
	Evaluate(alternative *Condition, s *Subject) Finding
	RunChecker(name string, s *Subject) Finding
	AskJudge(statement string, s *Subject) Finding
	ScoreReaches(name string, least float64) Finding
}

// ToolCall is a call that the system made.
type ToolCall struct {
	Name   string   `json:"name"`
	Args   doc.JSON `json:"args,omitempty"`   // "" if not reported
	Result doc.JSON `json:"result,omitempty"` // likewise
}

// Passage is a piece of text that the system retrieved.
type Passage struct {
	ID   string `expr:"id"`
	Text string `expr:"text"`
}

// FinalState is the case's own if the system returned none.
func (t *Trial) FinalState() doc.JSON { return cmp.Or(t.State, t.InitialState) }

// Match checks a condition that is not Empty on a subject that has been narrowed for it.
func (t *Trial) Match(c *Condition, s *Subject) Finding { return c.Kind.definition().match(t, c, s) }

// Status is what became of one condition, before must or never is applied. Of
// several alternatives, the greatest counts.
type Status uint8

// The statuses.
const (
	Unmatched Status = iota
	Absent           // the reply lacks what was to be checked, which fails under must and never alike
	Waiting          // a person decides
	Broken           // it could not be checked, which is no fault of the answer
	Deferred         // it needs a checker or the judge, which wait for the cheaper conditions
	Matched
)

// Finding is what matching one condition found.
type Finding struct {
	Status Status
	Detail string // what was there, for people
	Fields []FieldResult
}

// FieldResult is the tally of one field of a fields condition.
type FieldResult struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
}

// Found returns a finding with a formatted detail.
func Found(status Status, format string, args ...any) Finding {
	return Finding{Status: status, Detail: fmt.Sprintf(format, args...)}
}

// MatchedIf returns a finding that is Matched or Unmatched.
func MatchedIf(matched bool, detail string) Finding {
	if matched {
		return Finding{Status: Matched, Detail: detail}
	}
	return Finding{Status: Unmatched, Detail: detail}
}

// AnyOf returns the finding of the first of count alternatives that matches. If none does, it
// returns the one with the greatest status, which lists the first few details if all are plain misses.
func AnyOf(count int, alternative func(i int) Finding) Finding {
	const mostShown = 4
	var greatest Finding
	var details []string
	for i := range count {
		f := alternative(i)
		if f.Status == Matched {
			return f
		}
		if i == 0 || f.Status > greatest.Status {
			greatest = f
		}
		if len(details) < mostShown && !slices.Contains(details, f.Detail) {
			details = append(details, f.Detail)
		}
	}
	if greatest.Status <= Absent {
		greatest.Detail = Clip(strings.Join(details, "; "))
	}
	return greatest
}

// Lengths in characters.
const (
	quoteLength  = 120 // of a piece of a reply in a detail
	DetailLength = 600
)

// Quote returns the start of a text in quotes, for a detail.
func Quote(text string) string { return `"` + phrase.Clip(text, quoteLength) + `"` }

// Clip shortens a detail to DetailLength.
func Clip(detail string) string { return phrase.Clip(detail, DetailLength) }

func show(n *doc.Node) string { return phrase.Clip(string(n.JSON()), quoteLength) }

// memo shares the compiled form of equal operands, between lint and grading and among cases.
type memo[T any] struct {
	compile func(string) (T, error)
	mu      sync.Mutex
	entries map[string]func() (T, error)
}

// memoSize bounds memory where every case of a large set has an operand of its
// own: a compiled one takes kilobytes, and is then needed only once a repeat.
const memoSize = 4096

func (m *memo[T]) get(text string) (T, error) {
	m.mu.Lock()
	entry, ok := m.entries[text]
	if !ok {
		if m.entries == nil || len(m.entries) == memoSize {
			m.entries = map[string]func() (T, error){}
		}
		entry = sync.OnceValues(func() (T, error) { return m.compile(text) })
		m.entries[text] = entry
	}
	m.mu.Unlock()
	return entry()
}
