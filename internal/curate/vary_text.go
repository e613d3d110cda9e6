package curate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// variedText is the text of an input that a variation changes.
type variedText struct {
	text   string
	field  string   // its name, if the input has named values
	values doc.Node // all of those
}

func variedTextOf(c *set.Case, field string) (variedText, error) {
	if c.Input.Kind() != doc.Mapping {
		if strings.TrimSpace(c.Input.Text()) == "" {
			return variedText{}, fault.Bad("%s has no input to vary", c.ID)
		}
		return variedText{text: c.Input.Text()}, nil
	}
	values, err := doc.ParseJSON([]byte(c.Input), 1)
	if err != nil {
		return variedText{}, err
	}
	if field == "" {
		field = messageField(&values)
	}
	if value := values.Get(field); value != nil && value.Kind == doc.Text {
		return variedText{value.Text, field, values}, nil
	}
	return variedText{}, fault.Bad("which text of %s's input is the user's message?", c.ID).
		WithHint("name one of its text values with --field")
}

// messageField returns the name of the value that a user wrote, or "" if that is in doubt.
func messageField(values *doc.Node) string {
	texts := lists.Keep(values.Items, func(n doc.Node) bool { return n.Kind == doc.Text })
	for _, usual := range []string{"question", "query", "message", "request", "input", "prompt"} {
		if i := slices.IndexFunc(texts, func(n doc.Node) bool { return strings.EqualFold(n.Key, usual) }); i >= 0 {
			return texts[i].Key
		}
	}
	if len(texts) > 1 {
		texts = slices.DeleteFunc(texts, func(n doc.Node) bool { return len(strings.Fields(n.Text)) < 3 })
	}
	if len(texts) == 1 {
		return texts[0].Key
	}
	return ""
}

// with returns the input with other text in place of the varied one.
func (w *variedText) with(text string) doc.JSON {
	if w.field == "" {
		return doc.Quote(text)
	}
	values := doc.Node{Kind: doc.Mapping, Items: slices.Clone(w.values.Items)}
	values.Get(w.field).Text = text
	return values.JSON()
}

// The syntax of what a variant must keep: code, links, numbers and identifiers.
const (
	codeSyntax   = "(?s:```.*?```)|`[^`\n]+`|\\{\\{[^{}]*\\}\\}"
	linkSyntax   = `(?:https?://|www\.)[!-~]*[A-Za-z0-9/]|[\w.+-]+@[\w-]+(?:\.[\w-]+)+`
	digitsSyntax = `(?:\B[-−])?(?:[A-Za-z]+[-_#/]?)*\d\w*(?:[.,:]\d+|[-/_]\w+)*`
	nameSyntax   = `\b(?:[A-Za-z]+(?:_\w+)+|[a-z]+[A-Z]\w*|\w{2,}(?:\.[a-z]{2,4})+\b)`
	speltSyntax  = `\b(?i:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|` +
		`(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|dozen|half|twice|double|triple|` +
		`first|second|third|(?:four|fif|six|seven|eigh|nin|ten)th|quarter)s?\b`
)

var (
	anyFact      = lazy.Regexp(codeSyntax + "|" + linkSyntax + "|" + digitsSyntax + "|" + nameSyntax)
	bareNumber   = lazy.Regexp(`^[-−]?[\d.,:]+$`)
	numberInWord = lazy.Regexp(`^([-−]?\d[\d.,:]*)(?:[a-z]{1,3}|(?:-[a-z]+)+)$`) // as in 3rd, 5kg and 45-day
	speltNumber  = lazy.Regexp(speltSyntax)
	// A short word after a number may be its unit, and a quotation is often the point.
	untouchable = lazy.Regexp(codeSyntax + "|" + linkSyntax + "|" + digitsSyntax + `(?: \pL{1,3}\b)?|` +
		nameSyntax + "|" + speltSyntax + `|"[^"\n]*"|“[^”\n]*”`)
)

// facts returns the numbers and identifiers in a text.
func facts(text string) []string {
	found := anyFact().FindAllString(text, -1)
	return lists.Map(found, func(fact string) string { return numberInWord().ReplaceAllString(fact, "$1") })
}

// alteredFact says how a model's text departs from the original's numbers and identifiers, or returns "".
func alteredFact(original, text string, kind Variation) string {
	after := facts(text)
	for _, fact := range facts(original) {
		if !slices.Contains(after, fact) && (bareNumber().MatchString(fact) || !holdsWhole(text, fact)) {
			return "it lost or changed " + fact
		}
	}
	// Number words may come back as digits, and in some languages months do.
	if kind == Language || speltNumber().MatchString(original) {
		return ""
	}
	for _, fact := range after {
		if strings.ContainsAny(fact, "0123456789") && !holdsWhole(original, fact) {
			return "it added " + fact
		}
	}
	return ""
}

// holdsWhole finds a fact that is joined to another word, as in A-1042-Bestellung.
func holdsWhole(text, fact string) bool {
	return regexp.MustCompile(`(?:^|\W)` + regexp.QuoteMeta(fact) + `(?:\W|$)`).MatchString(text)
}
