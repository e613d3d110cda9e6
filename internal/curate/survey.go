package curate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// batch is inbox cases that must share a drawer: families, joined by near-duplicates.
type batch struct {
	cases       []*set.Case
	forced      set.Drawer // the only drawer that it may enter, or ""
	whyForced   string
	joinsFamily bool     // its family is already in that drawer
	repeats     []string // protected cases that it nearly repeats, though it goes to another drawer
}

func (b *batch) capability() string { return b.cases[0].Capability }

func (b *batch) notes() []Note {
	return lists.Map(b.cases, func(c *set.Case) Note { return Note{c.ID, b.whyForced} })
}

// inboxSurvey is the inbox, sorted into what can be dealt and what must wait.
type inboxSurvey struct {
	batches  []*batch
	waiting  []Note
	warnings []string

	set     *set.Set
	rotated set.Drawer // whose cases are on their way to dev, or ""
	ready   map[*set.Case]bool
	whySeen func(*set.Case) string
}

func surveyInbox(s *set.Set, l *ledger.Ledger, rotated set.Drawer) (*inboxSurvey, error) {
	survey := &inboxSurvey{waiting: []Note{}, set: s, rotated: rotated, ready: map[*set.Case]bool{}}
	if len(s.In(set.Inbox)) == 0 {
		return survey, nil
	}
	if err := s.Decrypt(set.Drawers()...); errors.Is(err, set.ErrNoKey) {
		survey.warnings = []string{"without the key in GOLDSET_IDENTITY, only exact copies of encrypted cases were " +
			"looked for; someone with the key can find near-duplicates with `goldset leaks`"}
	} else if err != nil {
		return nil, err
	}
	for _, c := range s.In(set.Inbox) {
		if why := whyWaiting(s, c); why != "" {
			survey.waiting = append(survey.waiting, Note{c.ID, why})
		} else {
			survey.ready[c] = true
		}
	}
	var err error
	if survey.whySeen, err = howSeen(s, l); err != nil {
		return nil, err
	}
	for _, related := range leak.Related(s.Cases) {
		if slices.ContainsFunc(related, func(c *set.Case) bool { return survey.ready[c] }) {
			survey.add(related)
		}
	}
	return survey, nil
}

// whyWaiting returns what keeps a case in the inbox, or "" if it is ready.
func whyWaiting(s *set.Set, c *set.Case) string {
	for at := c; at != nil && at.Drawer == set.Inbox; at = s.Case(at.Anchor()) {
		if why := whyUnready(s, at); why != "" && at != c {
			return "its anchor is not ready"
		} else if why != "" {
			return why
		}
	}
	return ""
}

func whyUnready(s *set.Set, c *set.Case) string {
	switch {
	case c.Status == set.Retired:
		return "retired"
	case !c.Finished():
		return "lacks " + strings.Join(c.Missing(), " and ")
	case c.AwaitsReview():
		return "a variant that nobody has reviewed (reviewed_by)"
	}
	if len(check.Contradictions(&s.Header, c.Must, c.Never)) > 0 {
		return "has conditions that contradict each other"
	}
	if len(s.ErrorsOnceDealt(c)) > 0 || len(check.LintConditions(&s.Header, c.Must, c.Never)) > 0 {
		return "has a problem that `goldset lint` explains"
	}
	return ""
}

func (v *inboxSurvey) add(related []*set.Case) {
	b := &batch{}
	b.forced, b.whyForced = v.forcedDrawer(related)
	for _, c := range related {
		home := v.drawerOf(v.set.Case(c.Family))
		switch at := v.drawerOf(c); {
		case at.Protected() && at != b.forced:
			b.repeats = append(b.repeats, c.ID)
		case !v.ready[c]:
		case home != set.Inbox && home != b.forced:
			const why = "belongs in %s (%s), but its family is in %s; `goldset burn` moves a family to dev"
			v.waiting = append(v.waiting, Note{c.ID, fmt.Sprintf(why, b.forced, b.whyForced, home)})
		default:
			b.cases = append(b.cases, c)
			b.joinsFamily = b.joinsFamily || home != set.Inbox
		}
	}
	if len(b.cases) > 0 {
		v.batches = append(v.batches, b)
	}
}

func (b *batch) warnings() []string {
	if len(b.repeats) == 0 {
		return nil
	}
	const warning = "%s goes to %s (%s), but nearly repeats the protected %s; `goldset burn` moves that to dev too"
	return []string{fmt.Sprintf(warning, b.cases[0].ID, b.forced, b.whyForced, phrase.List(b.repeats, 3))}
}

// drawerOf treats the cases of a drawer that is being rotated as already in dev.
func (v *inboxSurvey) drawerOf(c *set.Case) set.Drawer {
	if c.Drawer == v.rotated {
		return set.Dev
	}
	return c.Drawer
}

// forcedDrawer returns the drawer that related cases must go to, if any. It is the one nearest to dev, since
// cases only move that way.
func (v *inboxSurvey) forcedDrawer(related []*set.Case) (d set.Drawer, why string) {
	for _, c := range related {
		if why := v.whySeen(c); why != "" && c.Drawer == set.Inbox {
			return set.Dev, why
		}
	}
	for _, d := range []set.Drawer{set.Dev, set.Heldout, set.Sealed} {
		if slices.ContainsFunc(related, func(c *set.Case) bool { return v.drawerOf(c) == d }) {
			return d, "family or near-duplicate of a case in " + string(d)
		}
	}
	return "", ""
}

// howSeen returns a look-up of how the team has seen a case, which is "" if it has not.
func howSeen(s *set.Set, l *ledger.Ledger) (func(*set.Case) string, error) {
	ran, err := everRun(s)
	spent := l.Seen()
	return func(c *set.Case) string {
		switch {
		case c.Origin.Kind == set.Incident:
			return "from an incident"
		case c.Burned != nil:
			return "burned"
		case c.AfterRun != "":
			return "made after seeing an output"
		case spent(c):
			return "the ledger has it as used up"
		case ran(c):
			return "already run"
		}
		return ""
	}, err
}

// everRun returns a test of whether a stored run has a case, under its id or another.
func everRun(s *set.Set) (func(*set.Case) bool, error) {
	store := result.NewStore(s)
	runs, err := store.All()
	if err != nil {
		return nil, err
	}
	ids, inputs := map[string]bool{}, map[set.Digest]bool{}
	for _, run := range runs {
		for _, row := range run.Rows {
			ids[row.ID], inputs[row.InputDigest] = true, true
		}
	}
	stopped, err := store.Unfinished()
	for _, run := range stopped {
		for trial, err := range store.Transcripts(run) {
			if err == nil { // a log that is missing or encrypted has shown nobody anything
				ids[trial.Case] = true
			}
		}
	}
	return func(c *set.Case) bool { return ids[c.ID] || inputs[c.InputDigest] }, err
}
