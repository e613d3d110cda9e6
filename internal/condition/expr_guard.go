package condition

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/vm/runtime"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
)

// Limits on one evaluation of an expression. The library counts the elements that
// ranges and some functions make; the guard counts the rest.
const (
	mostElements = 4 << 20
	mostBytes    = 128 << 20
	stepBytes    = 64 // what each step of a loop counts as, which bounds time too
	itemBytes    = 16 // what each item of a list or mapping counts as
)

const guardName = "$guard"

// guard watches one evaluation. Left alone, the library reads a missing key as
// nil, so json.typo != "x" would pass.
type guard struct {
	lacks   map[string]Finding // the names that have no value for this reply
	spent   int                // bytes
	seen    []string           // the first few values, for the detail
	stopped *Finding           // why the guard ended the evaluation, if it did
}

func overBudget() Finding {
	return Found(Broken, "the expression needs too much memory or too many steps; use a checker for heavy work")
}

func (g *guard) stop(f Finding) (any, error) {
	g.stopped = &f
	return nil, errors.New(f.Detail)
}

// name reads one of the scope's names.
func (g *guard) name(name string, args ...any) (any, error) {
	if lack, ok := g.lacks[name]; ok {
		return g.stop(lack)
	}
	return args[0], nil
}

// optional reads a name that has a default.
func (g *guard) optional(name string, args ...any) (any, error) {
	lack, ok := g.lacks[name]
	if ok && lack.Status == Broken && name != "cost" && name != "latency_ms" { // it is there, and past a limit
		return g.stop(lack)
	}
	if ok {
		args[0] = nil
	}
	return args[0], nil
}

// member reads a key or an index of the value that source names.
func (g *guard) member(source string, args ...any) (any, error) {
	from, key := args[0], args[1]
	name, named := key.(string)
	members, isMapping := from.(map[string]any)
	if value, ok := members[name]; ok && named {
		return value, nil
	}
	kind := reflect.ValueOf(from).Kind()
	index, indexed := key.(int)
	switch {
	case kind == reflect.Slice && indexed:
		if length := reflect.ValueOf(from).Len(); index >= length || index < -length {
			return g.stop(Found(Absent, "%s has %s, so none at [%d]", source, phrase.Count(length, "item"), index))
		}
		fallthrough
	case kind == reflect.Struct, kind == reflect.Map && !isMapping:
		return runtime.Fetch(from, key), nil
	}
	lack := Found(Absent, "%s has no %s: it is %s", source, showValue(key), showValue(from))
	if isMapping && len(members) > 0 {
		const mostListed = 12
		keys := phrase.List(slices.Sorted(maps.Keys(members)), mostListed)
		lack = Found(Absent, "%s has no %s, only %s", source, showValue(key), Clip(keys))
	}
	if source == "input" || strings.HasPrefix(source, "input.") {
		lack.Status = Broken // the case's fault, not the system's
	}
	return g.stop(lack)
}

// spend charges for a value that was just made.
func (g *guard) spend(_ string, args ...any) (any, error) {
	g.spent += stepBytes
	switch value := reflect.ValueOf(args[0]); value.Kind() {
	case reflect.String:
		g.spent += value.Len()
	case reflect.Slice, reflect.Map:
		g.spent += itemBytes * value.Len()
	}
	if g.spent > mostBytes {
		return g.stop(overBudget())
	}
	return args[0], nil
}

// decode stands in for fromJSON, to keep every digit and to charge for the whole tree.
func (g *guard) decode(source string, args ...any) (any, error) {
	text, _ := args[0].(string)
	g.spent += itemBytes * len(text)
	if g.spent > mostBytes {
		return g.stop(overBudget())
	}
	node, err := (&Subject{Text: text, Name: source}).JSON()
	if err != nil {
		return g.stop(unreadable(err))
	}
	return nodeValue(node), nil
}

// note remembers a value that was compared.
func (g *guard) note(source string, args ...any) (any, error) {
	const mostNoted = 4
	if len(g.seen) < mostNoted {
		if line := source + " is " + showValue(args[0]); !slices.Contains(g.seen, line) {
			g.seen = append(g.seen, line)
		}
	}
	return args[0], nil
}

// showValue does not go into lists and mappings, which may share their parts and
// so be far larger written out than in memory.
func showValue(v any) string {
	switch value := reflect.ValueOf(v); value.Kind() {
	case reflect.Invalid:
		return "null"
	case reflect.String:
		return Quote(value.String())
	case reflect.Slice:
		return "a list of " + phrase.Int(value.Len())
	case reflect.Map:
		return doc.Mapping.String()
	case reflect.Struct:
		if _, printable := v.(fmt.Stringer); !printable {
			return doc.Mapping.String()
		}
	}
	return fmt.Sprint(v)
}
