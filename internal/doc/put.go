package doc

// Put sets the value at a path of keys, and makes the mappings on the way. A
// mapping put where there is one adds its members.
func (n *Node) Put(path []string, value Node) {
	if len(path) == 0 {
		if n.Kind != Mapping || value.Kind != Mapping {
			value.Key = n.Key
			*n = value
			return
		}
		for _, member := range value.Items {
			n.Put([]string{member.Key}, member)
		}
		return
	}
	if n.Kind != Mapping {
		*n = Node{Kind: Mapping, Key: n.Key, Line: n.Line}
	}
	member := n.Get(path[0])
	if member == nil {
		n.Items = append(n.Items, Node{Key: path[0]})
		member = &n.Items[len(n.Items)-1]
	}
	member.Put(path[1:], value)
}
