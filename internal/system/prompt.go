package system

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/provider"
	"github.com/goldset/goldset/internal/system/template"
)

// wording is how a model system puts a request into words.
type wording struct{ system, prompt template.Template }

// opening is the start of a conversation with a model.
type opening struct {
	system   string
	messages []set.Message    // no system message among them
	media    []provider.Media // go with the last message
}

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

func (w wording) refs() []template.Ref { return slices.Concat(w.system.Refs(), w.prompt.Refs()) }

func (w wording) open(request Request) (o opening, err error) {
	if o.system, err = w.system.Render(request.lookup); err != nil {
		return o, err
	}
	for _, message := range request.Messages {
		if message.Role == set.RoleSystem {
			o.system = paragraphs(o.system, message.Content)
		} else {
			o.messages = append(o.messages, message)
		}
	}
	if len(o.messages) == 0 {
		o.messages = InputRequest(request.Input).Messages
	}
	last := &o.messages[len(o.messages)-1]
	if !w.prompt.Empty() {
		if last.Content, err = w.prompt.Render(request.lookup); err != nil {
			return o, err
		}
	}
	return o, w.attach(request, last, &o.media)
}

// attach adds the case's files that no template has placed: text to the message, and the rest to media.
func (w wording) attach(request Request, message *set.Message, media *[]provider.Media) error {
	for _, entry := range request.Files {
		file, err := readAttachment(entry.Name, entry.Value)
		placed := slices.ContainsFunc(w.refs(), func(ref template.Ref) bool { return ref.Root == template.Files && fileName(ref) == entry.Name })
		switch {
		case err != nil:
			return err
		case placed && file.Type != plainText:
			return fmt.Errorf("{{files.%s}} is not text; take it out of the template, since images and PDFs are attached anyway", entry.Name)
		case file.Type != plainText:
			*media = append(*media, file)
		case !placed:
			message.Content = paragraphs(message.Content, fmt.Sprintf("<file name=%q>\n%s\n</file>", entry.Name, strings.TrimRight(string(file.Data), "\r\n")))
		}
	}
	return nil
}
