// Package view says what each result shows. A view adds blocks to a page, and package page
// renders those in every format.
package view

import (
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/view/page"
)

const (
	mostIDs  = 10 // in a sentence
	mostRows = 10 // of a table of examples

	allListsThem  = " (--all prints them)"
	jsonListsThem = ", which --json lists"
)

// first returns at most so many items, unless the reader has asked for all.
func first[T any](p *page.Page, items []T, most int) []T {
	if p.All {
		return items
	}
	return items[:min(len(items), most)]
}

// rest counts the items that first leaves out, and says where they are.
func rest(p *page.Page, items, most int, where string) {
	p.If(items > most && !p.All).Say(page.Faint, "  and %s more%s", phrase.Int(items-most), where)
}

// counted adds a sentence whose one argument is a count with its noun, unless there are none.
func counted(p *page.Page, tone page.Tone, sentence string, n int, noun string) {
	p.If(n > 0).Say(tone, sentence, phrase.Count(n, noun))
}

// listed adds a sentence whose one argument is the first few names, unless there are none.
func listed(p *page.Page, tone page.Tone, sentence string, names []string) {
	p.If(len(names) > 0).Say(tone, sentence, phrase.List(names, mostIDs))
}

// countIfAny words a count with its noun, as in "2 errors", or returns "" for none.
func countIfAny(n int, noun string) string { return phrase.If(n > 0, phrase.Count(n, noun)) }

// numberIfAny words a count with what became of those counted, as in "2 skipped", or returns "" for none.
func numberIfAny(n int, fate string) string { return phrase.If(n > 0, phrase.Int(n)+" "+fate) }

// either returns yes if the condition holds, and otherwise no.
func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// groupBy gathers the values that share a key, and returns the keys in the order of their first items.
func groupBy[T any, K comparable](items []T, split func(T) (K, string)) (keys []K, values map[K][]string) {
	values = map[K][]string{}
	for _, item := range items {
		key, value := split(item)
		if values[key] == nil {
			keys = append(keys, key)
		}
		values[key] = append(values[key], value)
	}
	return keys, values
}
