package system

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Source is text that a system is given with every case.
type Source struct {
	Name string // a file's path from the set's folder, or a place in the header such as systems.bot.prompt
	Text []byte
}

// Prompts returns the system's prompts, tool descriptions and the text files that
// its definition names. Recorded replies are not among them.
func (in *Instance) Prompts() []Source {
	sources := in.origin.prompts()
	if in.origin.checkout != nil {
		for i := range sources {
			sources[i].Name += strings.TrimPrefix(in.Name, in.Base)
		}
	}
	return sources
}

// Prompts returns the prompts of every system in the header. It needs no keys.
func Prompts(s *set.Set) []Source {
	var sources []Source
	for _, entry := range s.Header.Systems {
		for _, found := range (origin{name: entry.Name, spec: entry.Value, dir: s.Dir}).prompts() {
			if !slices.ContainsFunc(sources, func(known Source) bool { return known.Name == found.Name }) {
				sources = append(sources, found)
			}
		}
	}
	return sources
}

func (o origin) prompts() []Source {
	var sources []Source
	add := func(key, text string) {
		if text != "" {
			sources = append(sources, Source{"systems." + o.name + "." + key, []byte(text)})
		}
	}
	add("system", o.spec.System)
	add("prompt", o.spec.Prompt)
	add("body", string(o.spec.Body))
	add("params", string(o.spec.Params))
	add("command", strings.Join(o.spec.Command, " "))
	add("env", strings.Join(values(withoutSecrets(o.spec.Env)), "\n"))
	for _, tool := range o.spec.Tools {
		add("tools."+tool.Name, paragraphs(tool.Description, string(tool.Parameters)))
	}
	for _, name := range o.files() {
		path := pathFrom(o.dir, name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > set.MaxCaseBytes {
			continue
		}
		if text, err := disk.ReadText(path); err == nil && bytes.IndexByte(text, 0) < 0 {
			sources = append(sources, Source{name, text})
		}
	}
	return sources
}

func values(fields doc.Map[string]) []string {
	return mapped(fields, func(field doc.Entry[string]) string { return field.Value })
}
