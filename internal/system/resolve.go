package system

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/source"
)

// origin is a definition and the place that its paths start from.
type origin struct {
	base     string
	spec     set.System
	dir      string
	inline   bool
	checkout *source.Checkout // nil for the work tree
}

func resolve(ctx context.Context, s *set.Set, name string) (origin, error) {
	if spec, ok := s.Header.Systems.Get(name); ok {
		return origin{base: name, spec: spec, dir: s.Dir}, nil
	}
	if spec, ok, err := parseInline(name); ok {
		return origin{base: name, spec: spec, dir: inlineDir(s, spec), inline: true}, err
	}
	if base, ref, ok := strings.Cut(name, "@"); ok {
		return resolveAt(ctx, s, base, ref)
	}
	return origin{}, fault.Bad("there is no system %q; %s", name, fault.Suggest(name, s.Header.Systems.Names())).
		WithHint("define it under systems in %s, or write replay:FILE, cmd:LINE, worker:LINE, openai:MODEL, anthropic:MODEL, gemini:MODEL or a URL", set.HeaderFile)
}

func resolveAt(ctx context.Context, s *set.Set, base, ref string) (origin, error) {
	checkout, err := source.CheckOut(ctx, s, ref)
	if err != nil {
		return origin{}, fault.Bad("%s@%s: %w", base, ref, err)
	}
	header, err := set.ReadHeader(checkout.SetDir)
	spec, ok := header.Systems.Get(base)
	if err == nil && !ok {
		err = fmt.Errorf("there is no system %q; %s", base, fault.Suggest(base, header.Systems.Names()))
	}
	if err != nil {
		checkout.Remove()
		return origin{}, fault.Bad("in the header as of %s: %w", ref, err)
	}
	return origin{base: base, spec: spec, dir: checkout.SetDir, checkout: checkout}, nil
}

// parseInline reads a system that is written out where a name would be; ok says whether it is one.
func parseInline(name string) (spec set.System, ok bool, err error) {
	prefix, rest, ok := strings.Cut(name, ":")
	if strings.EqualFold(prefix, "cmd") {
		prefix = string(set.Command)
	}
	if ok && strings.HasPrefix(rest, "//") && (strings.EqualFold(prefix, "http") || strings.EqualFold(prefix, "https")) {
		return set.System{Type: set.HTTP, URL: name}, true, nil
	}
	if known := spec.Type.UnmarshalText([]byte(prefix)) == nil && spec.Type != ""; !ok || !known {
		return set.System{}, false, nil
	}
	switch rest = strings.TrimSpace(rest); spec.Type {
	case set.Replay:
		spec.File = rest
	case set.HTTP:
		spec.URL = rest
	case set.Command, set.Worker:
		spec.Command, err = splitLine(rest)
	default:
		spec.Model = rest
	}
	return spec, true, err
}

func splitLine(line string) ([]string, error) {
	words, err := shellquote.Split(line)
	if err != nil {
		return nil, errors.New("the command line has a quote or a backslash that is not closed")
	}
	for _, operator := range []string{"|", "||", "&&", ";", "<", ">", ">>", "2>&1"} {
		if slices.Contains(words, operator) && strings.Contains(line+" ", " "+operator+" ") {
			return nil, fault.Bad("no shell reads the command line, so %s means nothing in it", operator).WithHint(`write cmd:sh -c '...'`)
		}
	}
	return words, nil
}

// inlineDir is the folder where the user typed, unless the named files are only in the set's.
func inlineDir(s *set.Set, spec set.System) string {
	hasFiles := func(dir string) bool {
		return slices.ContainsFunc(append(programFiles(spec.Command), spec.File), func(name string) bool { return isFile(pathFrom(dir, name)) })
	}
	here, err := os.Getwd()
	if err != nil || !hasFiles(here) && hasFiles(s.Dir) {
		return s.Dir
	}
	return here
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
