package curate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Variation is a way to change an input without changing its right answer.
type Variation string

// The variations. The last two take a model.
const (
	Typos    Variation = "typos"
	Casing   Variation = "casing"
	Context  Variation = "context"
	Rephrase Variation = "rephrase"
	Language Variation = "language"
)

// MaxVariants is the most variants of one case that one call makes.
const MaxVariants = 100

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *Variation) UnmarshalText(text []byte) error {
	known := []string{string(Typos), string(Casing), string(Context), string(Rephrase), string(Language)}
	name := strings.ToLower(strings.TrimSpace(string(text)))
	if !slices.Contains(known, name) {
		return errors.New(fault.Suggest(name, known))
	}
	*v = Variation(name)
	return nil
}

func (v Variation) takesModel() bool { return v == Rephrase || v == Language }

// VaryOptions say which variants to make.
type VaryOptions struct {
	Kind     Variation
	Count    int // new ones for each anchor
	Seed     int64
	With     string // the system that writes them
	Language string
	Field    string // of an input with named values
	Warn     func(string)
}

func (o *VaryOptions) check() error {
	switch {
	case o.Kind == "":
		return fault.Bad("which kind of variation?").WithHint("add --kind typos, casing, context, rephrase or language")
	case o.Count < 1 || o.Count > MaxVariants:
		return fault.Bad("--count must be from 1 to %d", MaxVariants)
	case o.Kind.takesModel() && o.With == "":
		return fault.Bad("--kind %s needs a model", o.Kind).WithHint("name one with --with SYSTEM")
	case !o.Kind.takesModel() && o.With != "":
		return fault.Bad("--kind %s takes no model", o.Kind).WithHint("leave out --with, or use --kind rephrase")
	case o.Kind == Language && strings.TrimSpace(o.Language) == "":
		return fault.Bad("into which language?").WithHint("add --language, such as --language German")
	case o.Kind != Language && o.Language != "":
		return fault.Bad("--language goes with --kind language")
	}
	return nil
}

// VaryReport lists the new variants, and why there are not more.
type VaryReport struct {
	Created []string `json:"created"`
	Skipped []Note   `json:"skipped"`
}

// varyJob is the making of variants of one anchor.
type varyJob struct {
	anchor *set.Case
	variedText
	known    []string // the varied text of each case in the family, the new ones too
	made     []string
	whyFewer string // why fewer were made than were asked for
}

// Vary writes variants of the cases into their drawers, where they wait for a review.
// If the model fails part of the way, what it wrote is kept, and reported beside the error.
func Vary(ctx context.Context, s *set.Set, ids []string, o VaryOptions) (*VaryReport, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	jobs, err := newVaryJobs(s, ids, &o)
	if err != nil {
		return nil, err
	}
	var stopped error
	if o.Kind.takesModel() {
		model, err := system.Open(ctx, s, o.With, system.Options{Warn: o.Warn})
		if err != nil {
			return nil, err
		}
		defer model.Close()
		stopped = varyByModel(ctx, model, jobs, &o)
	} else {
		for _, job := range jobs {
			job.varyByRule(&o)
		}
	}
	report := &VaryReport{Created: []string{}, Skipped: []Note{}}
	if err := set.Update(s.Dir, func(tx *set.Tx) error { return report.write(tx, jobs, &o) }); err != nil {
		return nil, err
	}
	return report, stopped
}

