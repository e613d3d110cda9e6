package set

import (
	"cmp"
	"errors"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/yamledit"
)

// SetHeader gives the header's key at that path the JSON form of value, and
// creates the mappings on the way to it. nil deletes the key.
func (tx *Tx) SetHeader(value any, path ...string) error {
	if len(path) == 0 {
		return errors.New("no key of the header was named")
	}
	node, err := doc.NodeOf(value)
	if err != nil {
		return err
	}
	data, err := editedText(tx.next, HeaderFile, func(text string) (string, error) {
		before, err := onlyDocument(text)
		if err != nil {
			return "", err
		}
		after := withMember(before, path, node)
		if path[0] != "version" {
			tx.headerChanges = append(tx.headerChanges, headerChange{path, valueAt(&before, path), valueAt(&after, path)})
		}
		if text, err = yamledit.Patch(text, &before, &after); err != nil {
			return "", err
		}
		if got, err := onlyDocument(text); err != nil || got.JSON().Canonical() != after.JSON().Canonical() {
			return "", yamledit.ErrLayout
		}
		return text, nil
	})
	if err == nil {
		tx.put(HeaderFile, data)
	}
	return err
}

// RaiseVersion raises the set's version by one, however often it is called, and returns the new one.
func (tx *Tx) RaiseVersion() int {
	version := tx.Header.Version + 1
	if !tx.versionRaised {
		tx.versionRaised = true
		tx.err = cmp.Or(tx.err, tx.SetHeader(version, "version"))
	}
	return version
}

func valueAt(n *doc.Node, path []string) doc.JSON {
	for _, key := range path {
		n = n.Get(key)
	}
	return cmp.Or(n, &doc.Node{}).JSON()
}

func onlyDocument(text string) (doc.Node, error) {
	documents, err := doc.ParseYAML([]byte(text))
	if err != nil || len(documents) != 1 {
		return doc.Node{}, cmp.Or(err, yamledit.ErrLayout)
	}
	return documents[0], nil
}

// withMember returns a copy of n with value at path, or without the key if value is null.
func withMember(n doc.Node, path []string, value doc.Node) doc.Node {
	key := path[0]
	old := n.Get(key)
	switch {
	case old == nil && value.Kind == doc.Null:
		return n
	case len(path) > 1:
		value = withMember(*cmp.Or(old, &doc.Node{}), path[1:], value)
	}
	copied := doc.Node{Kind: doc.Mapping, Key: n.Key, Items: slices.Clone(n.Members())}
	value.Key = key
	at := func(key string) int {
		return slices.IndexFunc(copied.Items, func(member doc.Node) bool { return member.Key == key })
	}
	switch {
	case value.Kind == doc.Null:
		copied.Items = slices.Delete(copied.Items, at(key), at(key)+1)
	case old != nil:
		copied.Items[at(key)] = value
	case key == "version" && at("name") >= 0:
		copied.Items = slices.Insert(copied.Items, at("name")+1, value)
	default:
		copied.Items = append(copied.Items, value)
	}
	return copied
}
