package curate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// AddReport says what became of a new case.
type AddReport struct {
	ID        string     `json:"id"`
	Drawer    set.Drawer `json:"drawer"`
	Duplicate bool       `json:"duplicate"` // the set had the case already, under that id
	Missing   []string   `json:"missing"`   // what it needs before it can be dealt
	Seen      bool       `json:"-"`         // it was made after seeing an output
	Warnings  []string   `json:"-"`
}

// Add puts one case in the inbox or, if that is its Drawer, in dev. It fills in the day, an id, and who wrote the
// conditions.
func Add(dir string, c set.Case) (*AddReport, error) {
	if err := checkAndDate(&c); err != nil {
		return nil, err
	}
	r := &AddReport{}
	return r, set.Update(dir, func(tx *set.Tx) error { return r.addUnlessKnown(tx, c, repeats) })
}

// addUnlessKnown names in the report the set's case that is the same as c, and adds c if there is none.
func (r *AddReport) addUnlessKnown(tx *set.Tx, c set.Case, isSame func(c, other *set.Case) bool) (err error) {
	if err := checkConditions(&tx.Header, c.Must, c.Never); err != nil {
		return err
	}
	if c.Digest, c.InputDigest, err = tx.Digests(&c); err != nil {
		return fault.Bad("%w", err)
	}
	if known := tx.Where(func(other *set.Case) bool { return isSame(&c, other) }); len(known) > 0 {
		*r = AddReport{ID: known[0].ID, Drawer: known[0].Drawer, Duplicate: true}
		r.Missing = append([]string{}, known[0].Missing()...)
		return nil
	}
	return r.add(tx, c)
}

func checkAndDate(c *set.Case) error {
	switch text := c.Input.Text(); {
	case c.Origin.Kind == "" && c.Origin != set.Origin{}:
		return fault.Bad("--date and --who describe an origin").WithHint("add --incident REF, or --origin KIND")
	case c.Drawer.Protected():
		return fault.Refused("a case is not added to %s by hand, since whoever picks it knows it", c.Drawer).
			WithHint("add it to the inbox, from which `goldset split` and `goldset rotate` deal at random")
	case c.Drawer == set.Dev && !c.Finished():
		return fault.Bad("a case in dev must be runnable, and this one lacks %s", strings.Join(c.Missing(), " and ")).
			WithHint("give --must and --capability, or leave out --drawer to finish it later")
	case strings.TrimSpace(text) == "":
		return fault.Bad("a case needs an input").WithHint("give what the user said with --input")
	case len(text) > set.MaxCaseBytes:
		return fault.Bad("the input is over 16 MiB, which is the limit of a case")
	case !utf8.ValidString(text):
		return fault.Bad("the input is not UTF-8 text")
	case isFuture(c.Origin.Date):
		return fault.Bad("the date %s is in the future", c.Origin.Date).
			WithHint("give the day on which it happened, as YEAR-MONTH-DAY")
	}
	c.Added = calendar.Today()
	if c.Origin.Kind == set.Incident {
		c.Origin.Date = cmp.Or(c.Origin.Date, c.Added)
	}
	return nil
}

// repeats reports whether adding c would say nothing that other does not.
func repeats(c, other *set.Case) bool {
	return c.Digest == other.Digest && (c.ID == "" || c.ID == other.ID) && (!c.Critical || other.Critical) &&
		(c.Origin.Ref == "" || c.Origin.Ref == other.Origin.Ref) &&
		(c.Capability == "" || capabilityKey(c.Capability) == capabilityKey(other.Capability))
}

func (r *AddReport) add(tx *set.Tx, c set.Case) (err error) {
	if c.Capability, r.Warnings, err = declaredCapability(tx, strings.TrimSpace(c.Capability)); err != nil {
		return err
	}
	c.ID = strings.TrimSpace(c.ID)
	if c.ID == "" {
		taken := func(id string) bool { return tx.Case(id) != nil }
		c.ID = NewID(cmp.Or(c.Capability, string(c.Origin.Kind)), string(c.InputDigest), taken)
	}
	if len(c.Must)+len(c.Never) > 0 {
		c.LabelledBy = cmp.Or(c.LabelledBy, tx.User())
	}
	if same := tx.Where(func(other *set.Case) bool { return other.InputDigest == c.InputDigest }); len(same) > 0 {
		if c.Drawer == set.Dev && slices.ContainsFunc(same, func(other *set.Case) bool { return other.Drawer.Protected() }) {
			return fault.Refused("a protected case has this input, and would no longer be held out").
				WithHint("if the input has been seen, `goldset burn` that case")
		}
		const warning = "the same input is also in %s; check that the conditions agree"
		r.Warnings = append(r.Warnings, fmt.Sprintf(warning, phrase.List(set.IDs(same), 3)))
	}
	r.ID = c.ID
	r.Missing = append([]string{}, c.Missing()...)
	r.Drawer = cmp.Or(c.Drawer, set.Inbox)
	r.Seen = c.AfterRun != ""
	raiseVersionIn(tx, r.Drawer)
	return tx.Add(r.Drawer, c)
}

// declaredCapability returns a name as the header spells it. A new one joins the header's
// list, if there is one, unless it looks like a typo.
func declaredCapability(tx *set.Tx, name string) (_ string, warnings []string, err error) {
	known := tx.Header.Capabilities.Names()
	if name == "" || len(known) == 0 {
		return name, nil, nil
	}
	if spelling := spelledAsIn(tx.Set, name); slices.Contains(known, spelling) {
		return spelling, nil, nil
	}
	if fault.Nearest(name, known) != "" {
		return "", nil, fault.Bad("the header has no capability %q; %s", name, fault.Suggest(name, known)).
			WithHint("if it is a new one, add it under capabilities in %s", set.HeaderFile)
	}
	warnings = []string{fmt.Sprintf("%q is a new capability; describe it in %s", name, set.HeaderFile)}
	return name, warnings, tx.SetHeader("", "capabilities", name)
}
