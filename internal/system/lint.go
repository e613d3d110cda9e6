package system

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// Lint checks the header's systems and its judge. It needs no keys or programs.
func Lint(s *set.Set) set.Problems {
	var problems set.Problems
	header := headerNode(s.Dir)
	for _, entry := range s.Header.Systems {
		problems = append(problems, origin{base: entry.Name, spec: entry.Value, dir: s.Dir}.flaws().in(header, entry.Name, entry.Name)...)
	}
	if judge := s.Header.Judge; judge != "" {
		base, _, _ := strings.Cut(judge, "@")
		_, inline, err := parseInline(judge)
		if !inline && !s.Header.Systems.Has(judge) && !s.Header.Systems.Has(base) {
			err = fmt.Errorf("%q is not among the systems; %s", judge, fault.Suggest(judge, s.Header.Systems.Names()))
		}
		if err != nil {
			problems = append(problems, set.HeaderProblem(set.Error, "unknown-system", lineOf(header, "judge"), "the judge: %v", err))
		}
	}
	return problems
}

// validate returns the errors of one definition, whatever the others are like.
func (o origin) validate(name string) error {
	found := slices.DeleteFunc(o.flaws(), func(f flaw) bool { return f.severity != set.Error })
	switch {
	case len(found) == 0:
		return nil
	case o.inline:
		return fault.Bad("%s: %s", name, found[0].message)
	}
	return found.in(headerNode(o.dir), o.base, name).Err()
}

// flaw is a problem with one key of a definition.
type flaw struct {
	severity           set.Severity
	rule, key, message string
}

type flaws []flaw

func (fs *flaws) add(severity set.Severity, rule, key, format string, args ...any) {
	*fs = append(*fs, flaw{severity, rule, key, fmt.Sprintf(format, args...)})
}

func (fs flaws) in(header *doc.Node, base, name string) set.Problems {
	var problems set.Problems
	for _, f := range fs {
		problems = append(problems, set.HeaderProblem(f.severity, f.rule, lineOf(header, "systems", base, f.key), "system %s: %s", name, f.message))
	}
	return problems
}

// headerNode reads the header again for its line numbers; nil if it cannot.
func headerNode(dir string) *doc.Node {
	data, _ := disk.ReadText(filepath.Join(dir, set.HeaderFile))
	if documents, _ := doc.ParseYAML(data); len(documents) > 0 {
		return &documents[0]
	}
	return nil
}

// lineOf returns the line of as much of the path as there is.
func lineOf(n *doc.Node, path ...string) (line int) {
	for _, key := range path {
		if n = n.Get(key); n != nil {
			line = n.Line
		}
	}
	return line
}
