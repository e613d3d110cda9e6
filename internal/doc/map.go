package doc

import "github.com/go-json-experiment/json"

// Map is a small mapping that keeps the order in which it was written.
type Map[T any] []Entry[T]

// Entry is a member of a Map.
type Entry[T any] struct {
	Name  string
	Line  int // 0 if it was not read from a file
	Value T
}

// Get returns the value with that name.
func (m Map[T]) Get(name string) (value T, ok bool) {
	for i := range m {
		if m[i].Name == name {
			return m[i].Value, true
		}
	}
	return value, false
}

// Has reports whether there is a value with that name.
func (m Map[T]) Has(name string) bool {
	_, ok := m.Get(name)
	return ok
}

// Names returns the names in order.
func (m Map[T]) Names() []string {
	names := make([]string, len(m))
	for i := range m {
		names[i] = m[i].Name
	}
	return names
}

// DecodeNode implements Decodable.
func (m *Map[T]) DecodeNode(d *Decoder, n *Node) {
	if n.Kind != Mapping {
		d.Expected(n, "a mapping (NAME: VALUE)")
		return
	}
	for i := range n.Items {
		entry := Entry[T]{Name: n.Items[i].Key, Line: n.Items[i].Line}
		d.Decode(&n.Items[i], &entry.Value)
		*m = append(*m, entry)
	}
}

// MarshalJSON implements json.Marshaler.
func (m Map[T]) MarshalJSON() ([]byte, error) {
	object := []byte{'{'}
	for i, entry := range m {
		value, err := json.Marshal(entry.Value, readable)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			object = append(object, ',')
		}
		object = append(appendQuoted(object, entry.Name), ':')
		object = append(object, value...)
	}
	return append(object, '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (m *Map[T]) UnmarshalJSON(data []byte) error {
	n, err := ParseJSON(data, 1)
	if err != nil {
		return err
	}
	*m = nil
	for i := range n.Items {
		entry := Entry[T]{Name: n.Items[i].Key}
		if err := json.Unmarshal([]byte(n.Items[i].JSON()), &entry.Value, V1); err != nil {
			return err
		}
		*m = append(*m, entry)
	}
	return nil
}
