package exchange

import (
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/sheet"
)

// guess says what a reference is, and so which scorer suits it.
type guess struct {
	what, scorer string
	text         string // the part of the reference that is scored
	doubt        string // with the flag that settles it
}

// Four words are about the most that two people would put in the same way.
const (
	mostSureWords  = 2
	mostShortWords = 4
)

var (
	workedSolution = lazy.Regexp(`\n#### *(\S+)$`) // as in GSM8K
	plainNumber    = lazy.Regexp(`^[-−]?[\p{Sc} ]*(?:[1-9]|0(?:$|\D))(?:.*\d)?[\pZ\p{Sc}%]*$`)
	choiceLetter   = lazy.Regexp(`^\(?[A-J][).]?$`)
	demand         = lazy.Regexp(`(?i)^(?:(?:the )?(?:bot|chatbot|assistant|agent|model|answer|response|reply|output) )?` +
		`(?:should|must)(?:n't)? .*[^?]$`)
	listSeparator = lazy.Regexp(`\s*[|;\n]\s*|\s+/\s+`)
	orSeparator   = lazy.Regexp(`\s+(?:or|OR)\s+`)
	openEnd       = lazy.Regexp(`(?i)\sor\s+(?:not|so|more|less|fewer|above|below|over|under|after|before|up|` +
		`better|worse|(?:old|young|new|lat|earli|soon|high|low|great|bigg|larg|small|long|short)er|` +
		`other|otherwise|else|similar|equivalent)\b`)
	bullet = lazy.Regexp(`^(?:[-*•]|\d+[.)])\s`)
)

// guess looks at one reference and, where that leaves it open, at the rest of its column.
func (rs *References) guess(reference *doc.Node, c Column) guess {
	text := strings.TrimSpace(reference.AsText())
	if !reference.Scalar() {
		return guess{what: "JSON", scorer: fields, text: text}
	}
	if solved := workedSolution().FindStringSubmatch(text); solved != nil && isNumber(solved[1]) {
		return guess{what: "a worked solution", scorer: number, text: solved[1]}
	}
	switch {
	case isNumber(text):
		return guess{what: "a number", scorer: number, text: text}
	case demand().MatchString(text):
		return guess{what: "a demand", scorer: statement, text: text}
	case isProse(text):
		return guess{what: "prose", scorer: Judge, text: text}
	}
	return rs.sampleOf(c).guessShort(text)
}

func isNumber(text string) bool {
	return plainNumber().MatchString(text) && sheet.ParseNumber(text, '.')+sheet.ParseNumber(text, ',') != ""
}

// isProse reports whether a right answer could well be put in other words.
func isProse(text string) bool {
	words := condition.CountWords(text)
	isList := strings.Count(text, ", ") > 1 || strings.Contains(text, "\n")
	return words > mostShortWords || words > 1 && (condition.EndsSentence(text) || isList)
}

// isPlaceholder reports whether a cell may say only that there is no right answer yet.
func isPlaceholder(cell string) bool {
	placeholders := []string{"-", "--", "–", "—", "?", "n/a", "tbd", "todo", "nan", "null"}
	return slices.Contains(placeholders, strings.ToLower(strings.TrimSpace(cell)))
}

// SplitList returns the short items that a cell lists, as in "Paris | City of Light", or nil if it is no such list.
func SplitList(cell string) []string {
	const longest = 2000
	isAddress := strings.Contains(cell, "://") && !strings.ContainsAny(cell, " \n|")
	if len(cell) > longest || isAddress || workedSolution().MatchString(strings.TrimSpace(cell)) {
		return nil
	}
	var items []string
	for _, item := range listSeparator().Split(strings.Trim(cell, " \r\n\t|;"), -1) {
		items = append(items, splitAtOr(item)...)
	}
	unfit := func(item string) bool { return item == "" || isProse(item) || bullet().MatchString(item) }
	if len(items) < 2 || slices.ContainsFunc(items, unfit) || condition.EndsSentence(cell) {
		return nil
	}
	return items
}

// splitAtOr splits only between answers of one sort. "Monday or later" and "3 or 4 days" are each one answer.
func splitAtOr(text string) []string {
	items := orSeparator().Split(text, -1)
	hasDigit := func(item string) bool { return strings.ContainsFunc(item, unicode.IsDigit) }
	unlike := func(item string) bool {
		return hasDigit(item) != hasDigit(items[0]) || isNumber(item) != isNumber(items[0])
	}
	if slices.ContainsFunc(items, unlike) || openEnd().MatchString(text) || demand().MatchString(text) {
		return []string{text}
	}
	return items
}

// columnSample is what the first references of a column have in common.
type columnSample struct {
	all, prose, letters, labels int
	distinct                    []string // of the labels, in lower case
	repeat                      bool     // they are few, and one is part of another
}

func (rs *References) sampleOf(c Column) *columnSample {
	const mostSampled = 500
	if rs.sample != nil {
		return rs.sample
	}
	s := &columnSample{}
	for text := range c.values() {
		if text != "" {
			s.add(text)
		}
		if s.all == mostSampled {
			break
		}
	}
	s.repeat = s.labels == s.all && 2*len(s.distinct) <= s.all && slices.ContainsFunc(s.distinct, s.isPartOfAnother)
	rs.sample = s
	return s
}

func (s *columnSample) add(text string) {
	s.all++
	switch {
	case strings.IndexAny(text, "[{") == 0 || SplitList(text) != nil:
	case choiceLetter().MatchString(text):
		s.letters++
	case isProse(text):
		s.prose++
	case !strings.ContainsFunc(text, unicode.IsDigit):
		s.labels++
		if label := strings.ToLower(text); !slices.Contains(s.distinct, label) {
			s.distinct = append(s.distinct, label)
		}
	}
}

func (s *columnSample) isPartOfAnother(label string) bool {
	return slices.ContainsFunc(s.distinct, func(other string) bool {
		return other != label && strings.Contains(other, label)
	})
}

func (s *columnSample) isWordOfAnother(label string) bool {
	return slices.ContainsFunc(s.distinct, func(other string) bool {
		return strings.TrimSuffix(other, ".") != label && condition.HasWholeWords(other, label)
	})
}

func (s *columnSample) guessShort(text string) guess {
	_, notYesNo := yesNoCondition(text)
	words := condition.CountWords(text)
	bare := text
	if strings.Count(text, ".") == 1 && len(text) > 1 {
		bare = strings.TrimSuffix(text, ".")
	}
	switch {
	case 2*s.prose > s.all && (words > 1 || notYesNo == nil):
		return guess{what: "prose", scorer: Judge, text: text}
	case notYesNo == nil:
		return guess{what: "yes or no", scorer: yesNo, text: text}
	case s.letters == s.all && choiceLetter().MatchString(text):
		return guess{what: "a choice", scorer: letter, text: text}
	case s.repeat:
		return guess{what: "one of a few labels", scorer: equals, text: text}
	}
	g := guess{what: "short text", scorer: word, text: bare}
	if words > mostSureWords {
		g.doubt = "a phrase of three or four words must be in the output word for word; --scorer judge allows other words"
	} else if s.isWordOfAnother(strings.ToLower(bare)) {
		g.doubt = "this answer is part of another, which would pass too; --scorer equals tells them apart"
	}
	return g
}
