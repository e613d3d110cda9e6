package doc

import "strings"

// The methods here pick values out of other tools' files, where any member may
// be missing. Each accepts a nil Node.

// At follows keys down through mappings, and returns nil if one is missing or the value is null.
func (n *Node) At(keys ...string) *Node {
	for _, key := range keys {
		n = n.Get(key)
	}
	if n == nil || n.Kind == Null {
		return nil
	}
	return n
}

// Either returns the first of the members that is neither null nor empty text, or nil.
func (n *Node) Either(keys ...string) *Node {
	for _, key := range keys {
		if member := n.At(key); member != nil && (member.Kind != Text || member.Text != "") {
			return member
		}
	}
	return nil
}

// Is reports whether there is a value, of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// AsText returns a scalar as typed, a list or mapping as JSON, and "" for null.
func (n *Node) AsText() string {
	switch {
	case n == nil || n.Kind == Null:
		return ""
	case n.Scalar():
		return n.Text
	}
	return string(n.JSON())
}

// AsList returns a list's items, nothing for null, and any other value as a list of one.
func (n *Node) AsList() []Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []Node{*n}
}

// Members returns a mapping's members, and nothing for any other value.
func (n *Node) Members() []Node {
	if !n.Is(Mapping) {
		return nil
	}
	return n.Items
}

// Unpacked returns the list, mapping or quoted text that a text holds as JSON,
// however many times it was encoded. Any other value is returned as it is.
func (n *Node) Unpacked() *Node {
	for n.Is(Text) {
		text := strings.TrimSpace(n.Text)
		if text == "" || !strings.ContainsAny(text[:1], `[{"`) {
			break
		}
		inner, err := ParseJSON([]byte(text), n.Line)
		if err != nil {
			break
		}
		inner.Key, inner.Line = n.Key, n.Line
		n = &inner
	}
	return n
}
