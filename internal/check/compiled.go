package check

import (
	"regexp"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/theory/jsonpath"
)

// compiled shares the compiled form of equal operands.
type compiled struct {
	regexes     memo[*regexp.Regexp]
	paths       memo[*jsonpath.Path]
	schemas     memo[*jsonschema.Schema]
	expressions memo[*expression]
}

func newCompiled() *compiled {
	c := &compiled{}
	c.regexes.compile, c.paths.compile = regexp.Compile, compilePath
	c.schemas.compile, c.expressions.compile = compileSchema, compileExpression
	return c
}

// memoSize bounds memory where every case of a large set has an operand of its
// own: a compiled one takes kilobytes, and is then needed only once a repeat.
const memoSize = 4096

type memo[T any] struct {
	compile func(string) (T, error)
	mu      sync.Mutex
	entries map[string]func() (T, error)
}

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
