package traffic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// attributesOf returns the attributes of a span, an event or a log record as a mapping.
func attributesOf(n *doc.Node) *doc.Node {
	attributes := n.At("attributes")
	if attributes.Is(doc.List) {
		return keyValues(attributes.Items)
	}
	return attributes.Unpacked()
}

func keyValues(pairs []doc.Node) *doc.Node {
	mapping := &doc.Node{Kind: doc.Mapping, Items: make([]doc.Node, 0, len(pairs))}
	for i := range pairs {
		if value := anyValue(pairs[i].At("value")); value != nil {
			mapping.Items = append(mapping.Items, *value)
			mapping.Items[len(mapping.Items)-1].Key = pairs[i].At("key").AsText()
		}
	}
	return mapping
}

// anyValue unwraps OTLP's typed value, such as {"stringValue": "a"}.
func anyValue(n *doc.Node) *doc.Node {
	if len(n.Members()) != 1 {
		return n
	}
	switch typed := &n.Items[0]; strings.TrimSuffix(strings.TrimSuffix(typed.Key, "Value"), "_value") {
	case "kvlist":
		return keyValues(typed.At("values").AsList())
	case "array":
		list := &doc.Node{Kind: doc.List}
		for _, item := range typed.At("values").AsList() {
			list.Items = append(list.Items, *anyValue(&item))
		}
		return list
	case "string", "int", "double", "bool", "bytes":
		return typed
	}
	return n
}

// lookup finds an attribute by its dotted name, which Phoenix may have made a path.
func lookup(attributes *doc.Node, name string) *doc.Node {
	if flat := attributes.At(name); flat != nil {
		return flat
	}
	return attributes.At(strings.Split(name, ".")...)
}

// indexed returns an attribute, or else the list that those named NAME.0.… spell out.
func indexed(attributes *doc.Node, name string) *doc.Node {
	if whole := lookup(attributes, name); whole != nil {
		return whole
	}
	var below []doc.Node
	for _, a := range attributes.Members() {
		if rest, ok := strings.CutPrefix(a.Key, name+"."); ok && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			a.Key = rest
			below = append(below, a)
		}
	}
	return new(unflatten(below, 0))
}

// unflatten makes a tree of values whose keys are dotted paths. Numbers are places in a list.
func unflatten(values []doc.Node, depth int) doc.Node {
	var keys []string
	groups := map[string][]doc.Node{}
	for _, value := range values {
		if value.Key == "" || depth == doc.MaxDepth {
			return value
		}
		key, rest, _ := strings.Cut(value.Key, ".")
		value.Key = rest
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], value)
	}
	place := func(key string) int {
		if i, err := strconv.Atoi(key); err == nil {
			return i
		}
		return -1
	}
	tree := doc.Node{Kind: doc.Mapping}
	if !slices.ContainsFunc(keys, func(key string) bool { return place(key) < 0 }) {
		tree.Kind = doc.List
		slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	}
	for _, key := range keys {
		branch := unflatten(groups[key], depth+1)
		branch.Key = key
		tree.Items = append(tree.Items, branch)
	}
	return tree
}
