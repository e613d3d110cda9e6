package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// Choice says how the references of one sort, in one column, became conditions.
type Choice struct {
	Column  string `json:"column"`
	What    string `json:"what"` // such as "a number"; "" if the scorer was not chosen by that
	Scorer  string `json:"scorer"`
	Meaning string `json:"meaning"`
	Rows    int    `json:"rows"`
	Row     int    `json:"example_row"`
	Example string `json:"example,omitempty"`
}

// References makes conditions of a column of right answers, in every format.
type References struct {
	Choices []Choice
	Solves  bool // every reference is its case's solution, and not only one that a judge reads

	src     *Source
	scorers []Scorer
	own     int // how many of them, at the start, are the format's
	chosen  string
	sample  *columnSample
}

// References returns those that the flag --scorer, or else the usual scorer, applies to. own are the format's scorers.
func (s *Source) References(own []Scorer, usual string) (*References, error) {
	rs := &References{src: s, scorers: slices.Concat(own, commonScorers()), own: len(own)}
	rs.chosen = cmp.Or(strings.ReplaceAll(strings.ToLower(s.Scorer), "_", "-"), usual)
	if rs.Scorer().Name == "" {
		return nil, fault.Bad("there is no scorer %q for this format", s.Scorer).WithHint("use one of %s", rs.Names())
	}
	return rs, nil
}

// Names lists what --scorer takes.
func (rs *References) Names() string {
	return strings.Join(lists.Map(rs.scorers, func(s Scorer) string { return s.Name }), ", ")
}

// Scorer returns the one that applies.
func (rs *References) Scorer() Scorer { return rs.named(rs.chosen) }

func (rs *References) named(name string) Scorer {
	if i := slices.IndexFunc(rs.scorers, func(s Scorer) bool { return s.Name == name }); i >= 0 {
		return rs.scorers[i]
	}
	return Scorer{}
}

// scoring is what a scorer makes of a reference.
type scoring struct {
	must         []condition.Condition
	solution     string
	what, scorer string
	doubts, lost []string
}

// Apply gives a record's case the conditions for a reference, and returns them. Whatever it cannot make one of is a
// todo.
func (rs *References) Apply(r *Record, reference *doc.Node, c Column) []condition.Condition {
	s := rs.score(rs.chosen, reference, c)
	if s.solution == "" && len(s.must)+len(s.lost) == 0 {
		return nil
	}
	r.Case.Must = append(r.Case.Must, s.must...)
	r.Lost = append(r.Lost, s.lost...)
	if (rs.Solves || s.scorer == Judge || s.scorer == None) && r.Case.Solution == "" && s.solution != "" {
		r.Case.Solution = set.Answer(doc.Quote(s.solution))
	}
	for _, doubt := range s.doubts {
		r.Doubts = append(r.Doubts, Doubt{"under " + c.Name + ", " + doubt, reference.AsText()})
	}
	if rs.src.Scorer != "" || len(rs.src.Map) > 0 || rs.src.Decimal != 0 {
		r.ComesOfReference = rs.anyScorerMakes(*reference, c)
	}
	if s.scorer != "" {
		rs.count(s, r.Row, reference, c)
	}
	return s.must
}

func (rs *References) count(s scoring, row int, reference *doc.Node, c Column) {
	i := slices.IndexFunc(rs.Choices, func(choice Choice) bool {
		return choice.Column == c.Name && choice.What == s.what && choice.Scorer == s.scorer
	})
	if i < 0 {
		i = len(rs.Choices)
		rs.Choices = append(rs.Choices, Choice{
			Column: c.Name, What: s.what, Scorer: s.scorer, Meaning: rs.named(s.scorer).Meaning,
			Row: row, Example: phrase.Clip(strings.TrimSpace(reference.AsText()), 200),
		})
	}
	rs.Choices[i].Rows++
}

func (rs *References) anyScorerMakes(reference doc.Node, c Column) func(condition.Condition) bool {
	return func(made condition.Condition) bool {
		same := func(other condition.Condition) bool { return other.Canonical() == made.Canonical() }
		rs.sampleOf(c) // once, and not for each copy
		return slices.ContainsFunc([]byte{0, '.', ','}, func(decimal byte) bool {
			then := *rs
			then.src = new(*rs.src)
			then.src.Decimal = decimal
			return slices.ContainsFunc(rs.scorers, func(scorer Scorer) bool {
				return slices.ContainsFunc(then.score(scorer.Name, &reference, c).must, same)
			})
		})
	}
}

func (rs *References) score(scorer string, reference *doc.Node, c Column) (s scoring) {
	guessing := scorer == Auto || scorer == anyOne || scorer == allOf
	isOwn := slices.ContainsFunc(rs.scorers[:rs.own], func(own Scorer) bool { return own.Name == scorer })
	answers := reference.AsList() // as the tool itself reads it
	switch {
	case reference == nil:
	case scorer == sameJSON || scorer == fields:
		answers = []doc.Node{*reference}
	case !isOwn:
		answers = s.answersIn(Unpack(reference), guessing)
	}
	var alternatives []condition.Condition
	for _, answer := range answers {
		g := guess{scorer: scorer, text: answer.AsText()}
		if strings.TrimSpace(g.text) == "" {
			continue
		}
		if scorer == Auto && len(answers) == 1 && isPlaceholder(g.text) {
			s.lost = append(s.lost, "the right answer is "+string(doc.Quote(g.text))+", which may stand for none; "+
				"write a condition, or import with --scorer contains if it is meant")
			continue
		}
		s.solution = cmp.Or(s.solution, g.text)
		if guessing {
			g = rs.guess(&answer, c)
		} else if isOwn && rs.src.Scorer == "" && condition.IsSentence(g.text) { // nobody meant to match that
			g.what, g.scorer = "prose", Judge
		}
		s.what, s.scorer = g.what, g.scorer
		if made, ok := rs.condition(&s, g, c); ok {
			alternatives = append(alternatives, made)
		}
	}
	if len(alternatives) > 1 {
		alternatives = s.several(alternatives, scorer, isOwn)
	}
	s.must = append(s.must, alternatives...)
	return s
}

