package system

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// A varied system is another with some keys changed. Its name says which, as in
// bot[model=small,params.temperature=0], so that the name alone can open it again.
var variedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(.+?)\[("?[a-z_]+[.=].*)\]$`) })

// MaxVaried bounds the systems that Vary returns, since each key multiplies them.
const MaxVaried = 200

// Vary returns the names of the systems with every combination of some settings, each written as KEY=V1,V2.
func Vary(names, settings []string) ([]string, error) {
	if len(settings) == 0 {
		return names, nil
	}
	combinations := [][]string{nil}
	seen := map[string]bool{}
	for _, setting := range settings {
		key, list, _ := strings.Cut(setting, "=")
		key = strings.TrimSpace(key)
		values, err := splitList(list)
		switch {
		case err != nil || slices.Contains(values, ""):
			return nil, fault.Bad("--vary %s is not KEY=V1,V2", setting).
				WithHint(`write it as model=small,large, with "double quotes" around a value that holds a comma`)
		case seen[key]:
			return nil, fault.Bad("--vary names %s twice", key).WithHint("list its values once, with commas between")
		case !isDefinitionKey(key):
			return nil, fault.Bad("a system has no key %q", key).WithHint("%s", fault.Suggest(key, doc.Keys[set.System]()))
		case len(names)*len(combinations)*len(values) > MaxVaried:
			return nil, fault.Bad("--vary makes more than %d systems", MaxVaried)
		}
		seen[key] = true
		var longer [][]string
		for _, combination := range combinations {
			for _, value := range values {
				longer = append(longer, append(slices.Clone(combination), key+"="+value))
			}
		}
		combinations = longer
	}
	var varied []string
	for _, name := range names {
		base, own := cutSettings(name)
		for _, combination := range combinations {
			varied = append(varied, base+"["+joinList(slices.Concat(own, combination))+"]")
		}
	}
	return varied, nil
}

func isDefinitionKey(path string) bool {
	key, _, _ := strings.Cut(path, ".")
	return slices.Contains(doc.Keys[set.System](), key)
}

func splitList(text string) ([]string, error) {
	r := csv.NewReader(strings.NewReader(text))
	r.TrimLeadingSpace = true
	return r.Read()
}

func joinList(items []string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll([][]string{items}) // a builder cannot fail
	return strings.TrimSuffix(text.String(), "\n")
}

// cutSettings parts a name into the system and its KEY=VALUE settings, of which most have none.
func cutSettings(name string) (base string, settings []string) {
	m := variedName().FindStringSubmatch(name)
	if m == nil {
		return name, nil
	}
	settings, err := splitList(m[2])
	isOther := func(setting string) bool {
		key, _, assigns := strings.Cut(setting, "=")
		return !assigns || !isDefinitionKey(key)
	}
	if err != nil || slices.ContainsFunc(settings, isOther) { // as in an inline command that ends in an index
		return name, nil
	}
	return m[1], settings
}

// replacedBy holds, for a key, the other way to say the same thing.
var replacedBy = map[string]string{
	"system": "system_file", "system_file": "system", "prompt": "prompt_file", "prompt_file": "prompt",
}

// apply changes the definition. The system gets a name of its own, so that no list of
// systems that may see protected cases takes it in.
func (o *origin) apply(settings []string) error {
	definition, err := doc.NodeOf(o.spec)
	if err != nil {
		return err
	}
	remove := func(key string) {
		definition.Items = slices.DeleteFunc(definition.Items, func(n doc.Node) bool { return n.Key == key })
	}
	// The price is that of the model which the definition names.
	isOtherModel := func(s string) bool { return strings.HasPrefix(s, "model=") && s != "model="+o.spec.Model }
	if slices.ContainsFunc(settings, isOtherModel) {
		remove("price")
	}
	for _, setting := range settings {
		key, text, _ := strings.Cut(setting, "=")
		value := doc.Node{Kind: doc.Text, Text: text}
		if typed, err := doc.ParseJSON([]byte(text), 0); err == nil && !slices.Contains(textKeys, key) {
			value = typed
		}
		remove(replacedBy[key])
		definition.Put(strings.Split(key, "."), value)
	}
	o.spec = set.System{}
	o.name += "[" + joinList(settings) + "]"
	o.inline = true
	if err := definition.Decode(&o.spec); err != nil {
		return fault.Bad("%s: %w", o.name, err)
	}
	return nil
}

// textKeys take their value as it is typed, even if that looks like JSON.
var textKeys = []string{"model", "system", "prompt", "version"}

// usePrices gives a model without a price of its own the one that the header lists for it.
func (in *Instance) usePrices(h *set.Header) {
	if listed, ok := h.Prices.Get(in.expanded.Model); ok && in.Spec.Price == nil {
		in.Spec.Price, in.expanded.Price = &listed, &listed
	}
}

// VariedDefinition returns the definition of a varied system, to put in the header. It reports
// false for any other. Variables are as they were written, and secrets are hidden.
func (in *Instance) VariedDefinition() (definition doc.Node, varied bool) {
	if _, settings := cutSettings(in.Name); settings == nil {
		return definition, false
	}
	written, _ := doc.Marshal(in.origin.spec)
	definition, err := doc.ParseJSON([]byte(rewriteJSON(written, in.redactText)), 0)
	return definition, err == nil
}
