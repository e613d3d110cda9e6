// Package template fills {{input}} and its like into prompts and request bodies.
// What is filled in is never read as a template again.
package template

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
)

// The values that a template can name.
const (
	Input    = "input"
	State    = "state"
	Files    = "files"
	Messages = "messages"
	Session  = "session"
	TrialDir = "trial_dir"
)

// Ref is one {{…}}.
type Ref struct {
	Written string // with its braces
	Root    string // one of the names above
	Path    Path   // what follows the root
}

// Lookup returns the value that a Ref names.
type Lookup func(Ref) (doc.JSON, error)

// Template is text with references. Its zero value is empty text.
type Template struct {
	texts []string // the text before each reference
	refs  []Ref
	last  string // the text after them
}

// Braces around anything but a name, such as an example of JSON, are plain text.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\{\{|\{\{\s*([\pL_][\pL\pN_]*)([.\[][^{}\n]*?)?\s*\}\}`)
})

// Parse reads a template, in which \{{ stands for {{.
func Parse(text string) (Template, error) {
	var t Template
	at := 0
	for _, m := range reference().FindAllStringSubmatchIndex(text, -1) {
		t.last += text[at:m[0]]
		at = m[1]
		if m[2] < 0 { // \{{
			t.last += "{{"
			continue
		}
		ref := Ref{Written: text[m[0]:m[1]], Root: text[m[2]:m[3]]}
		if m[4] >= 0 {
			ref.Path = ParsePath(text[m[4]:m[5]])
		}
		if !slices.Contains([]string{Input, State, Files, Messages, Session, TrialDir}, ref.Root) {
			return Template{}, fmt.Errorf(`%s is not known; write {{input}}, {{input.%s}}, {{state.PATH}} `+
				`or {{files.NAME}}, or \{{ for the braces themselves`, ref.Written, ref.Root)
		}
		if ref.Root == Files && len(ref.Path) == 0 {
			return Template{}, fmt.Errorf("%s must name a file, as in {{files.invoice}}", ref.Written)
		}
		t.texts = append(t.texts, t.last)
		t.refs = append(t.refs, ref)
		t.last = ""
	}
	t.last += text[at:]
	return t, nil
}

// Refs returns the references in order.
func (t Template) Refs() []Ref { return t.refs }

// Empty reports whether there is neither text nor a reference.
func (t Template) Empty() bool { return t.last == "" && len(t.refs) == 0 }

// Render fills the values in: text as it is, and anything else as JSON.
func (t Template) Render(lookup Lookup) (string, error) {
	if len(t.refs) == 0 {
		return t.last, nil
	}
	var b strings.Builder
	for i, ref := range t.refs {
		value, err := lookup(ref)
		if err != nil {
			return "", err
		}
		b.WriteString(t.texts[i])
		b.WriteString(value.Text())
	}
	b.WriteString(t.last)
	return b.String(), nil
}

// Body is a JSON value whose strings are templates. A string that is just one
// reference becomes that value, with its type.
type Body struct {
	root      doc.Node
	templates map[string]Template // by their text
	refs      []Ref
}

// ParseBody reads a Body.
func ParseBody(value doc.JSON) (*Body, error) {
	root, err := doc.ParseJSON([]byte(value), 1)
	if err != nil {
		return nil, err
	}
	b := &Body{root: root, templates: map[string]Template{}}
	return b, b.parse(&b.root)
}

func (b *Body) parse(n *doc.Node) error {
	for i := range n.Items {
		if err := b.parse(&n.Items[i]); err != nil {
			return err
		}
	}
	if n.Kind != doc.Text {
		return nil
	}
	t, err := Parse(n.Text)
	b.templates[n.Text] = t
	b.refs = append(b.refs, t.refs...)
	return err
}

// Refs returns the references in order.
func (b *Body) Refs() []Ref { return b.refs }

// Render returns the value as JSON.
func (b *Body) Render(lookup Lookup) (doc.JSON, error) {
	filled, err := b.fill(b.root, lookup)
	return filled.JSON(), err
}

func (b *Body) fill(n doc.Node, lookup Lookup) (_ doc.Node, err error) {
	if n.Kind != doc.Text {
		n.Items = slices.Clone(n.Items)
		for i := 0; i < len(n.Items) && err == nil; i++ {
			n.Items[i], err = b.fill(n.Items[i], lookup)
		}
		return n, err
	}
	t := b.templates[n.Text]
	if len(t.refs) != 1 || t.refs[0].Written != n.Text {
		n.Text, err = t.Render(lookup)
		return n, err
	}
	value, err := lookup(t.refs[0])
	if err != nil {
		return n, err
	}
	whole, err := doc.ParseJSON([]byte(value), 1)
	whole.Key = n.Key
	return whole, err
}

// Path leads to a part of a JSON value: keys, and positions in lists.
type Path []string

// ParsePath reads order.items[0], with or without `$.` before it.
func ParsePath(text string) Path {
	var path Path
	for rest := strings.TrimPrefix(strings.TrimSpace(text), "$"); rest != ""; {
		var step string
		if rest[0] == '[' {
			step, rest, _ = strings.Cut(rest[1:], "]")
			step = strings.Trim(step, `'"`)
		} else {
			rest = strings.TrimPrefix(rest, ".")
			end := strings.IndexAny(rest+".", ".[")
			step, rest = rest[:end], rest[end:]
		}
		path = append(path, step)
	}
	return slices.DeleteFunc(path, func(step string) bool { return step == "" })
}

// Find returns the part of n at the path, or nil. A negative position counts from the end.
func (p Path) Find(n *doc.Node) *doc.Node {
	for _, step := range p {
		if !n.Is(doc.List) {
			n = n.Get(step)
			continue
		}
		i, err := strconv.Atoi(step)
		if i < 0 {
			i += len(n.Items)
		}
		if err != nil || i < 0 || i >= len(n.Items) {
			return nil
		}
		n = &n.Items[i]
	}
	return n
}
