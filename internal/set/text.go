package set

import (
	"bytes"
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/yamledit"
)

// caseText is one case with its comments, in a form that stands alone: an item of
// a YAML list, or a line of JSONL.
type caseText string

func render(c *Case, asJSON bool) (caseText, error) {
	if asJSON {
		line, err := doc.Marshal(c)
		return caseText(line + "\n"), err
	}
	node, err := doc.NodeOf(c)
	return caseText(yamledit.Render(&node)), err
}

// copyCase returns c as it would be read back from a file.
func copyCase(c *Case) (Case, error) {
	var copied Case
	node, err := doc.NodeOf(c)
	if err == nil {
		err = node.Decode(&copied)
	}
	if at, ok := errors.AsType[*doc.Error](err); ok {
		err = errors.New(at.Message)
	}
	if err != nil {
		return Case{}, fault.Bad("%s: %w", c.ID, err)
	}
	return copied, nil
}

// sameContent reports whether a file would say the same of both cases, but for the order of keys.
func sameContent(a, b Case) bool {
	return reflect.DeepEqual(unplaced(a), unplaced(b)) || canonical(a) == canonical(b)
}

// unplaced clears what loading works out for most cases, so that they compare without being encoded.
func unplaced(c Case) Case {
	c = c.placedAs(&Case{})
	c.Must, c.Never = slices.Clone(c.Must), slices.Clone(c.Never)
	for _, list := range [][]condition.Condition{c.Must, c.Never} {
		for i := range list {
			list[i].Line = 0
		}
	}
	return c
}

func (t caseText) isJSON() bool {
	_, object := yamledit.SplitLine(string(t))
	return object != ""
}

// comments returns the comments, in YAML's spelling.
func (t caseText) comments() string {
	comments, object := yamledit.SplitLine(string(t))
	if object == "" {
		return yamledit.Comments(string(t))
	}
	var b strings.Builder
	for comment := range strings.Lines(comments) {
		comment = strings.TrimSpace(comment)
		if comment != "" {
			b.WriteString("#" + strings.TrimPrefix(strings.TrimPrefix(comment, "//"), "#") + "\n")
		}
	}
	return b.String()
}

// fitsJSONL is false of YAML with comments, which a line of JSON would lose.
func (t caseText) fitsJSONL() bool { return t.isJSON() || t.comments() == "" }

func (t caseText) decode() (Case, error) {
	var c Case
	if _, object := yamledit.SplitLine(string(t)); object != "" {
		err := doc.Unmarshal([]byte(object), &c)
		return c, err
	}
	list, err := onlyDocument(string(t))
	if err != nil || list.Kind != doc.List || len(list.Items) != 1 {
		return c, errors.New("not one case")
	}
	err = list.Items[0].Decode(&c)
	return c, err
}

func (t caseText) patch(before, after *doc.Node) (caseText, error) {
	if comments, object := yamledit.SplitLine(string(t)); object != "" {
		return caseText(comments + yamledit.PatchJSON(object, before, after) + "\n"), nil
	}
	text, err := yamledit.Patch(string(t), before, after)
	return caseText(text), err
}

// as returns the text of c, which t holds, for a file of either kind.
func (t caseText) as(c *Case, asJSON bool) (caseText, error) {
	if t != "" && t.isJSON() == asJSON {
		return t, nil
	}
	text, err := render(c, asJSON)
	return caseText(t.comments()) + text, err
}

// editedText returns a text file's new content, in the encoding that it had; nil if nothing is left in it.
func editedText(source Source, name string, edit func(text string) (string, error)) ([]byte, error) {
	raw, err := source.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	data, err := disk.DecodeText(raw)
	if err != nil {
		return nil, err
	}
	text, err := edit(string(data))
	if err != nil {
		return nil, layoutError(name, err)
	}
	if yamledit.IsEmpty(text) {
		return nil, nil
	}
	return encodingOf(raw).NewEncoder().Bytes([]byte(text))
}

func layoutError(name string, err error) error {
	return fault.Bad("%s: %w, so nothing was changed", name, err).
		WithHint("make the change by hand, or write that part of the file more plainly")
}

func encodingOf(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}
