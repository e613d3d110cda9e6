package doc

import (
	"bytes"
	"iter"
	"slices"
	"sync"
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
		yielded := 0
		for p := range parsePieces(data) {
			parseWhole := p.err != nil && len(p.text) < len(data)
			if parseWhole {
				p = &piece{text: data, line: 1}
				p.parse()
				p.items = p.items[min(yielded, len(p.items)):]
			}
			if p.err != nil {
				yield(nil, p.err)
				return
			}
			for i := range p.items {
				if !yield(&p.items[i], nil) {
					return
				}
			}
			if parseWhole {
				return
			}
			yielded += len(p.items)
		}
	}
}

// piece is a part of a YAML file that starts at an item, and what parsing it gave.
type piece struct {
	text    []byte
	line    int
	items   []Node
	err     error
	parsing sync.WaitGroup
}

func (p *piece) parse() {
	documents, err := parseYAMLAt(p.text, p.line)
	p.err = err
	for _, document := range documents {
		p.items = append(p.items, document.AsList()...)
	}
}

// parsePieces parses a few pieces ahead, side by side, and yields them in order.
func parsePieces(data []byte) iter.Seq[*piece] {
	const mostAhead = 3 * pieceSize // bytes, so that a large piece is parsed alone
	return func(yield func(*piece) bool) {
		var ahead []*piece
		for yielded, start, line := 0, 0, 1; yielded < len(data); {
			for start < min(yielded+mostAhead, len(data)) {
				p := &piece{text: data[start:PieceEnd(data, start)], line: line}
				p.parsing.Go(p.parse)
				ahead = append(ahead, p)
				start += len(p.text)
				line += bytes.Count(p.text, []byte{'\n'})
			}
			first := ahead[0]
			ahead = slices.Delete(ahead, 0, 1)
			first.parsing.Wait()
			if !yield(first) {
				return
			}
			yielded += len(first.text)
		}
	}
}

const pieceSize = 64 << 10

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
