package condition

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
)

// JSON matches an answer that is JSON, and valid under the JSON Schema in Value if there is one.
const JSON Kind = "json"

var jsonKind = definition{
	name:        JSON,
	operand:     WordOrStructure,
	takes:       modifiersTaken{selectors: true},
	description: "With true, the output is JSON. With a JSON Schema, it is also valid under that.",
	schema:      "anyOf: [{const: true}, {type: object}]",
	decode:      decodeJSON,
	encode:      func(c Condition) (doc.JSON, error) { return cmp.Or(c.Value, "true"), nil },
	empty:       func(*Condition) bool { return false },
	lint:        lintJSON,
	words:       func(c Condition) string { return "Is valid JSON" + valuesInWords(" of this shape: ", c.Value) },
	reads:       readsAnswer,
	match:       matchJSON,
	seesList:    true,
}

func decodeJSON(c *Condition, d *doc.Decoder, n *doc.Node) {
	if n.Kind == doc.Mapping {
		c.Value = n.JSON()
	} else if yes, _ := doc.ParseBool(n.Text); !yes {
		d.Fail(n, "json takes true or a JSON Schema; for \"not JSON\", put json: true under never")
	}
}

func lintJSON(c *Condition) []Flaw {
	const fix = "write one such as {type: object, required: [total]}, or check values with fields"
	if c.Value == "" {
		return nil
	}
	_, err := schemas.get(string(c.Value))
	return flawIf(err, "bad-schema", "the JSON Schema is not valid", fix)
}

func matchJSON(_ *Trial, c *Condition, s *Subject) Finding {
	node, err := s.JSON()
	// Other readers take a key that is there twice, so the schema may well be met.
	if errors.Is(err, doc.ErrTooManyValues) || err != nil && c.Value != "" && doc.IsJSON(Unfence(s.Text)) {
		return unreadable(err)
	}
	if err != nil {
		return Found(Unmatched, "%v", err)
	}
	if c.Value != "" {
		schema, err := schemas.get(string(c.Value))
		if err != nil {
			return Found(Broken, "json: %v", err)
		}
		if tooLarge(node) {
			return Found(Absent, "%s holds a number too large to compare", s)
		}
		if levels(node, 0) > mostLevels {
			return Found(Broken, "%s is over a schema's limit of %s values times levels", s, phrase.Int(mostLevels))
		}
		if err := schema.Validate(s.plain()); err != nil {
			return Found(Unmatched, "%s", violations(err))
		}
	}
	return Finding{Status: Matched, Detail: s.describe()}
}

var schemas = memo[*jsonschema.Schema]{compile: compileSchema}

// schemaURL is absolute so that no message shows the working directory.
const schemaURL = "goldset:///schema"

// noLoader replaces the library's loader, which reads local files.
type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, errors.ErrUnsupported }

func compileSchema(text string) (*jsonschema.Schema, error) {
	root, err := parse(doc.JSON(text))
	if err != nil {
		return nil, err
	}
	if tooLarge(root) {
		return nil, errors.New("it holds a number too large to compare")
	}
	if err := checkKeywords(root); err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(schemaURL, plainValue(doc.JSON(text))); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(schemaURL)
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		const why = "it refers to %q, and no file or URL is ever loaded (copy that schema under $defs)"
		return nil, fmt.Errorf(why, strings.TrimPrefix(load.URL, "goldset:///"))
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, errors.New(violations(invalid.Err))
	}
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), schemaURL, ""))
	}
	return schema, nil
}

// The keywords of JSON Schema, drafts 4 to 2020-12, by whether they hold schemas, schemas by name or
// plain values; and the annotations that OpenAPI and Gemini add.
const (
	schemaKeywords = `additionalItems additionalProperties allOf anyOf contains contentSchema else if items not oneOf
		prefixItems propertyNames then unevaluatedItems unevaluatedProperties`
	namingKeywords = "$defs definitions dependencies dependentSchemas patternProperties properties"
	valueKeywords  = `$anchor $comment $dynamicAnchor $dynamicRef $id $recursiveAnchor $recursiveRef $ref $schema
		$vocabulary const contentEncoding contentMediaType default dependentRequired deprecated description enum examples
		exclusiveMaximum exclusiveMinimum format id maxContains maximum maxItems maxLength maxProperties minContains minimum
		minItems minLength minProperties multipleOf pattern readOnly required title type uniqueItems writeOnly
		discriminator example externalDocs nullable propertyOrdering xml`
)

// checkKeywords refuses unknown keywords. The standard ignores them, so a misspelt
// "required" would let everything pass.
func checkKeywords(schema *doc.Node) error {
	known := strings.Fields(schemaKeywords + " " + namingKeywords + " " + valueKeywords)
	for i := range schema.Items {
		member := &schema.Items[i]
		var below []doc.Node
		switch key := member.Key; {
		case schema.Kind != doc.Mapping, strings.HasPrefix(key, "x-"):
		case !slices.Contains(known, key):
			if nearest := fault.Nearest(key, known); nearest != "" {
				return fmt.Errorf("%.40q is no keyword (did you mean %q?)", key, nearest)
			}
			return fmt.Errorf("%.40q is no keyword (fields go under properties, and notes start with x-)", key)
		case slices.Contains(strings.Fields(namingKeywords), key):
			below = member.Items
		case slices.Contains(strings.Fields(schemaKeywords), key):
			below = member.Items
			if member.Kind == doc.Mapping {
				below = schema.Items[i : i+1]
			}
		}
		for j := range below {
			if err := checkKeywords(&below[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

// tooLarge reports whether a value holds a number that the validator, which works
// in exact fractions, could not handle in reasonable time.
func tooLarge(n *doc.Node) bool {
	if n.Kind == doc.Number {
		return (len(n.Text) > mostDigits || strings.ContainsAny(n.Text, "eE")) && exactValue(n.Text) == nil
	}
	return slices.ContainsFunc(n.Items, func(item doc.Node) bool { return tooLarge(&item) })
}

// mostLevels bounds the validator's memory: it keeps the whole path of every value that fails.
const mostLevels = 5_000_000

// levels sums the depths of a value and all those in it.
func levels(n *doc.Node, depth int) int {
	sum := depth
	for i := range n.Items {
		sum += levels(&n.Items[i], depth+1)
	}
	return sum
}

// violations words the innermost causes of a validation error.
func violations(err error) string {
	const mostShown, mostWorded = 3, 10_000
	var causes []string
	var collect func(e *jsonschema.ValidationError)
	collect = func(e *jsonschema.ValidationError) {
		if len(e.Causes) == 0 && len(causes) < mostWorded {
			causes = append(causes, strings.TrimPrefix(e.Error(), "at '': "))
		}
		for _, cause := range e.Causes {
			collect(cause)
		}
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err.Error()
	}
	collect(invalid)
	slices.Sort(causes)
	return Clip(strings.ReplaceAll(phrase.List(slices.Compact(causes), mostShown), schemaURL, ""))
}
