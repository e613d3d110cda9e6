package condition

import (
	"slices"
	"strings"
)

// Flaw is a reason why a condition cannot be checked as written.
type Flaw struct {
	Line      int
	Rule      string // the name under which lint reports it
	What, Fix string // these never quote the condition, which may be of a protected case
	Cause     error  // this may; nil if What says it all
}

// Message words the flaw. It quotes the condition only if mayQuote is set.
func (f Flaw) Message(mayQuote bool) string {
	if f.Cause == nil || !mayQuote {
		return f.What + "; " + f.Fix
	}
	return f.What + ": " + Clip(f.Cause.Error()) + "; " + f.Fix
}

// Flaws returns those of all the conditions in the lists.
func Flaws(lists ...[]Condition) []Flaw {
	var flaws []Flaw
	Walk(func(c *Condition) {
		for _, f := range slices.Concat(c.operandFlaws(), c.selectorFlaws(), c.modifierFlaws()) {
			f.Line = c.Line
			flaws = append(flaws, f)
		}
	}, lists...)
	return flaws
}

func flawIf(cause error, rule, what, fix string) []Flaw {
	if cause == nil {
		return nil
	}
	return []Flaw{{Rule: rule, What: what, Fix: fix, Cause: cause}}
}

func (c *Condition) operandFlaws() []Flaw {
	if c.Empty() {
		return []Flaw{{Rule: "bad-value", What: "the condition checks nothing", Fix: "say what to look for"}}
	}
	if lint := c.Kind.definition().lint; lint != nil {
		return lint(c)
	}
	return nil
}

func (c *Condition) selectorFlaws() (flaws []Flaw) {
	if c.Path != "" {
		const fix = `write it as order.items[0], or $["unit-price"] for a key with other signs`
		_, err := paths.get(c.Path)
		flaws = flawIf(err, "bad-path", "the path is not valid JSONPath", fix)
	}
	if c.Extract != "" {
		flaws = append(flaws, regexFlaws("extract", c.Extract)...)
	}
	return flaws
}

func (c *Condition) modifierFlaws() (flaws []Flaw) {
	add := func(what, fix string) { flaws = append(flaws, Flaw{Rule: "bad-modifier", What: what, Fix: fix}) }
	for _, m := range c.modifiersUsed() {
		if c.Kind.definition().takes.has(m.key) {
			continue
		}
		var others []string
		for _, kind := range kinds {
			if kind.takes.has(m.key) {
				others = append(others, string(kind.name))
			}
		}
		add(m.key+" has no meaning for "+string(c.Kind), "remove it, or put it on one of "+strings.Join(others, ", "))
	}
	alternativeHasTurn := func(part *Condition) bool { return part != c && part.Turn != "" }
	if (c.Turn != "" || c.Narrowed()) && c.Has(alternativeHasTurn) {
		add("an alternative has a turn, but its any has already chosen the answer",
			"put turn, path and extract all on the any, or all on its alternatives")
	}
	if c.Tolerance < 0 {
		add("tolerance is below zero", "give the largest difference allowed, such as 0.01")
	}
	return flaws
}

func (m modifiersTaken) has(key string) bool {
	switch key {
	case "exact":
		return m.exact != ""
	case "tolerance":
		return m.tolerance
	case "unordered":
		return m.unordered
	}
	return m.selectors
}

// Reference is a name in a condition that the set's header must declare.
type Reference struct {
	Noun string // what it is the name of, such as "criterion" or "checker"
	Name string
}

// References returns those of the condition itself, leaving out its alternatives.
func (c *Condition) References() (references []Reference) {
	if c.Criterion != "" {
		references = append(references, Reference{"criterion", c.Criterion})
	}
	if refers := c.Kind.definition().refers; refers != nil && !c.Empty() {
		references = append(references, refers(c)...)
	}
	return references
}
