package doc

import "bytes"

// maxItemBytes leaves room for the largest case, encrypted and indented.
const maxItemBytes = 64 << 20

// checkItemSizes refuses a document, or an item of one that is a list, past the limits.
// The parser takes hundreds of bytes for each value and cannot be told to stop, so the
// values are counted before it runs, by a rough reading that only has to tell them from text.
func checkItemSizes(data []byte, firstLine int) error {
	if len(data) <= MaxItemValues {
		return nil
	}
	c := itemCounter{listColumn: -1, textColumn: -1}
	start, number := firstLine, firstLine
	for line := range bytes.Lines(data) {
		if c.read(line) {
			start = number
		}
		if c.values > MaxItemValues {
			return errorAt(start, "one item holds more than 500,000 values, which is the limit; "+
				"attach large data as a file")
		}
		if c.bytes > maxItemBytes {
			return errorAt(start, "one item is longer than 64 MiB, which is the limit")
		}
		number++
	}
	return nil
}

// itemCounter counts the values and bytes of the item that it has got to.
type itemCounter struct {
	values, bytes int

	started    bool // the document has had a value
	listColumn int  // of its dashes, if it is a block list; else -1
	flowList   bool // it is a list in brackets
	textColumn int  // lines indented further than this continue a text; -1 if there is none
	depth      int  // of open brackets
	quote      byte // that is open, or 0
}

// read takes in a line, and reports whether an item starts on it.
func (c *itemCounter) read(line []byte) (startsItem bool) {
	rest := bytes.TrimLeft(line, " ")
	column := len(line) - len(rest)
	rest = bytes.TrimSpace(rest)
	c.bytes += len(line)
	switch {
	case c.quote != 0 || c.depth > 0:
		return c.readFlow(rest)
	case len(rest) == 0 || rest[0] == '#' || c.textColumn >= 0 && column > c.textColumn:
		return false
	case bytes.HasPrefix(line, []byte("---")):
		*c = itemCounter{listColumn: -1, textColumn: -1}
		rest = bytes.TrimSpace(rest[len("---"):])
		startsItem = true
	}
	if !c.started && len(rest) > 0 && rest[0] != '#' {
		c.started = true
		c.flowList = rest[0] == '['
		if isIndicator(rest, '-') {
			c.listColumn = column
		}
	}
	if column == c.listColumn {
		c.values, c.bytes = 0, len(line)
		startsItem = true
	}
	return c.readBlock(rest, column) || startsItem
}

// readBlock reads the dashes and keys that start a line, and then its value.
func (c *itemCounter) readBlock(rest []byte, column int) (startsItem bool) {
	c.textColumn = -1
	for owner := column; len(rest) > 0 && rest[0] != '#'; {
		skip := 1
		switch {
		case rest[0] == '[' || rest[0] == '{':
			return c.readFlow(rest)
		case rest[0] == '&' || rest[0] == '!':
			word, _, _ := bytes.Cut(rest, []byte(" "))
			skip = len(word)
		case isIndicator(rest, '-'):
			owner = column
			c.values++
		default:
			skip = c.keyLength(rest)
			if skip == 0 {
				c.textColumn = owner
				return false
			}
			owner = column
			c.values++
		}
		after := bytes.TrimLeft(rest[skip:], " \t")
		column += len(rest) - len(after)
		rest = after
	}
	return false
}

// keyLength returns the length of the key and colon that text starts with, or 0 if it is a value.
func (c *itemCounter) keyLength(text []byte) int {
	at := 0
	if text[0] == '"' || text[0] == '\'' {
		c.quote = text[0]
		at = 1 + c.readQuoted(text[1:])
	}
	for ; at < len(text) && !bytes.HasPrefix(text[at:], []byte(" #")); at++ {
		if isIndicator(text[at:], ':') {
			return at + 1
		}
	}
	return 0
}

// readQuoted returns how much of text belongs to the open quote, which it closes if text does.
func (c *itemCounter) readQuoted(text []byte) int {
	for at := 0; at < len(text); at++ {
		switch {
		case c.quote == '"' && text[at] == '\\', c.quote == '\'' && bytes.HasPrefix(text[at:], []byte("''")):
			at++
		case text[at] == c.quote:
			c.quote = 0
			return at + 1
		}
	}
	return len(text)
}

// readFlow reads a line, or the rest of one, in brackets or quotes. It stops at the limit.
func (c *itemCounter) readFlow(text []byte) (startsItem bool) {
	afterWord := false // a quote after a word is an apostrophe, and opens nothing
	for at := 0; at < len(text) && c.values <= MaxItemValues; at++ {
		switch char := text[at]; {
		case c.quote != 0:
			at += c.readQuoted(text[at:]) - 1
		case char == '#' && (at == 0 || text[at-1] == ' '):
			return startsItem
		case (char == '"' || char == '\'') && !afterWord:
			c.quote = char
		case char == ',' && c.depth == 1 && c.flowList:
			c.values, c.bytes = 0, 0
		case char == ',':
			c.values++
		case char == '[' || char == '{':
			startsItem = startsItem || c.depth == 1 && c.flowList
			c.values++
			c.depth++
		case char == ']' || char == '}':
			c.depth--
		}
		if char := text[at]; char != ' ' {
			afterWord = bytes.IndexByte([]byte(",[{:"), char) < 0
		}
	}
	return startsItem
}

func isIndicator(text []byte, char byte) bool {
	return len(text) > 0 && text[0] == char && (len(text) == 1 || text[1] == ' ' || text[1] == '\t')
}
