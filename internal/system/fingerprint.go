package system

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/secret"
	"github.com/goldset/goldset/internal/system/source"
)

// identify works out Definition and Fingerprint from the expanded definition.
func (in *Instance) identify(ctx context.Context, s *set.Set, spec set.System) (err error) {
	var tree source.Tree
	if in.origin.checkout != nil {
		tree = in.origin.checkout.Tree
	} else if spec.RunsPrograms() && (spec.Version == "" || len(spec.Setup) > 0) {
		if tree, err = source.Working(ctx, s.Dir); err != nil {
			return err
		}
	}
	in.Definition = set.SumJSON(struct {
		System set.System          `json:"system"`
		Files  doc.Map[set.Digest] `json:"files,omitempty"`
	}{in.behaviour(spec), in.fileDigests(tree)})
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
func (in *Instance) behaviour(expanded set.System) set.System {
	spec := in.Spec
	spec.Params = in.json(expanded.Params)
	spec.Timeout, spec.Concurrency, spec.Retries, spec.RPM, spec.Price = 0, 0, nil, 0, nil
	spec.File, spec.APIKeyEnv, spec.APIKeyCommand = "", "", nil
	spec.Env, spec.Headers, spec.Query = withoutSecrets(spec.Env), withoutSecrets(spec.Headers), withoutSecrets(spec.Query)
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
	return slices.Concat([]string{o.spec.SystemFile, o.spec.PromptFile}, programFiles(o.spec.Command), programFiles(o.spec.ToolWorker))
}
