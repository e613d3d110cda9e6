package web

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
)

// mostPhrases is where a list of phrases stops being easier to read than its pattern.
const mostPhrases = 10

// patternInWords spells out the commonest patterns: a run of digits, and a choice of phrases.
func patternInWords(pattern string) string {
	var digits int
	if _, err := fmt.Sscanf(pattern, `\b\d{%d}\b`, &digits); err == nil && pattern == fmt.Sprintf(`\b\d{%d}\b`, digits) {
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
	for i := range phrases {
		phrases[i] = quoted(phrases[i])
	}
	if anyCase {
		return "Contains " + strings.Join(phrases, " or ")
	}
	return "Contains " + strings.Join(phrases, " or ") + ", with just those capitals"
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
		phrases = combine(re)
	}
	if len(phrases) > mostPhrases {
		return nil
	}
	return phrases
}

func combine(re *syntax.Regexp) (phrases []string) {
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
