// Package schema holds the JSON Schemas with which editors complete and check a
// set's files. They are written in YAML, and share the definitions in common.yaml.
package schema

import (
	"embed"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
)

// Kind is a kind of file.
type Kind string

// The kinds of file.
const (
	Header Kind = "header"
	Cases  Kind = "cases"
)

//go:embed *.yaml
var sources embed.FS

// Kinds returns every kind of file.
func Kinds() []Kind { return []Kind{Header, Cases} }

// File is the name under which the schema is kept beside a set's header.
func (k Kind) File() string { return string(k) + ".schema.json" }

// JSON returns the schema, which refers to nothing outside itself.
func (k Kind) JSON() ([]byte, error) {
	root, err := read(string(k))
	if err != nil {
		return nil, err
	}
	common, err := read("common")
	if err != nil {
		return nil, err
	}
	if err := addKinds(common.Get("condition")); err != nil {
		return nil, err
	}
	definitions := root.Get("definitions")
	if types := definitions.At("system", "properties", "type", "enum"); types != nil {
		for _, p := range provider.All() {
			types.Items = append(types.Items, doc.Node{Kind: doc.Text, Text: p.Name})
		}
	}
	definitions.Items = append(definitions.Items, common.Items...)
	return doc.Indented(root.JSON())
}

func read(name string) (*doc.Node, error) {
	data, err := sources.ReadFile(name + ".yaml")
	if err != nil {
		return nil, err
	}
	return parse(data)
}

// addKinds completes the schema of a condition, which must have the key of just one kind.
func addKinds(schema *doc.Node) error {
	oneOf, properties := schema.At("then", "oneOf"), schema.Get("properties")
	for i, kind := range condition.Kinds() {
		operand, err := parse([]byte(kind.Schema()))
		if err != nil {
			return fmt.Errorf("the schema of %s: %w", kind, err)
		}
		operand.Key = string(kind)
		properties.Items = slices.Insert(properties.Items, i, *operand)
		required := doc.Node{Kind: doc.List, Key: "required", Items: []doc.Node{{Kind: doc.Text, Text: string(kind)}}}
		oneOf.Items = append(oneOf.Items, doc.Node{Kind: doc.Mapping, Items: []doc.Node{required}})
	}
	return nil
}

func parse(data []byte) (*doc.Node, error) {
	documents, err := doc.ParseYAML(data)
	if err != nil {
		return nil, err
	}
	return &documents[0], nil
}
