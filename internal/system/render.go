package system

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/template"
)

// promptTemplates put a request into words for a model.
type promptTemplates struct{ system, user template.Template }

// readTemplate reads the template that is written in the header or else in a file.
// A file's line breaks are made \n, so that every checkout sends the same text.
func readTemplate(dir, text, file string) (template.Template, error) {
	if file != "" {
		data, err := disk.ReadText(pathFrom(dir, file))
		if err != nil {
			return template.Template{}, err
		}
		if !utf8.Valid(data) {
			return template.Template{}, fmt.Errorf("%s is not Unicode; save it as UTF-8", file)
		}
		text = strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	}
	return template.Parse(text)
}

// render returns the start of a conversation: the system prompt, followed by the
// system messages of the case's history, and the other messages, at least one.
func (p promptTemplates) render(request Request) (system string, messages []provider.Message, err error) {
	if system, err = p.system.Render(request.lookup); err != nil {
		return "", nil, err
	}
	for _, message := range request.Messages {
		if message.Role == set.RoleSystem {
			system = paragraphs(system, message.Content)
		} else {
			messages = append(messages, provider.Message{Role: string(message.Role), Text: message.Content})
		}
	}
	if len(messages) == 0 {
		messages = []provider.Message{{Role: string(set.RoleUser), Text: request.Input.Text()}}
	}
	last := &messages[len(messages)-1]
	if !p.user.Empty() {
		if last.Text, err = p.user.Render(request.lookup); err != nil {
			return "", nil, err
		}
	}
	return system, messages, p.attach(request.Files, last)
}

// attach adds to the message the case's files that no template has placed.
func (p promptTemplates) attach(files doc.Map[string], message *provider.Message) error {
	for _, entry := range files {
		file, err := readAttachment(entry.Name, entry.Value)
		placed := slices.ContainsFunc(slices.Concat(p.system.Refs(), p.user.Refs()), func(ref template.Ref) bool {
			return ref.Root == template.Files && fileName(ref) == entry.Name
		})
		switch {
		case err != nil:
			return err
		case placed && file.Type != plainText:
			return fmt.Errorf("{{files.%s}} is not text; take it out of the template, "+
				"since images and PDFs are attached anyway", entry.Name)
		case file.Type != plainText:
			message.Media = append(message.Media, file)
		case !placed:
			text := strings.TrimRight(string(file.Data), "\r\n")
			message.Text = paragraphs(message.Text, fmt.Sprintf("<file name=%q>\n%s\n</file>", entry.Name, text))
		}
	}
	return nil
}

// lookup gives templates the request's values. Its errors quote nothing of the case.
func (r Request) lookup(ref template.Ref) (value doc.JSON, err error) {
	switch ref.Root {
	case template.Input:
		value = r.Input
	case template.State:
		value = r.State
	case template.Session:
		value = doc.Quote(r.session)
	case template.TrialDir:
		value = doc.Quote(string(r.TrialDir))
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
	return provider.Media{}, errors.New("an attached file is not a PNG, JPEG, GIF, WebP, PDF or Unicode text; " +
		"convert it, or use a worker, which gets its path")
}
