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
	ID        string   `json:"id"`
	Duplicate bool     `json:"duplicate"` // the set had the case already, under that id
	Missing   []string `json:"missing"`   // what it needs before it can be dealt
	Warnings  []string `json:"-"`
}

// Add puts one case in the inbox. It fills in the day, an id, and who wrote the conditions.
func Add(dir string, c set.Case) (*AddReport, error) {
	if err := checkAndDate(&c); err != nil {
		return nil, err
	}
	r := &AddReport{}
	err := set.Update(dir, func(tx *set.Tx) (err error) {
		if err := checkConditions(&tx.Header, c.Must, c.Never); err != nil {
			return err
		}
		if c.Digest, c.InputDigest, err = tx.Digests(&c); err != nil {
			return fault.Bad("%w", err)
		}
		if known := tx.Where(func(other *set.Case) bool { return repeats(&c, other) }); len(known) > 0 {
			*r = AddReport{ID: known[0].ID, Duplicate: true, Missing: append([]string{}, known[0].Missing()...)}
			return nil
		}
		return r.add(tx, c)
	})
	return r, err
}

func checkAndDate(c *set.Case) error {
	switch text := c.Input.Text(); {
	case c.Origin.Kind == "" && c.Origin != set.Origin{}:
		return fault.Bad("--date and --who describe an origin").WithHint("add --incident REF, or --origin KIND")
	case strings.TrimSpace(text) == "":
		return fault.Bad("a case needs an input").WithHint("give what the user said with --input")
	case len(text) > set.MaxCaseBytes:
		return fault.Bad("the input is over 16 MiB, which is the limit of a case")
	case !utf8.ValidString(text):
		return fault.Bad("the input is not UTF-8 text")
	case c.Origin.Date > calendar.Today().Add(0, 1): // it may be tomorrow where the user is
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
	if c.Capability, err = r.capability(tx, strings.TrimSpace(c.Capability)); err != nil {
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
		const warning = "the same input is also in %s; check that the conditions agree"
		r.Warnings = append(r.Warnings, fmt.Sprintf(warning, phrase.List(set.IDs(same), 3)))
	}
	r.ID = c.ID
	r.Missing = append([]string{}, c.Missing()...)
	return tx.Add(set.Inbox, c)
}

// capability returns a name as the header spells it. A new one joins the header's
// list, if there is one, unless it looks like a typo.
func (r *AddReport) capability(tx *set.Tx, name string) (string, error) {
	known := tx.Header.Capabilities.Names()
	if name == "" || len(known) == 0 || slices.Contains(known, name) {
		return name, nil
	}
	for _, spelling := range known {
		if capabilityKey(spelling) == capabilityKey(name) {
			return spelling, nil
		}
	}
	if fault.Nearest(name, known) != "" {
		return "", fault.Bad("the header has no capability %q; %s", name, fault.Suggest(name, known)).
			WithHint("if it is a new one, add it under capabilities in %s", set.HeaderFile)
	}
	r.Warnings = append(r.Warnings, fmt.Sprintf("%q is a new capability; describe it in %s", name, set.HeaderFile))
	return name, tx.SetHeader("", "capabilities", name)
}
