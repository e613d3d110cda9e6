package doc

import (
	"bytes"
	"iter"
)

// YAMLItems yields the items of a file of lists. A document that is not a list
// is one item. After an error nothing more is yielded.
//
// A parsed tree is some thirty times the size of its text, so a long list is
// parsed in pieces, cut where an item starts in the first column. If a piece does
// not stand alone (it uses an earlier alias, or the cut fell inside quotes), the
// file is parsed whole and the items already yielded are passed over.
func YAMLItems(data []byte) iter.Seq2[*Node, error] {
	return func(yield func(*Node, error) bool) {
		done := 0
		for start, line := 0, 1; start < len(data); {
			end := PieceEnd(data, start)
			documents, err := parseYAMLAt(data[start:end], line)
			items := flatten(documents)
			if err != nil && end-start < len(data) {
				documents, err = ParseYAML(data)
				items, end = flatten(documents), len(data)
				items = items[min(done, len(items)):]
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range items {
				if !yield(&items[i], nil) {
					return
				}
			}
			done += len(items)
			line += bytes.Count(data[start:end], []byte{'\n'})
			start = end
		}
	}
}

const pieceSize = 256 << 10

// PieceEnd returns where the piece of a YAML file that begins at start ends.
func PieceEnd(data []byte, start int) int {
	from := min(start+pieceSize, len(data))
	if i := bytes.Index(data[from:], []byte("\n- ")); i >= 0 && startsList(data[start:]) {
		return from + i + 1
	}
	return len(data)
}

func startsList(data []byte) bool {
	for line := range bytes.Lines(data) {
		if text := bytes.TrimSpace(line); len(text) > 0 && text[0] != '#' && string(text) != "---" {
			return line[0] == '-'
		}
	}
	return false
}

func flatten(documents []Node) []Node {
	var items []Node
	for _, document := range documents {
		if document.Kind == List {
			items = append(items, document.Items...)
		} else {
			items = append(items, document)
		}
	}
	return items
}

// JSONLine is a line of a JSONL file that holds a value.
type JSONLine struct {
	Number int // from 1
	Text   []byte
}

// JSONLines yields the lines of a JSONL file, less blank lines and comments.
func JSONLines(data []byte) iter.Seq[JSONLine] {
	return func(yield func(JSONLine) bool) {
		number := 0
		for line := range bytes.Lines(data) {
			number++
			if text := JSONContent(line); text != nil && !yield(JSONLine{number, text}) {
				return
			}
		}
	}
}

// JSONContent returns the value on a line of a JSONL file, or nil if the line is
// blank or a comment. Files joined with cat leave a byte order mark in the middle.
func JSONContent(line []byte) []byte {
	text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(text) == 0 || text[0] == '#' || bytes.HasPrefix(text, []byte("//")) {
		return nil
	}
	return text
}
