package system

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/system/provider"
	"github.com/goldset/goldset/internal/system/template"
)

// lookup gives templates the request's values. Its errors quote nothing of the case.
func (r Request) lookup(ref template.Ref) (value doc.JSON, err error) {
	switch ref.Root {
	case template.Input:
		value = r.Input
	case template.State:
		value = r.State
	case template.Session:
		value = doc.Quote(r.session)
	case template.Messages:
		value, err = doc.Marshal(r.Messages)
	case template.Files:
		return r.file(ref)
	}
	if len(ref.Path) == 0 {
		return cmp.Or(value, "null"), err
	}
	root, _ := parseJSON([]byte(value))
	if found := ref.Path.Find(&root); found != nil {
		return found.JSON(), nil
	}
	return "", fmt.Errorf("the template uses %s, and the case has no such value", ref.Written)
}

func fileName(ref template.Ref) string { return strings.Join(ref.Path, ".") }

// file returns a text file's content, and an image or a PDF as a data: URL.
func (r Request) file(ref template.Ref) (doc.JSON, error) {
	path, ok := r.Files.Get(fileName(ref))
	if !ok {
		return "", fmt.Errorf("the template uses %s, and the case has no such file", ref.Written)
	}
	file, err := readAttachment("", path)
	if file.Type == plainText {
		return doc.Quote(string(file.Data)), nil
	}
	return doc.Quote(file.DataURL()), err
}

const plainText = "text/plain"

// readAttachment goes by the content, since providers refuse a JPEG that is called a PNG.
func readAttachment(name, path string) (provider.Media, error) {
	const largest = 64 << 20
	if info, err := os.Stat(path); err == nil && info.Size() > largest {
		return provider.Media{}, fmt.Errorf("an attached file is over the limit of %d MiB", largest>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return provider.Media{}, errors.New("an attached file cannot be read")
	}
	switch kind := http.DetectContentType(data); kind {
	case provider.PDF, "image/png", "image/jpeg", "image/gif", "image/webp":
		return provider.Media{Name: name, Type: kind, Data: data}, nil
	}
	if text, err := disk.DecodeText(data); err == nil && utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return provider.Media{Name: name, Type: plainText, Data: text}, nil
	}
	return provider.Media{}, errors.New("an attached file is not a PNG, JPEG, GIF, WebP, PDF or Unicode text; convert it, or use a worker, which gets its path")
}
