package schema_test

import (
	"bytes"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/goldset/goldset/examples/support"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/schema"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func compile(t *testing.T, kind schema.Kind) *jsonschema.Schema {
	t.Helper()
	text, err := kind.JSON()
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(kind.File(), document); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile(kind.File())
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func validate(t *testing.T, s *jsonschema.Schema, yaml string) error {
	t.Helper()
	documents, err := doc.ParseYAML([]byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(string(documents[0].JSON())))
	if err != nil {
		t.Fatal(err)
	}
	return s.Validate(value)
}

// mapping follows references, lists and named entries to the schema that lists keys.
func mapping(s *jsonschema.Schema) *jsonschema.Schema {
	if s == nil || s.Properties != nil {
		return s
	}
	items, _ := s.Items.(*jsonschema.Schema)
	entries, _ := s.AdditionalProperties.(*jsonschema.Schema)
	for _, next := range append([]*jsonschema.Schema{s.Ref, s.Else, items, entries}, s.AllOf...) {
		if found := mapping(next); found != nil {
			return found
		}
	}
	return nil
}

// fields returns the keys that a type reads, with the type of each.
func fields(t reflect.Type) map[string]reflect.Type {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	if value, ok := t.FieldByName("Value"); ok && strings.HasPrefix(t.Name(), "Entry[") {
		return fields(value.Type)
	}
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			keys[name] = field.Type
		}
	}
	if t == reflect.TypeFor[condition.Condition]() {
		for _, kind := range condition.Kinds() {
			keys[string(kind)] = reflect.TypeFor[string]()
		}
	}
	return keys
}

func compareKeys(t *testing.T, path string, goType reflect.Type, s *jsonschema.Schema) {
	t.Helper()
	read := fields(goType)
	if len(read) == 0 {
		return
	}
	if s = mapping(s); s == nil {
		t.Errorf("%s: the schema lists no keys", path)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(read)) {
		switch property := s.Properties[key]; {
		case property == nil:
			t.Errorf("%s.%s is read, but the schema lacks it", path, key)
		case property.Description == "" && (property.Ref == nil || property.Ref.Description == ""):
			t.Errorf("%s.%s has no description", path, key)
		default:
			compareKeys(t, path+"."+key, read[key], property)
		}
	}
	for key := range s.Properties {
		if read[key] == nil {
			t.Errorf("%s.%s is in the schema, but is not read", path, key)
		}
	}
}

func TestSchemasDescribeEveryKeyThatIsRead(t *testing.T) {
	compareKeys(t, "header", reflect.TypeFor[set.Header](), compile(t, schema.Header))
	compareKeys(t, "case", reflect.TypeFor[set.Case](), compile(t, schema.Cases))
}

func TestExampleIsValid(t *testing.T) {
	files, _ := fs.Glob(support.Set(), "*/*.yaml")
	if len(files) == 0 {
		t.Fatal("the example has no cases")
	}
	for kind, names := range map[schema.Kind][]string{schema.Header: {set.HeaderFile}, schema.Cases: files} {
		s := compile(t, kind)
		for _, name := range names {
			text, _ := fs.ReadFile(support.Set(), name)
			if err := validate(t, s, string(text)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestSchemasAgreeWithTheLoader(t *testing.T) {
	const header = "format: 1\nname: x\n"
	schemas := map[schema.Kind]*jsonschema.Schema{schema.Header: compile(t, schema.Header),
		schema.Cases: compile(t, schema.Cases)}
	for _, test := range []struct {
		kind  schema.Kind
		text  string
		valid bool
	}{
		{schema.Header, header, true},
		{schema.Header, header + "rubric: {a: Plain, b: {text: B, blocking: true}}\ngate: {margin: 0}", true},
		{schema.Header, header + "systems: {a: {type: command, command: python3 bot.py, timeout: 5}}", true},
		{schema.Header, "format: 1", false},
		{schema.Header, header + "capabilites: {a: b}", false},
		{schema.Header, header + "gate: {margin: 5}", false},
		{schema.Header, header + "heldout: {budget: -1}", false},
		{schema.Header, header + "people: {a: boss}", false},
		{schema.Header, header + "systems: {a: {type: grpc}}", false},
		{schema.Header, header + "never: [{regexp: a}]", false},
		{schema.Cases, "- {id: 7, input: 12, must: One sentence., tags: one, capability: }", true},
		{schema.Cases, "{id: a, input: {q: b}, must: [{any: [{number: 3}, {json: true}, {tool: t}]}]}", true},
		{schema.Cases, "- {input: a}", false},
		{schema.Cases, "- {id: a, inptu: b}", false},
		{schema.Cases, "- {id: a, input: [b]}", false},
		{schema.Cases, "- {id: a, status: done}", false},
		{schema.Cases, "- {id: a, origin: {kind: dream}}", false},
		{schema.Cases, "- {id: a, history: [{content: b}]}", false},
		{schema.Cases, "- {id: a, must: [{contains: b, regex: c}]}", false},
		{schema.Cases, "- {id: a, must: [{exact: true}]}", false},
		{schema.Cases, "- {id: a, must: [{contains: [b, c]}]}", false},
		{schema.Cases, "- {id: a, must: [{any: [{json: false}]}]}", false},
		{schema.Cases, "- {id: a, never: [{tool: {args: {b: 1}}}]}", false},
	} {
		if err := validate(t, schemas[test.kind], test.text); (err == nil) != test.valid {
			t.Errorf("the schema says %v of %q", err, test.text)
		}
		tree := "-- goldset.yaml --\n" + test.text
		if test.kind == schema.Cases {
			tree = "-- goldset.yaml --\n" + header + "-- inbox/a.yaml --\n" + test.text
		}
		if _, problems, err := set.Load(testkit.Tree(t, tree)); err != nil || (len(problems) == 0) != test.valid {
			t.Errorf("the loader says %v, %v of %q", problems, err, test.text)
		}
	}
}
