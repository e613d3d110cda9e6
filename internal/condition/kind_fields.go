package condition

import "strings"

// Fields matches an answer whose JSON includes the values, and tallies each of them.
const Fields Kind = "fields"

var fieldsKind = definition{
	name:        Fields,
	operand:     Structure,
	takes:       modifiersTaken{selectors: true, tolerance: true, unordered: true},
	description: "The JSON output includes these values.",
	schema:      "type: [object, array]\nminProperties: 1\nminItems: 1",
	words:       func(c Condition) string { return valuesInWords("Gives ", c.Value) },
	reads:       findsInAnswer,
	match:       matchFields,
}

func matchFields(t *Trial, c *Condition, s *Subject) (f Finding) {
	want, err := parse(c.Value)
	if err != nil {
		return Found(Broken, "fields: %v", err)
	}
	got, err := s.JSON()
	tally := t.inclusionOf(c).tally(strings.TrimLeft(c.Path, "$."), want, got)
	switch {
	case err != nil:
		f = unreadable(err)
	case got.Kind != want.Kind:
		f = Found(Absent, "%s is %s, not %s: %s", s, got.Kind, want.Kind, show(got))
	case tally.wrong > 0:
		f = Finding{Status: Unmatched, Detail: tally.detail()}
	default:
		f = Finding{Status: Matched, Detail: s.String() + " is " + show(got)}
	}
	f.Fields = tally.fields
	return f
}
