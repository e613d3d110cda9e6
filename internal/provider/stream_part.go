package provider

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/doc"
)

// part is a JSON value that a stream sends bit by bit. It keeps the members that goldset
// does not know, since they must go back to the model too.
type part struct {
	stream *Stream
	key    string
	kind   doc.Kind // Null until it has a value

	fixed   doc.JSON // a value that came whole
	text    []byte
	encoded bool // text holds JSON, which is the value
	items   []*part
	byKey   map[string]*part
}

// grows reports whether the texts under a key are pieces to be joined. Any other text
// replaces the one before, since servers repeat roles, ids and names.
func grows(key string) bool {
	switch key {
	case "content", "text", "refusal", "arguments", "reasoning", "reasoning_content", "thinking", "summary":
		return true
	}
	return false
}

// member returns a member of a mapping, which is made if need be.
func (p *part) member(key string) *part {
	found := p.item(key)
	p.kind, found.key = doc.Mapping, key
	return found
}

// item returns the item of a list that the stream calls so, which is made if need be.
func (p *part) item(index string) *part {
	if found := p.byKey[index]; found != nil {
		return found
	}
	return p.newItemAs(index)
}

func (p *part) newItemAs(index string) *part {
	if p.byKey == nil {
		p.byKey = map[string]*part{}
	}
	p.byKey[index] = p.newItem()
	return p.last()
}

func (p *part) newItem() *part {
	p.stream.values++
	p.kind = doc.List
	p.items = append(p.items, &part{stream: p.stream})
	return p.last()
}

// at returns the part at a path of keys, or an empty one.
func (p *part) at(path ...string) *part {
	for _, key := range path {
		if p = p.byKey[key]; p == nil {
			return &part{}
		}
	}
	return p
}

func (p *part) last() *part {
	if len(p.items) == 0 {
		return nil
	}
	return p.items[len(p.items)-1]
}

// set replaces the value.
func (p *part) set(n *doc.Node) {
	if n != nil {
		*p = part{stream: p.stream, key: p.key, kind: n.Kind, fixed: n.JSON()}
	}
}

// add merges more into the value. Null, and an empty text, take nothing away.
func (p *part) add(n *doc.Node) {
	switch {
	case n == nil:
	case n.Kind == doc.Null || n.Kind == doc.Text && n.Text == "":
		if p.kind == doc.Null {
			p.set(n)
		}
	case n.Kind == doc.Text && grows(p.key):
		p.addText(n)
	case n.Kind == doc.Mapping:
		p.kind, p.fixed = doc.Mapping, ""
		for i := range n.Items {
			p.member(n.Items[i].Key).add(&n.Items[i])
		}
	case n.Kind == doc.List:
		p.addItems(n)
	default:
		p.set(n)
		p.stream.Begun = p.stream.Begun || p.key == "name" // of a tool
	}
}

func (p *part) addText(n *doc.Node) {
	if len(p.items) > 0 { // Mistral sends its thinking as a list of parts, and then text
		p.addTextItem(n.Text)
		return
	}
	p.kind, p.fixed = doc.Text, ""
	p.text = append(p.text, n.Text...)
	if n.Text != "" {
		p.stream.Begun = true
		p.stream.grown = append(p.stream.grown, piece{p, n.Key, n.Text})
	}
}

func (p *part) addTextItem(text string) {
	p.newItem().fixed = object("type", `"text"`, "text", doc.Quote(text))
}

// addEncoded adds a piece of the text of a JSON value, such as a call's arguments.
func (p *part) addEncoded(n *doc.Node) {
	if n.Text != "" || p.kind == doc.Null {
		p.items, p.byKey, p.encoded = nil, nil, true
		p.addText(n)
	}
}

func (p *part) addItems(n *doc.Node) {
	if len(p.text) > 0 && len(n.Items) > 0 { // what came as text so far becomes the first part
		p.addTextItem(string(p.text))
		p.text = nil
	}
	if len(p.text) == 0 {
		p.kind, p.fixed = doc.List, ""
	}
	for i := range n.Items {
		item := p.itemFor(&n.Items[i])
		item.add(&n.Items[i])
		if p.key == "tool_calls" { // only a stream numbers them
			*item.member("index") = part{stream: p.stream}
		}
	}
}

// itemFor returns the item that n continues, or a new one. Some servers number no
// calls, and some give every call the same number.
func (p *part) itemFor(n *doc.Node) *part {
	index := n.At("index").AsText()
	found := p.byKey[index]
	if found == nil || index == "" && (p.key != "tool_calls" || n.At("function").Either("name") != nil) {
		return p.newItemAs(index)
	}
	for _, key := range []string{"id", "type"} {
		had, has := found.byKey[key], n.Either(key)
		if had != nil && has != nil && had.fixed.Kind() == doc.Text && had.fixed != `""` && had.fixed != has.JSON() {
			return p.newItemAs(index)
		}
	}
	return found
}

// appendJSON appends nothing for a part that has no value.
func (p *part) appendJSON(b []byte) []byte {
	switch {
	case p.fixed != "" || p.kind == doc.Null:
		return append(b, p.fixed...)
	case p.encoded && len(p.text) == 0:
		return append(b, "{}"...)
	case p.encoded && doc.IsJSON(string(p.text)):
		return append(b, p.text...)
	case p.kind == doc.Text:
		b, _ = jsontext.AppendQuote(b, p.text)
		return b
	case p.kind == doc.Mapping:
		return append(p.appendItems(append(b, '{')), '}')
	}
	return append(p.appendItems(append(b, '[')), ']')
}

func (p *part) appendItems(b []byte) []byte {
	start := len(b)
	for _, item := range p.items {
		if item.fixed == "" && item.kind == doc.Null {
			continue
		}
		if len(b) > start {
			b = append(b, ',')
		}
		if p.kind == doc.Mapping {
			b, _ = jsontext.AppendQuote(b, item.key)
			b = append(b, ':')
		}
		b = item.appendJSON(b)
	}
	return b
}
