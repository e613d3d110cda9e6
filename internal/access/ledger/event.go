package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// Format is the newest version of an event's file that this release reads.
const Format = 1

// Kind says what an event records.
type Kind string

// The kinds of event.
const (
	KindLook     Kind = "look"
	KindClaim    Kind = "claim" // a use of a reserved look
	KindRotation Kind = "rotation"
	KindBurn     Kind = "burn"
	KindReveal   Kind = "reveal"
	KindExtend   Kind = "extend"
	KindAccess   Kind = "access" // a person opened protected cases
)

// Event is one file of the ledger. It never holds a case's text.
type Event struct {
	Format int        `json:"format"`
	ID     string     `json:"id"`
	Kind   Kind       `json:"kind"`
	Time   time.Time  `json:"time"`
	Serial int        `json:"serial"` // orders events of one second; branches may repeat it
	Set    string     `json:"set"`
	Who    string     `json:"who"`
	Commit string     `json:"commit,omitempty"`
	Drawer set.Drawer `json:"drawer,omitempty"` // a burn or reveal names one for each case
	Reason string     `json:"reason,omitempty"`

	// Looks, claims, extensions and accesses.
	Rotation    string     `json:"rotation,omitempty"`
	CasesDigest set.Digest `json:"cases_digest,omitempty"` // of the drawer's runnable cases

	// Looks and claims.
	Command     string   `json:"command,omitempty"`
	Systems     []System `json:"systems,omitempty"`
	Judge       string   `json:"judge,omitempty"`
	User        string   `json:"simulated_user,omitempty"`
	VerdictOnly bool     `json:"verdict_only,omitempty"`
	Look        string   `json:"look,omitempty"` // the look that is claimed
	Shard       int      `json:"shard,omitempty"`
	Shards      int      `json:"shards,omitempty"`

	// Extensions.
	Looks int           `json:"looks,omitempty"`
	Until calendar.Date `json:"until,omitempty"`

	// Rotations, burns and reveals.
	Cases   []SpentCase `json:"cases,omitempty"`
	Added   []string    `json:"added,omitempty"`
	Parents []string    `json:"parents,omitempty"` // the rotations that this one follows: one, unless it mends a fork
	Run     string      `json:"run,omitempty"`     // the run whose failures were revealed
}

// SpentCase is a case that may never be protected again, under its id or another.
type SpentCase struct {
	ID          string     `json:"id"`
	From        set.Drawer `json:"from"`
	InputDigest set.Digest `json:"input_digest"`
}

// Date returns the day of the event.
func (e Event) Date() calendar.Date { return calendar.Of(e.Time) }

// Path returns the event's file, relative to the set.
func (e Event) Path() string {
	return fmt.Sprintf("%s/%s-%s-%s.json", set.LedgerDir, e.Time.UTC().Format("20060102T150405Z"), e.Kind, e.ID)
}

// Content returns what the event's file holds.
func (e Event) Content() []byte {
	data, _ := json.Marshal(e, doc.V1, jsontext.WithIndent("  ")) // an Event has nothing that JSON cannot hold
	return append(data, '\n')
}

// plainID keeps an id fit to be part of a file's name.
var plainID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9A-Za-z_-]+$`) })

// parseEvent returns what it could read even with an error, whose text includes the fix.
func parseEvent(data []byte) (Event, error) {
	var head struct { // what every format has
		Format int    `json:"format"`
		Set    string `json:"set"`
	}
	if json.Unmarshal(data, &head, doc.V1) == nil && head.Format > Format {
		const why = "the event has format %d, and this goldset reads up to format %d; install a newer goldset"
		return Event{Set: head.Set}, fmt.Errorf(why, head.Format, Format)
	}
	var e Event
	err := json.Unmarshal(data, &e, doc.V1)
	if err == nil {
		err = e.check()
	}
	if err != nil {
		return e, fmt.Errorf("the event is damaged (%w), so looks cannot be counted; restore the file from git", err)
	}
	return e, nil
}

func (e Event) check() error {
	if e.Format < 1 || !plainID().MatchString(e.ID) || e.Time.IsZero() {
		return errors.New("it lacks a format, an id or a time")
	}
	complete := true
	switch e.Kind {
	case KindLook, KindAccess, KindExtend:
		complete = e.Drawer.Protected() && e.Rotation != "" && e.Looks >= 0
	case KindClaim:
		complete = e.Look != "" && len(e.Systems) > 0
	case KindRotation:
		complete = e.Drawer.Protected() && len(e.Parents) > 0
	case KindBurn, KindReveal:
	default:
		return fmt.Errorf("its kind %.40q is not known", e.Kind)
	}
	if !complete {
		return fmt.Errorf("it lacks what every %s has", e.Kind)
	}
	return nil
}

func isEventFile(name string) bool {
	return strings.EqualFold(path.Ext(name), ".json") && !strings.HasPrefix(path.Base(name), ".")
}

// readFolder returns the events in the set's own folder, and a problem for each unreadable one.
func readFolder(s *set.Set) (events []Event, problems set.Problems) {
	err := fs.WalkDir(os.DirFS(s.Dir), set.LedgerDir, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || entry.IsDir() || !isEventFile(name) {
			return err
		}
		data, err := disk.ReadText(s.Path(name))
		if err != nil {
			return err
		}
		if e, err := parseEvent(data); err != nil {
			problems = append(problems, problem(ruleUnreadable, name, "%v", err))
		} else {
			events = append(events, e)
		}
		return nil
	})
	if err != nil {
		problems = append(problems, problem(ruleUnreadable, set.LedgerDir, "%v", err))
	}
	return union(events), problems
}

func idOf(e Event) string { return e.ID }

// union returns events oldest first. Of several with one id it keeps the first given.
func union(sources ...[]Event) []Event {
	events := lists.DistinctBy(slices.Concat(sources...), idOf)
	slices.SortFunc(events, func(a, b Event) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Serial, b.Serial), cmp.Compare(a.ID, b.ID))
	})
	return events
}

// without returns the events that others lacks.
func without(events, others []Event) []Event {
	known := map[string]bool{}
	for _, e := range others {
		known[e.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return known[e.ID] })
}
