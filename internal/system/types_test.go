package system

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/schema"
	"github.com/goldset/goldset/internal/set"
)

func TestTheTableAgreesWithTheHeaderAndItsSchema(t *testing.T) {
	names := mapped(systemTypes(), func(row systemType) set.SystemType { return row.name })
	equal(t, "the types that a header takes", fmt.Sprint(set.SystemTypes()), fmt.Sprint(names))

	text, err := schema.Header.JSON()
	equal(t, "the schema's error", err, nil)
	root, _ := parseJSON(text)
	sameJSON(t, names, string(root.At("definitions", "system", "properties", "type", "enum").JSON()))

	unused := slices.Clone(doc.Keys[set.System]())
	for _, row := range systemTypes() {
		for key := range strings.FieldsSeq(row.keys + " " + commonKeys) {
			equal(t, key+" is a field of set.System", slices.Contains(doc.Keys[set.System](), key), true)
			unused = slices.DeleteFunc(unused, func(field string) bool { return field == key })
		}
	}
	equal(t, "the fields that no type takes", strings.Join(unused, " "), "")
}

func TestInlineSystems(t *testing.T) {
	for name, want := range map[string]string{
		"replay: out.jsonl":       `{"type":"replay","file":"out.jsonl"}`,
		"CMD:python3 'my bot.py'": `{"type":"command","command":["python3","my bot.py"]}`,
		"command:./bot":           `{"type":"command","command":["./bot"]}`,
		"worker:node bot.mjs":     `{"type":"worker","command":["node","bot.mjs"]}`,
		"HTTPS://host/ask":        `{"type":"http","url":"HTTPS://host/ask"}`,
		"http:${URL}":             `{"type":"http","url":"${URL}"}`,
		"OpenAI:llama3:8b":        `{"type":"openai","model":"llama3:8b"}`,
		"anthropic:m@2026":        `{"type":"anthropic","model":"m@2026"}`,
		"gemini:007":              `{"type":"gemini","model":"007"}`,
		"openai":                  "",
		":m":                      "",
		"bot@refs:x":              "",
	} {
		spec, inline, err := parseInline(name)
		equal(t, "the error of "+name, err, nil)
		equal(t, name+" is inline", inline, want != "")
		if inline {
			sameJSON(t, spec, want)
		}
	}
}