// several combines the conditions for the items of a list. Only a tool's own scorer is known to take any one.
func (s *scoring) several(conditions []condition.Condition, scorer string, known bool) []condition.Condition {
	if s.what != "" {
		s.what, s.scorer = "several answers", anyOne
	}
	if scorer == allOf {
		s.scorer, s.solution = allOf, ""
		return conditions
	}
	if scorer != anyOne && !known {
		s.doubts = append(s.doubts, "any one item of a list is taken as enough; --scorer any confirms that, "+
			"--scorer all needs each, and --scorer json the list itself")
	}
	return []condition.Condition{{Kind: condition.Any, Any: conditions}}
}

// answersIn returns the answers that a reference holds. The tool calls of a message become conditions at once.
func (s *scoring) answersIn(reference *doc.Node, splitText bool) (answers []doc.Node) {
	if reply, ok := chat.ReadReply(reference); ok {
		s.must = ToolConditions(reply.Calls)
		if reply.Incomplete {
			s.lost = append(s.lost, "the right answer holds an image, a sound, a file or a tool call that cannot be read")
		}
		return []doc.Node{{Kind: doc.Text, Text: reply.Text}}
	}
	if spans := reference.At("text"); spans != nil && reference.Get("answer_start") != nil { // as in SQuAD
		return distinct(spans.AsList())
	}
	if aliases := reference.At("aliases"); aliases != nil && reference.At("value") != nil { // as in TriviaQA
		return distinct(slices.Concat(reference.At("value").AsList(), aliases.AsList()))
	}
	if reference.Is(doc.Text) && splitText {
		for _, item := range SplitList(reference.Text) {
			answers = append(answers, doc.Node{Kind: doc.Text, Text: item})
		}
	}
	for _, item := range reference.AsList() {
		switch {
		case reference.Kind != doc.List:
		case item.Get("answer_start") != nil:
			answers = append(answers, item.At("text").AsList()...)
		case item.Scalar():
			answers = append(answers, item)
		default:
			return []doc.Node{*reference}
		}
	}
	if answers == nil && (reference.Scalar() || len(reference.Members()) > 0) {
		return []doc.Node{*reference}
	}
	return distinct(answers)
}

func distinct(answers []doc.Node) []doc.Node {
	return lists.DistinctBy(answers, func(answer doc.Node) string { return answer.AsText() })
}

func (rs *References) condition(s *scoring, g guess, c Column) (made condition.Condition, ok bool) {
	var err error
	switch g.scorer {
	case None:
		return made, false
	case number:
		made, g.doubt, err = rs.numberCondition(g.text, c)
	default:
		made, err = rs.named(g.scorer).Condition(g.text)
	}
	if err != nil {
		s.lost = append(s.lost, "the answer "+string(doc.Quote(phrase.Clip(g.text, 60)))+": "+err.Error())
	}
	if made.WantsProseVerbatim() || g.scorer == equals && condition.IsSentence(g.text) {
		g.doubt = VerbatimWarning + "; --scorer judge checks it in substance"
	}
	if g.doubt != "" {
		s.doubts = append(s.doubts, g.doubt)
	}
	return made, err == nil
}

// numberCondition reads a number as its column spells them. The condition number knows no column, and reads an
// output's 1.500 as 1.5; where it would so fail the reference itself, that spelling passes too.
func (rs *References) numberCondition(text string, c Column) (made condition.Condition, doubt string, err error) {
	const twoWays = "a number could be read in two ways, and its %s is taken to set off thousands; " +
		"--decimal-%s confirms that, and --decimal-%[1]s takes it for decimals"
	if sheet.ParseNumber(text, '.')+sheet.ParseNumber(text, ',') == "" {
		text = withoutUnit(text)
	}
	value, err := rs.src.ParseNumber(text, c)
	switch {
	case errors.Is(err, ErrAmbiguousNumber) && strings.Contains(text, ","):
		doubt = fmt.Sprintf(twoWays, "comma", "point")
	case errors.Is(err, ErrAmbiguousNumber):
		value, doubt = sheet.ParseNumber(width.Fold.String(text), ','), fmt.Sprintf(twoWays, "point", "comma")
	case err != nil:
		return made, "", err
	}
	made, err = rs.named(number).Condition(value)
	if !condition.IsLastNumber(value, text) {
		spelt := condition.Condition{Kind: condition.WholeWords, Text: withoutUnit(strings.TrimSpace(text))}
		if !condition.HasWholeWords(text, spelt.Text) {
			spelt.Text = strings.TrimSpace(text)
		}
		made = condition.Condition{Kind: condition.Any, Any: []condition.Condition{made, spelt}}
	}
	return made, doubt, err
}

// VerbatimWarning is for a column of prose that a flag or a heading makes into contains.
const VerbatimWarning = "a sentence must be in the output word for word, which few right answers will manage"
