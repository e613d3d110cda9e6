package system

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/set"
)

// InHeader reports whether Open would take name for one of the header's systems,
// today's or as of a commit, and not for an inline one.
func InHeader(h *set.Header, name string) bool {
	_, inline, _ := parseInline(name)
	base, _, _ := strings.Cut(name, "@")
	return h.Systems.Has(name) || !inline && h.Systems.Has(base)
}

// absent stands for a system that another machine calls.
type absent struct{ basic }

func (absent) Answer(context.Context, Request) (Reply, error) {
	return Reply{}, &Fatal{errors.New("it runs on another machine")}
}

func (absent) preview(Request) (string, error) { return "", nil }

// lacksIdentity reports whether a variable without a value is left where the fingerprint would take it in.
func lacksIdentity(expanded set.System) bool {
	return slices.ContainsFunc([]string{expanded.Model, expanded.Version, string(expanded.Params)}, func(text string) bool {
		return strings.Contains(text, "${")
	})
}
