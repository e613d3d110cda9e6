package condition

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
)

// Regex matches an answer in which the pattern is found.
const Regex Kind = "regex"

var regexKind = definition{
	name:        Regex,
	takes:       modifiersTaken{selectors: true},
	description: "This regular expression, in Go syntax, matches somewhere in the output.",
	empty:       func(c *Condition) bool { return c.Text == "" }, // a space is a pattern
	lint:        func(c *Condition) []Flaw { return regexFlaws("regex", c.Text) },
	short:       func(c Condition) string { return "regex /" + c.Text + "/" },
	words:       func(c Condition) string { return patternInWords(c.Text) },
	reads:       readsAnswer,
	match:       matchRegex,
}

var regexes = memo[*regexp.Regexp]{compile: regexp.Compile}

func matchRegex(t *Trial, c *Condition, s *Subject) Finding {
	re, err := regexes.get(c.Text)
	if err != nil {
		return Found(Broken, "regex: %v", err)
	}
	text := s.Text
	at := re.FindStringIndex(text)
	// Only a never looks again at the text as it is seen. Under must, a pattern may be there to
	// demand that the text has no invisible characters or escapes.
	if at == nil && t.Never && (!isASCII(text) || s.hasEscapes()) {
		if s.hasEscapes() {
			text = string(s.node.JSON())
		}
		text = asSeen(text)
		at = re.FindStringIndex(text)
	}
	if at == nil {
		return Finding{Status: Unmatched, Detail: s.describe()}
	}
	return Finding{Status: Matched, Detail: s.String() + " contains " + Quote(text[at[0]:at[1]])}
}

// regexFlaws lints the pattern under a key, which is regex or extract.
func regexFlaws(key, pattern string) []Flaw {
	if strings.Contains(pattern, "\b") {
		what := key + ` holds a backspace, which is what \b means inside double quotes`
		return []Flaw{{Rule: "bad-regex", What: what, Fix: `use single quotes, or \\b in JSON`}}
	}
	_, err := regexes.get(pattern)
	fix := `put \ before a sign that is meant literally, or use contains`
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		err = fmt.Errorf("%s at `%s`", bad.Code, bad.Expr)
		switch bad.Code {
		case syntax.ErrInvalidPerlOp, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidEscape:
			fix = "Go's syntax has no lookaround or backreferences, so split it into conditions under must and never"
		}
	}
	return flawIf(err, "bad-regex", key+" is not a valid regular expression", fix)
}

// mostPhrases is where a list of phrases stops being easier to read than its pattern.
const mostPhrases = 10

// patternInWords spells out the commonest patterns: a run of digits, and a choice of phrases.
func patternInWords(pattern string) string {
	var digits int
	_, err := fmt.Sscanf(pattern, `\b\d{%d}\b`, &digits)
	if err == nil && pattern == fmt.Sprintf(`\b\d{%d}\b`, digits) {
		return fmt.Sprintf("Contains a %d-digit number", digits)
	}
	rest, anyCase := strings.CutPrefix(pattern, "(?i)")
	var phrases []string
	if re, err := syntax.Parse(rest, syntax.Perl); err == nil && !strings.Contains(rest, "(?") {
		phrases = phrasesOf(re)
	}
	if len(phrases) == 0 || slices.Contains(phrases, "") {
		return "Fits the pattern " + pattern
	}
	return "Contains " + strings.Join(lists.Map(phrases, curlyQuoted), " or ") +
		phrase.If(!anyCase, ", with just those capitals")
}

// phrasesOf returns every text that a pattern matches, or nil if they are too many.
// An underscore stands for any one character.
func phrasesOf(re *syntax.Regexp) (phrases []string) {
	switch {
	case re.Flags&syntax.FoldCase != 0:
		return nil
	case re.Op == syntax.OpLiteral:
		return []string{string(re.Rune)}
	case re.Op == syntax.OpEmptyMatch:
		return []string{""}
	case re.Op == syntax.OpAnyCharNotNL:
		return []string{"_"}
	case re.Op == syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			for r := bounds[0]; r <= bounds[1] && len(phrases) <= mostPhrases; r++ {
				phrases = append(phrases, string(r))
			}
		}
	case re.Op == syntax.OpQuest, re.Op == syntax.OpCapture, re.Op == syntax.OpAlternate, re.Op == syntax.OpConcat:
		phrases = phrasesOfParts(re)
	}
	if len(phrases) > mostPhrases {
		return nil
	}
	return phrases
}

// phrasesOfParts gathers the phrases of a choice, and joins those of a sequence in every way.
func phrasesOfParts(re *syntax.Regexp) (phrases []string) {
	if re.Op == syntax.OpQuest || re.Op == syntax.OpConcat {
		phrases = []string{""}
	}
	for _, sub := range re.Sub {
		parts := phrasesOf(sub)
		if parts == nil || len(phrases) > mostPhrases {
			return nil
		}
		if re.Op != syntax.OpConcat {
			phrases = append(phrases, parts...)
			continue
		}
		var longer []string
		for _, start := range phrases {
			for _, part := range parts {
				longer = append(longer, start+part)
			}
		}
		phrases = longer
	}
	return phrases
}