func newVaryJobs(s *set.Set, ids []string, o *VaryOptions) ([]*varyJob, error) {
	var jobs []*varyJob
	err := forEachCase(s, ids, func(anchor *set.Case) error {
		jobs = append(jobs, &varyJob{anchor: anchor})
		return checkAnchor(s, anchor, o.Kind)
	})
	if err != nil {
		return nil, err
	}
	for _, drawer := range set.Drawers() {
		if slices.ContainsFunc(jobs, func(v *varyJob) bool { return v.anchor.Drawer == drawer }) {
			if err := s.Decrypt(drawer); err != nil {
				return nil, err
			}
		}
	}
	families := s.Families()
	for _, job := range jobs {
		if err := job.read(families[job.anchor.Family], o.Field); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

func checkAnchor(s *set.Set, c *set.Case, kind Variation) error {
	switch {
	case c.VariantOf != "":
		return fault.Refused("%s is itself a variant, and variants of variants drift from the real case", c.ID).
			WithHint("vary its anchor, %s", c.VariantOf)
	case c.Origin.Kind == set.Hypothesis:
		return fault.Refused("%s is a hypothesis, and its variants would only multiply a guess", c.ID).
			WithHint("vary a case from traffic or an incident")
	case c.Status == set.Retired:
		return fault.Refused("%s is retired, so its variants would never run", c.ID)
	case kind.takesModel():
		return access.MayVary(s.GoverningDrawer(c))
	}
	return nil
}

func (v *varyJob) read(family []*set.Case, field string) (err error) {
	if v.variedText, err = variedTextOf(v.anchor, field); err != nil {
		return err
	}
	for _, relative := range family {
		if w, err := variedTextOf(relative, v.field); err == nil {
			v.known = append(v.known, w.text)
		}
	}
	return nil
}

func (v *varyJob) keep(text string) {
	v.known = append(v.known, text)
	v.made = append(v.made, text)
}

func (r *VaryReport) write(tx *set.Tx, jobs []*varyJob, o *VaryOptions) error {
	inputs := map[set.Digest]bool{}
	for _, c := range tx.Cases {
		inputs[c.InputDigest] = true
	}
	for _, v := range jobs {
		anchor := tx.Case(v.anchor.ID)
		if anchor == nil || anchor.InputDigest != v.anchor.InputDigest || anchor.Drawer != v.anchor.Drawer {
			r.Skipped = append(r.Skipped, Note{v.anchor.ID, "it was changed or moved meanwhile"})
			continue
		}
		before := len(r.Created)
		if err := r.writeVariants(tx, v, o, inputs); err != nil {
			return err
		}
		if made := len(r.Created) - before; made < o.Count {
			why := cmp.Or(v.whyFewer, "the set has the others")
			r.Skipped = append(r.Skipped, Note{anchor.ID, fmt.Sprintf("%d of %d made: %s", made, o.Count, why)})
		}
	}
	return nil
}

func (r *VaryReport) writeVariants(tx *set.Tx, v *varyJob, o *VaryOptions, inputs map[set.Digest]bool) error {
	number := 0
	first := len(r.Created)
	taken := func(id string) bool { return tx.Case(id) != nil || slices.Contains(r.Created[first:], id) }
	for _, text := range v.made {
		c := set.Case{
			Input: v.with(text), VariantOf: v.anchor.ID, Variation: string(o.Kind),
			Added: calendar.Today(), Note: o.credit(),
		}
		whole := c
		whole.Inherit(v.anchor)
		_, input, err := tx.Digests(&whole)
		if err == nil && inputs[input] {
			continue
		}
		if tx.Branchable() { // two branches would give one number to different variants
			c.ID = hashedID(v.anchor.ID+"-"+string(o.Kind), string(input), taken)
		}
		for c.ID == "" || taken(c.ID) {
			number++
			c.ID = fmt.Sprintf("%s-%s-%d", v.anchor.ID, o.Kind, number)
		}
		if err := tx.Add(v.anchor.Drawer, c); err != nil {
			return err
		}
		r.Created = append(r.Created, c.ID)
	}
	return nil
}

// credit names the system only if it is the header's: an inline one may hold a secret.
func (o *VaryOptions) credit() string {
	credit := "Written by a model"
	if !strings.Contains(o.With, ":") {
		credit = "Written by the system " + o.With
	}
	switch o.Kind {
	case Rephrase:
		return credit + "."
	case Language:
		return credit + ", in " + o.Language + "."
	}
	return ""
}
