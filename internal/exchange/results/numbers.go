package results

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
	"github.com/goldset/goldset/internal/stats"
)

const mostScores = 50

// numbers makes scores of what a source reports beside its verdicts. No file says what range a number has, or which
// end is good, so that is settled once all values are known.
type numbers struct {
	scales   doc.Map[stats.Scale] // from --scale, by scoreKey
	deciding string               // the name of the number that decides the verdicts
	anything bool                 // the names are a table's columns or a test's properties, and need not be metrics

	series   []*series
	measures []*result.Measures // of the source's trials
	drafts   []*draft
}

// series is what has been seen of one name.
type series struct {
	name        string
	least, most float64
	fractional  bool
	unreadable  bool
}

func scoreKey(name string) string { return sheet.Key(strings.ToLower(name)) }

// parseScales reads each --scale NAME=WORST..BEST.
func parseScales(flags []exchange.Assignment) (scales doc.Map[stats.Scale], err error) {
	for _, flag := range flags {
		from, to, _ := strings.Cut(flag.Value, "..")
		worst, worstErr := strconv.ParseFloat(from, 64)
		best, bestErr := strconv.ParseFloat(to, 64)
		if width := math.Abs(best - worst); worstErr != nil || bestErr != nil || !(width > 0) || math.IsInf(width, 0) {
			return nil, fault.Bad("--scale %s=%s: write the worst value and the best", flag.Field, flag.Value).
				WithHint("as in rating=1..5, or toxicity=1..0 where less is better")
		}
		scale := stats.Scale{Low: min(worst, best), High: max(worst, best), LowerIsBetter: best < worst}
		scales = append(scales, doc.Entry[stats.Scale]{Name: scoreKey(flag.Field), Value: scale})
	}
	return scales, nil
}

// scoreName spells a name as a header's scores are spelt.
func scoreName(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.@-", r)
	})
	return strings.Join(words, "_")
}

// measure gives a trial the numbers among some named values. An empty cell does not apply to it, and null or NaN
// could not be had.
func (n *numbers) measure(d *draft, trial *result.Trial, values []doc.Node) {
	for i := range values {
		text := strings.TrimSpace(values[i].AsText())
		s := n.seriesOf(scoreName(values[i].Key))
		if s == nil || text == "" && values[i].Kind != doc.Null {
			continue
		}
		value, missing, ok := parseScore(text)
		s.unreadable = s.unreadable || !ok
		if _, repeated := trial.Score(s.name); s.unreadable || repeated {
			continue
		}
		if !missing {
			s.least, s.most = min(s.least, value), max(s.most, value)
			s.fractional = s.fractional || value != 0 && value != 1
		}
		trial.AddScore(result.Score{Name: s.name, Value: value, Missing: missing})
	}
	if trial.Measures != nil {
		n.measures = append(n.measures, trial.Measures)
	}
	if len(n.drafts) == 0 || n.drafts[len(n.drafts)-1] != d {
		n.drafts = append(n.drafts, d)
	}
}

func (n *numbers) seriesOf(name string) *series {
	if i := slices.IndexFunc(n.series, func(s *series) bool { return s.name == name }); i >= 0 {
		return n.series[i]
	}
	if name == "" || len(n.series) == mostScores {
		return nil
	}
	n.series = append(n.series, &series{name: name, least: math.Inf(1), most: math.Inf(-1)})
	return n.series[len(n.series)-1]
}

// isUsage reports whether a column is named for what a trial took, which may well lie between 0 and 1.
func isUsage(name string) bool {
	words := strings.Fields("cost price usd latency time duration seconds secs ms tokens temperature")
	isListed := func(word string) bool { return slices.Contains(words, word) }
	return slices.ContainsFunc(strings.Split(scoreKey(name), "_"), isListed)
}

// settleScores gives the source's runs the scores whose scale is known, and says what became of the others.
func (r *Reader) settleScores() error {
	var defined doc.Map[result.ScoreDefinition]
	var assumed, offScale, unreadable []string
	for _, s := range r.series {
		scale, given := r.scales.Get(scoreKey(s.name))
		if !given {
			scale = stats.Scale{High: 1}
		}
		deciding := scoreKey(s.name) == scoreKey(r.deciding)
		mayBeAnything := r.anything && !deciding
		fits := s.least > s.most || scale.Holds(s.least) && scale.Holds(s.most)
		switch {
		case given && s.unreadable:
			return fault.Bad("%s: %s holds values that are no numbers", r.src.Name, s.name)
		case given && !fits:
			return fault.Bad("%s: %s runs from %g to %g, beyond its --scale", r.src.Name, s.name, s.least, s.most)
		case given:
		case s.unreadable:
			if !mayBeAnything {
				unreadable = append(unreadable, s.name)
			}
			continue
		case s.least > s.most || !s.fractional && (deciding || mayBeAnything) || mayBeAnything && isUsage(s.name):
			continue
		case !fits:
			offScale = append(offScale, s.name)
			continue
		default:
			assumed = append(assumed, s.name)
		}
		definition := result.ScoreDefinition{Scale: scale, Digest: set.SumJSON([]string{r.format, s.name})}
		defined = append(defined, doc.Entry[result.ScoreDefinition]{Name: s.name, Value: definition})
		r.scaled[scoreKey(s.name)] = true
	}
	r.keepScores(defined)
	r.warnOfNames("taken as scores from 0 to 1, where more is better: %s; `import --scale NAME=1..0` turns one round",
		assumed)
	r.warnOfNames("not taken as scores, since their range is unknown: %s; give it as in `import --scale NAME=1..5`",
		offScale)
	r.warnOfNames("not taken as scores, since they are no numbers: %s", unreadable)
	return nil
}

func (r *Reader) warnOfNames(format string, names []string) {
	if len(names) > 0 {
		r.warn(format, phrase.List(names, 10))
	}
}

func (n *numbers) keepScores(defined doc.Map[result.ScoreDefinition]) {
	for _, m := range n.measures {
		m.Scores = slices.DeleteFunc(m.Scores, func(s result.Score) bool { return !defined.Has(s.Name) })
	}
	for _, d := range n.drafts {
		for _, score := range defined {
			if !d.scores.Has(score.Name) {
				d.scores = append(d.scores, score)
			}
		}
	}
}

// UnusedScale returns an error if --scale names a number that no source had.
func (r *Reader) UnusedScale() error {
	for _, name := range r.scales.Names() {
		if !r.scaled[name] {
			return fault.Bad("--scale names %q, and the results have no such number", name)
		}
	}
	return nil
}
