package condition

import "strings"

// Contains matches an answer that holds the text.
const Contains Kind = "contains"

var containsKind = definition{
	name:        Contains,
	takes:       modifiersTaken{selectors: true, exact: "letter for letter"},
	description: "The output holds this text, whatever its letter case, quotes and white space.",
	short:       nameAndQuotedText,
	words:       func(c Condition) string { return "Contains " + curlyQuoted(c.Text) },
	choice:      "Contains the words",
	reads:       findsInAnswer,
	match:       func(_ *Trial, c *Condition, s *Subject) Finding { return foundIn(s, c.Text, contains(c, s)) },
}

// foundIn is the finding of a search of the subject for a text.
func foundIn(s *Subject, text string, found bool) Finding {
	if found {
		return Finding{Status: Matched, Detail: s.String() + " contains " + Quote(text)}
	}
	return Finding{Status: Unmatched, Detail: s.describe()}
}

func contains(c *Condition, s *Subject) bool {
	// A text of invisible characters alone would fold to nothing, so it is looked for as it is.
	invisible := !isASCII(c.Text) && strings.TrimSpace(asSeen(c.Text)) == ""
	if c.Exact || invisible {
		return strings.Contains(s.Text, c.Text)
	}
	sought := foldSought(c.Text)
	return strings.Contains(s.fold(), sought) || s.hasEscapes() && strings.Contains(fold(string(s.node.JSON())), sought)
}

// foldSought folds text to look for. A space typed at either end stays, so that " no "
// is not found in "know"; the line break that ends a YAML block does not.
func foldSought(text string) string {
	folded := fold(text)
	if !strings.HasPrefix(text, " ") {
		folded = strings.TrimPrefix(folded, " ")
	}
	if !strings.HasSuffix(text, " ") {
		folded = strings.TrimSuffix(folded, " ")
	}
	return folded
}
