package system

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/secret"
	"github.com/goldset/goldset/internal/system/source"
)

// identify works out Commit, Definition and Fingerprint. Stored runs hold these
// digests, so they must stay the same for a definition that uses no new key.
func (in *Instance) identify(ctx context.Context, s *set.Set) (err error) {
	spec := in.expanded
	var tree source.Tree
	if checkout := in.origin.checkout; checkout != nil {
		in.Commit = checkout.Commit
		tree = checkout.Tree
		if checkout.HasSubmodules() && spec.RunsPrograms() {
			in.warn("the folders of git submodules are empty in the old checkout")
		}
	} else {
		in.Commit = git.Head(s.Dir)
		if spec.RunsPrograms() && (spec.Version == "" || len(spec.Setup) > 0) {
			tree, err = source.Working(ctx, in.origin.codeDir(s.Dir))
		}
	}
	if err != nil {
		return err
	}
	in.Definition = set.SumJSON(struct {
		System set.System          `json:"system"`
		Files  doc.Map[set.Digest] `json:"files,omitempty"`
	}{in.behaviour(), in.fileDigests(tree)})
	switch {
	case spec.Version != "":
		in.Fingerprint = declaredVersion(in.Base, spec.Version)
	case spec.RunsPrograms():
		in.Fingerprint = set.SumJSON([]set.Digest{in.Definition, tree.Digest()})
	default:
		in.Fingerprint = in.Definition
	}
	return nil
}

// declaredVersion includes the name, since two systems may both call themselves version 1.
func declaredVersion(name, version string) set.Digest { return set.SumJSON([]string{name, version}) }

// behaviour returns the part of the definition that decides the answers. Addresses
// and paths keep their ${ENV}, which differs between machines; the model does not.
func (in *Instance) behaviour() set.System {
	spec := in.Spec
	spec.Params = rewriteJSON(in.expanded.Params, in.redactText)
	spec.Timeout, spec.Concurrency, spec.Retries, spec.RPM = 0, 0, nil, 0
	spec.Price, spec.Stream = nil, false
	spec.APIKeyEnv, spec.APIKeyCommand = "", nil
	spec.File = "" // a replay file counts by its content alone
	spec.Env = withoutSecrets(spec.Env)
	spec.Headers = withoutSecrets(spec.Headers)
	spec.Query = withoutSecrets(spec.Query)
	spec.MCP = mapped(spec.MCP, func(server set.MCPServer) set.MCPServer {
		server.Env, server.Headers = withoutSecrets(server.Env), withoutSecrets(server.Headers)
		return server
	})
	return spec
}

func withoutSecrets(fields doc.Map[string]) doc.Map[string] {
	return slices.DeleteFunc(slices.Clone(fields), func(field doc.Entry[string]) bool {
		return secret.Named(field.Name) && isKey(field.Value)
	})
}

func (in *Instance) fileDigests(tree source.Tree) doc.Map[set.Digest] {
	if r, ok := in.adapter.(*replay); ok {
		return doc.Map[set.Digest]{{Name: "replies", Value: r.digest}}
	}
	names := in.origin.files()
	if len(in.Spec.Setup) > 0 { // what a setup builds is there only after the first run
		names = slices.DeleteFunc(names, func(name string) bool {
			return name != in.Spec.SystemFile && name != in.Spec.PromptFile && !tree.Has(pathFrom(in.origin.dir, name))
		})
	}
	return digestFiles(in.origin.dir, names)
}

// files returns all that could be the name of a file that shapes the system's answers.
func (o origin) files() []string {
	return append([]string{o.spec.SystemFile, o.spec.PromptFile}, o.codeFiles()...)
}

// commandLines returns those of the programs that have a part in a system's answers.
func commandLines(spec set.System) []set.Argv {
	return append([]set.Argv{spec.Command, spec.ToolWorker}, spec.AgentPrograms()...)
}

// codeFiles returns all that could be the name of a script, or of the function's file.
func (o origin) codeFiles() []string {
	return append(programFiles(commandLines(o.spec)...), o.functionFiles()...)
}

// ProgramDigest identifies a checker and the files that it names.
func ProgramDigest(dir string, argv []string) set.Digest {
	return set.SumJSON(struct {
		Argv  []string            `json:"argv"`
		Files doc.Map[set.Digest] `json:"files"`
	}{argv, digestFiles(dir, CheckerFiles(dir, argv))})
}

// programFiles returns the words of command lines that could name their files.
// An interpreter is left out, since it differs from machine to machine.
func programFiles(lines ...set.Argv) []string {
	var names []string
	for _, argv := range lines {
		for i, word := range argv {
			if _, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(word, "-") {
				word = value
			}
			interpreter := i == 0 && (filepath.IsAbs(word) || filepath.Base(word) == word)
			if !interpreter && !source.Generated(filepath.ToSlash(word)) {
				names = append(names, word)
			}
		}
	}
	return names
}

// digestFiles leaves out the names that are no files.
func digestFiles(dir string, names []string) doc.Map[set.Digest] {
	var digests doc.Map[set.Digest]
	for _, name := range names {
		if digest := source.FileDigest(pathFrom(dir, name)); digest != "" && !digests.Has(name) {
			digests = append(digests, doc.Entry[set.Digest]{Name: name, Value: digest})
		}
	}
	return digests
}
