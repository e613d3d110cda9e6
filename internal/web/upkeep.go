package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/health/upkeep"
)

// longestList is how many cases of one kind the week's page names.
const longestList = 25

// topics is the start of a list of cases on the agenda.
type topics struct {
	Heading, Nothing string
	Count            int
	Topics           []topic
}

type topic struct {
	upkeep.Topic
	Shown  bool // it has a page
	Remark string
	Urgent string
}

// More counts the cases that are left out.
func (t topics) More() int { return t.Count - len(t.Topics) }

func topicsOf[T any](v *visit, heading, nothing string, items []T, describe func(T) topic) topics {
	list := topics{Heading: heading, Nothing: nothing, Count: len(items)}
	for _, item := range items[:min(len(items), longestList)] {
		t := describe(item)
		if c := v.find(t.Case); c != nil {
			t.Shown, t.Input = true, c.Input.Text()
		}
		list.Topics = append(list.Topics, t)
	}
	return list
}

func stillNeeds(needs []string) string {
	if len(needs) == 0 {
		return ""
	}
	return "Needs " + strings.Join(needs, " and ") + "."
}

func describeFailure(f upkeep.Failure) topic {
	t := topic{Topic: f.Topic}
	if f.Regressed {
		t.Remark = "It passed until this week."
	}
	if f.Critical {
		t.Urgent = "Stops a release"
	}
	return t
}

func (v *visit) upkeep() (*upkeep.Upkeep, error) {
	runs, err := v.readRuns()
	if err != nil {
		return nil, err
	}
	return upkeep.Of(v.records, runs), nil
}

func (v *visit) agenda() (http.Handler, error) {
	u, err := v.upkeep()
	if err != nil {
		return nil, err
	}
	a, err := u.Agenda(v.r.Context())
	if err != nil {
		return nil, err
	}
	return v.show("agenda", "This week", struct {
		*upkeep.Agenda
		Lists []topics
	}{a, []topics{
		topicsOf(v, "What failed", "No failure is on record.", a.Failed, describeFailure),
		topicsOf(v, "Incidents that are overdue", "Every incident became a case in time.", a.OverdueIncidents, func(d upkeep.Dated) topic {
			return topic{Topic: d.Topic, Remark: "Was due on " + day(d.Date) + ". " + stillNeeds(d.Needs)}
		}),
		topicsOf(v, "Expired", "No case has expired.", a.Expired, func(d upkeep.Dated) topic {
			return topic{Topic: d.Topic, Remark: "Held until " + day(d.Date) + "."}
		}),
		topicsOf(v, "New or waiting", "Nothing is new.", a.New, func(n upkeep.Arrival) topic {
			return topic{Topic: n.Topic, Remark: stillNeeds(n.Needs)}
		}),
	}})
}

func (v *visit) audit() (http.Handler, error) {
	u, err := v.upkeep()
	if err != nil {
		return nil, err
	}
	a, err := u.Audit(v.r.Context())
	if err != nil {
		return nil, err
	}
	return v.show("audit", "Health", struct {
		Summary  string
		Open, OK []upkeep.Symptom
	}{a.Summary(), slices.Concat(a.With(upkeep.Found), a.With(upkeep.Unknown)), a.With(upkeep.OK)})
}

// piece is a stretch of a text in which commands stand between backticks.
type piece struct {
	Text    string
	Command bool
}

func piecesOf(text string) (pieces []piece) {
	for i, part := range strings.Split(text, "`") {
		pieces = append(pieces, piece{part, i%2 == 1})
	}
	return pieces
}
