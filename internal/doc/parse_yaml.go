package doc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

// ParseYAML reads the documents in data, less the empty ones, and resolves
// aliases and merge keys. A plain scalar is a number only if JSON would write it
// so: 007, 0x1F and dates are text. An error is an *Error.
func ParseYAML(data []byte) ([]Node, error) { return parseYAMLAt(data, 1) }

func parseYAMLAt(data []byte, line int) ([]Node, error) {
	if err := cmp.Or(checkUnicode(data, line), checkItemSizes(data, line)); err != nil {
		return nil, err
	}
	loader, err := yaml.NewLoader(bytes.NewReader(data))
	if err != nil {
		return nil, errorAt(line, "%v", err)
	}
	c := yamlConverter{offset: line - 1, budget: MaxExpansion * len(data)}
	var documents []Node
	for {
		var root yaml.Node
		if err := loader.Load(&root); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, c.explain(err, data)
		}
		n, err := c.convert(&root, 0)
		if err != nil {
			return nil, err
		}
		if n.Kind != Null {
			documents = append(documents, n)
		}
	}
}

// FromYAML converts a node of a file of that many bytes as ParseYAML does.
func FromYAML(y *yaml.Node, size int) (Node, error) {
	c := yamlConverter{budget: MaxExpansion * size}
	return c.convert(y, 0)
}

type yamlConverter struct {
	offset  int // lines before the parsed text
	budget  int // bytes that the tree may still grow by
	copies  int // values that aliases have added
	inAlias bool
}

func (c *yamlConverter) convert(y *yaml.Node, depth int) (Node, error) {
	n := Node{Line: y.Line + c.offset}
	c.budget -= len(y.Value) + 1
	if c.budget < 0 {
		const message = "aliases expand the file to more than %d times its size, which is the limit"
		return n, errorAt(n.Line, message, MaxExpansion)
	}
	if c.inAlias {
		c.copies++
	}
	switch {
	case c.copies > maxTreeValues:
		return n, errorAt(n.Line, "aliases repeat more than 5,000,000 values, which is the limit; split the file")
	case y.Kind == yaml.DocumentNode && len(y.Content) > 0:
		return c.convert(y.Content[0], depth)
	case y.Kind == yaml.AliasNode:
		outer := c.inAlias
		c.inAlias = true
		target, err := c.convert(y.Alias, depth)
		c.inAlias = outer
		target.Line = n.Line
		return target, err
	case y.Kind != yaml.SequenceNode && y.Kind != yaml.MappingNode:
		n.Kind, n.Text = scalarKind(y), y.Value
		return n, nil
	case depth >= MaxDepth:
		return n, tooDeep(n.Line)
	case y.Kind == yaml.MappingNode:
		n.Kind = Mapping
		return n, c.members(&n, y, depth+1)
	}
	n.Kind, n.Items = List, make([]Node, len(y.Content))
	for i, item := range y.Content {
		var err error
		if n.Items[i], err = c.convert(item, depth+1); err != nil {
			return n, err
		}
	}
	return n, nil
}

func (c *yamlConverter) members(n *Node, y *yaml.Node, depth int) error {
	n.Items = make([]Node, 0, len(y.Content)/2)
	seen := map[string]bool{}
	var merged []Node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, err := c.convert(y.Content[i], depth)
		if err != nil {
			return err
		}
		value, err := c.convert(y.Content[i+1], depth)
		switch {
		case err != nil:
			return err
		case !key.Scalar():
			return errorAt(key.Line, "a key must be text; put quotes around a value that starts with {{")
		case key.Text == "<<" && y.Content[i].Style == 0 && !value.Scalar():
			merged = appendMerged(merged, value)
		case seen[key.Text]:
			const message = `the key %q is there twice; remove one, or start the next item with "- "`
			return errorAt(key.Line, message, key.Text)
		default:
			seen[key.Text] = true
			value.Key, value.Line = key.Text, key.Line
			n.Items = append(n.Items, value)
		}
	}
	for _, member := range merged {
		if !seen[member.Key] {
			seen[member.Key] = true
			n.Items = append(n.Items, member)
		}
	}
	return nil
}

func appendMerged(merged []Node, source Node) []Node {
	if source.Kind == Mapping {
		return append(merged, source.Items...)
	}
	for _, item := range source.Items {
		merged = appendMerged(merged, item)
	}
	return merged
}

func scalarKind(y *yaml.Node) Kind {
	if y.Style&^yaml.TaggedStyle != 0 || y.Style&yaml.TaggedStyle != 0 && y.Tag == "!!str" {
		return Text
	}
	switch y.Value {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	}
	if IsNumber(y.Value) {
		return Number
	}
	return Text
}

func (c *yamlConverter) explain(err error, data []byte) *Error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return notYAML(c.offset+1, err.Error())
	}
	line := max(load.Mark.Line, 1) + c.offset
	if pasted := c.findPasted(data, load.Mark.Line); pasted != nil {
		return pasted
	}
	advice := "check quotes, brackets and indentation"
	switch message := load.Message; {
	case strings.Contains(message, "depth"):
		return tooDeep(line)
	case strings.Contains(message, "mapping values are not allowed"):
		return notYAML(line, `a ": " inside text needs quotes around the text, or this line is indented too far`)
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "tab character"):
		advice = "indent with spaces, not tabs, and quote text that starts with a symbol"
	case strings.Contains(message, "escape"):
		advice = `put text with a \ in single quotes`
	case load.ContextMark.Line > 0 && load.ContextMark.Line != load.Mark.Line:
		advice += fmt.Sprintf(" from line %d on", load.ContextMark.Line+c.offset)
	}
	return notYAML(line, load.Message+"; "+advice)
}

func notYAML(line int, cause string) *Error { return errorAt(line, "not valid YAML: %s", cause) }

// findPasted looks for what copying from a chat or a web page leaves, on the line of an error and the one before.
func (c *yamlConverter) findPasted(data []byte, errorLine int) *Error {
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		switch {
		case number < errorLine-1:
		case number > errorLine:
			return nil
		case strings.HasPrefix(line, "```"):
			return notYAML(number+c.offset, "remove the Markdown fence (```) around it")
		case strings.Contains(line, ":\u00a0"), strings.HasPrefix(strings.TrimLeft(line, " -"), "\u00a0"):
			return notYAML(number+c.offset, "this line has a no-break space (U+00A0) where a plain space belongs")
		}
	}
	return nil
}
