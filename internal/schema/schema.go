// Package schema holds the JSON Schemas with which editors complete and check a
// set's files. They are written in YAML, and share the definitions in common.yaml.
package schema

import (
	"embed"

	"github.com/goldset/goldset/internal/doc"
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
	definitions := root.Get("definitions")
	definitions.Items = append(definitions.Items, common.Items...)
	return doc.Indented(root.JSON())
}

func read(name string) (*doc.Node, error) {
	data, err := sources.ReadFile(name + ".yaml")
	if err != nil {
		return nil, err
	}
	documents, err := doc.ParseYAML(data)
	if err != nil {
		return nil, err
	}
	return &documents[0], nil
}
