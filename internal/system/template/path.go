package template

import (
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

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
		if n == nil || n.Kind != doc.List {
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
