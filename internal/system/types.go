package system

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
)

// systemType is a row in the table of types. Lint, inline systems and Open know a type only by its row.
type systemType struct {
	name        set.SystemType
	keys        string // those of a definition, beside commonKeys; the first is required
	reserved    string // the fields that params may not set
	inline      string // PREFIX:VALUE, where VALUE is that of the required key; name is a prefix too
	concurrency int    // the default
	open        func(*Instance) (adapter, error)
}

const (
	commonKeys         = "type price timeout concurrency retries rpm version fixture"
	programConcurrency = 4
	modelConcurrency   = 8
)

// systemTypes has a row for each of set.SystemTypes, in that order.
func systemTypes() []systemType {
	const programKeys = "command env setup"
	const httpKeys = "url headers query body output stream_end stream_text normal_endings api_key_env api_key_command"
	const functionKeys = "function env setup"
	types := []systemType{
		{name: set.Replay, keys: "file", inline: "replay:FILE", concurrency: runtime.GOMAXPROCS(0), open: openReplay},
		{name: set.Command, keys: programKeys, inline: "cmd:LINE", concurrency: programConcurrency, open: openCommand},
		{name: set.Worker, keys: programKeys, inline: "worker:LINE", concurrency: programConcurrency, open: openWorker},
		{
			name: set.Python, keys: functionKeys + " python", inline: "python:MODULE:FUNCTION",
			concurrency: programConcurrency, open: openHosted,
		},
		{
			name: set.Node, keys: functionKeys + " node", inline: "node:FILE:FUNCTION",
			concurrency: programConcurrency, open: openHosted,
		},
		{name: set.HTTP, keys: httpKeys, concurrency: programConcurrency, open: openService}, // inline, it is a URL
	}
	for _, p := range provider.All() {
		types = append(types, systemType{
			name: set.SystemType(p.Name), keys: p.Keys, reserved: p.Reserved, inline: p.Name + ":MODEL",
			concurrency: modelConcurrency, open: func(in *Instance) (adapter, error) { return openModel(in, p) },
		})
	}
	return types
}

// typeNamed finds a row by its name or its inline prefix.
func typeNamed(name string) (systemType, bool) {
	for _, t := range systemTypes() {
		if name == string(t.name) || strings.HasPrefix(t.inline, name+":") {
			return t, true
		}
	}
	return systemType{}, false
}

func (t systemType) requiredKey() string { return strings.Fields(t.keys)[0] }

// inlineForms lists the ways to write a system where a name would be.
func inlineForms() string {
	var forms []string
	for _, t := range systemTypes() {
		if t.inline != "" {
			forms = append(forms, t.inline)
		}
	}
	return strings.Join(forms, ", ") + " or a URL"
}

// parseInline reads a system that is written out where a name would be; ok says whether it is one.
func parseInline(name string) (spec set.System, ok bool, err error) {
	prefix, value, hasPrefix := strings.Cut(name, ":")
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	if strings.HasPrefix(value, "//") && (prefix == "http" || prefix == "https") {
		return set.System{Type: set.HTTP, URL: name}, true, nil
	}
	t, known := typeNamed(prefix)
	if !hasPrefix || !known {
		return set.System{}, false, nil
	}
	spec.Type = t.name
	member := doc.Node{Kind: doc.Text, Key: t.requiredKey(), Text: strings.TrimSpace(value)}
	if member.Key == "command" {
		spec.Command, err = splitCommandLine(member.Text)
	} else {
		new(doc.Decoder).Decode(&doc.Node{Kind: doc.Mapping, Items: []doc.Node{member}}, &spec)
	}
	return spec, true, err
}

func splitCommandLine(line string) ([]string, error) {
	words, err := shellquote.Split(line)
	if err != nil {
		return nil, errors.New("the command line has a quote or a backslash that is not closed")
	}
	for _, operator := range []string{"|", "||", "&&", ";", "<", ">", ">>", "2>&1"} {
		if slices.Contains(words, operator) && strings.Contains(line+" ", " "+operator+" ") { // and so not in quotes
			return nil, fault.Bad("no shell reads the command line, so %s means nothing in it", operator).
				WithHint(`write cmd:sh -c '...'`)
		}
	}
	return words, nil
}
