package web

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// draft is the editor's form: a case as the person saw it, and as they have typed it.
type draft struct {
	was         curate.Details
	must, never []row

	Input              []inputPart
	Answer, Capability string
	Critical           bool
	Origin             set.Origin
	LabelledBy         string
	Settled            []string // the todoID of each to-do item that is ticked

	Goal, Knows, Manner, MaxTurns string // of the simulated user
}

// inputPart is a text of a request that a person can correct: all of it, or one of its named values.
type inputPart struct{ Name, Text string }

func partsOf(input doc.JSON) (parts []inputPart) {
	if input == "" || input.Kind() == doc.Text {
		return []inputPart{{Text: input.Text()}}
	}
	n, _ := doc.ParseJSON([]byte(input), 1) // a damaged one has no parts
	for _, member := range n.Members() {
		if member.Kind == doc.Text {
			parts = append(parts, inputPart{member.Key, member.Text})
		}
	}
	return parts
}

// withParts returns a request with the parts that the person has changed, and all else exactly as it was.
func withParts(input doc.JSON, parts []inputPart) doc.JSON {
	if input == "" || input.Kind() == doc.Text {
		return retyped(input, parts[0].Text)
	}
	n, _ := doc.ParseJSON([]byte(input), 1)
	for _, part := range parts {
		if member := n.Get(part.Name); member != nil && tidy(member.Text) != tidy(part.Text) {
			*member = doc.Node{Kind: doc.Text, Key: member.Key, Text: part.Text}
			input = n.JSON()
		}
	}
	return input
}

// retyped returns a text as the case has it, unless the person has touched it.
func retyped(was doc.JSON, typed string) doc.JSON {
	switch tidy(typed) {
	case tidy(was.Text()):
		return was
	case "":
		return ""
	}
	return doc.Quote(typed)
}

func draftOf(edit curate.Edit) draft {
	now := edit.Now
	d := draft{
		was: edit.Was, must: rowsOf(edit.Must), never: rowsOf(edit.Never), Input: partsOf(now.Input),
		Answer: doc.JSON(now.Solution).Text(), Capability: now.Capability, Critical: now.Critical, Origin: now.Origin,
		LabelledBy: now.LabelledBy, Goal: now.User.Goal, Knows: now.User.Knows.Text(), Manner: now.User.Manner,
	}
	if now.User.MaxTurns > 0 {
		d.MaxTurns = strconv.Itoa(now.User.MaxTurns)
	}
	d.Settled = lists.Map(edit.Settled, todoID)
	return d
}

// Base returns the case as the person saw it, for the form to send back.
func (d draft) Base() doc.JSON {
	base, _ := doc.Marshal(d.was) // it was read from JSON
	return base
}

// WholeReply reports whether the case's solution is more than a text box can hold.
func (d draft) WholeReply() bool {
	return d.was.Solution != "" && doc.JSON(d.was.Solution).Kind() != doc.Text
}

var errDamagedForm = fault.Bad("the form is damaged").WithHint("open the case again")

// typedDraft reads the form. What it does not speak of stays as it is. One that has only the stamp of the version
// that it showed cannot be merged with another.
func (rq *request) typedDraft(c *set.Case) (d draft, err error) {
	was := curate.DetailsOf(c)
	switch base := rq.field("base"); {
	case base != "":
		was = curate.Details{}
		if doc.Unmarshal([]byte(base), &was) != nil {
			return d, errDamagedForm
		}
	case rq.versionSeen(c) != curate.VersionOf(c):
		return d, curate.ErrChanged
	}
	d = draftOf(curate.Edit{Was: was, Now: was})
	d.must, d.never = rq.typedRows("must"), rq.typedRows("never")
	d.Critical, d.Settled = rq.http.Form.Has("critical"), rq.http.Form["settled"]
	if texts := rq.http.Form["input"]; len(texts) == len(d.Input) {
		for i, text := range texts {
			d.Input[i].Text = tidy(text)
		}
	}
	rq.readInto(&d.Answer, "answer")
	rq.readInto(&d.Capability, "capability")
	rq.readInto(&d.LabelledBy, "labelled-by")
	rq.readInto(&d.Goal, "user.goal")
	rq.readInto(&d.Knows, "user.knows")
	rq.readInto(&d.Manner, "user.manner")
	rq.readInto(&d.MaxTurns, "user.max-turns")
	return d, rq.readOrigin(&d.Origin)
}

// readInto sets a text if the form has it, and the person has changed it.
func (rq *request) readInto(text *string, name string) {
	if rq.http.Form.Has(name) && rq.typed(name) != tidy(*text) {
		*text = rq.typed(name)
	}
}

func (rq *request) readOrigin(o *set.Origin) error {
	kind, date := string(o.Kind), string(o.Date)
	rq.readInto(&kind, "origin.kind")
	rq.readInto(&date, "origin.date")
	rq.readInto(&o.Ref, "origin.ref")
	rq.readInto(&o.Who, "origin.who")
	o.Kind, o.Date = "", ""
	if kind != "" && o.Kind.UnmarshalText([]byte(kind)) != nil {
		return errDamagedForm
	}
	if date != "" && o.Date.UnmarshalText([]byte(date)) != nil {
		return fault.Bad("write the date as year-month-day, such as %s", calendar.Today())
	}
	return nil
}

// user returns the simulated user as typed, which is zero if there is none.
func (d draft) user() set.SimulatedUser {
	u := set.SimulatedUser{Goal: d.Goal, Knows: retyped(d.was.User.Knows, d.Knows), Manner: d.Manner}
	if d.MaxTurns != "" {
		typed, _ := strconv.Atoi(d.MaxTurns)
		u.MaxTurns = cmp.Or(typed, -1) // which is refused, where 0 would mean the default
	}
	return u
}

func todoID(text string) string { return digestID(set.Sum([]byte(text))) }

// edit returns what the person has changed in a case.
func (d draft) edit(c *set.Case) (edit curate.Edit, err error) {
	edit = curate.Edit{Was: d.was, Now: d.was}
	edit.Now.Input = withParts(d.was.Input, d.Input)
	if !d.WholeReply() {
		edit.Now.Solution = set.Answer(retyped(doc.JSON(d.was.Solution), d.Answer))
	}
	edit.Now.Capability, edit.Now.Critical = d.Capability, d.Critical
	edit.Now.Origin, edit.Now.LabelledBy = d.Origin, d.LabelledBy
	edit.Settled = lists.Keep(c.Todo, func(text string) bool { return slices.Contains(d.Settled, todoID(text)) })
	edit.Now.User = d.user()
	if edit.Must, err = editsOf(d.must); err != nil {
		return edit, err
	}
	edit.Never, err = editsOf(d.never)
	return edit, err
}
