package curate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/set"
)

// Place is where a case stands in a file that is imported.
type Place struct {
	File string `json:"file"`
	Row  int    `json:"row"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Row) }

// IncomingCase is a case that was read from a file, and is not yet in the set.
type IncomingCase struct {
	Place
	Case  set.Case
	Lost  []string // what could not be carried over
	Own   bool     // it was a case of a set before, so its id tells it from an equal case
	Stamp Stamp
	Given []string // the fields that its row speaks of, if only by leaving them empty

	// ComesOfReference reports whether some scorer makes that condition of the row's right answer. It is nil unless
	// a flag says how to read that answer.
	ComesOfReference func(condition.Condition) bool

	conflict *Place // of a row that a sample passed over, with this input and other expectations
}

// Remark says what became of a row, and why.
type Remark struct {
	Place
	Case   string `json:"case,omitempty"`
	Reason string `json:"reason"`
}

// ImportOptions says how cases are taken into a set.
type ImportOptions struct {
	Drawer   set.Drawer // for the cases that are fit for it; the rest go to the inbox
	Update   bool       // a row with a case's id edits that case
	Redact   bool
	Defaults Defaults
	Distinct bool // a near-duplicate of a case in the set counts as a duplicate
}

// ImportPlan is what an import would do. Every incoming case is in one of Added, Updated,
// Duplicates and Skipped.
type ImportPlan struct {
	Added        []*set.Case // each with its Drawer
	Updated      []Revision
	Duplicates   []Remark
	Skipped      []Remark
	Held         []Remark // added, but to the inbox and not to the drawer
	Lost         []Remark
	Cautions     []Remark
	Capabilities []string             // that the header lacks
	Personal     map[PersonalKind]int // how many of the cases hold each kind, or held it before redaction
}

type importPlanner struct {
	ImportPlan
	ImportOptions
	set       *set.Set
	added     map[string]*set.Case
	byDigest  map[set.Digest]*set.Case
	byInput   map[set.Digest]*set.Case
	renamed   map[string]string // from a file's id to that of the case which stands for it
	spellings map[string]string // of the capabilities, by capabilityKey
	required  map[string]bool   // the names in ImportPlan.Capabilities
	rescored  map[string]bool   // by id
	similar   *leak.Deduper

	idsWithoutRow map[string]string // for an update
}

// Plan works out what taking the incoming cases into s changes. It changes nothing in s.
func (in ImportOptions) Plan(s *set.Set, incoming []IncomingCase) (*ImportPlan, error) {
	if err := in.Defaults.check(); err != nil {
		return nil, err
	}
	p := newImportPlanner(in, s)
	rows := map[string]Place{}
	if in.Update {
		p.idsWithoutRow = idsWithoutRow(s, incoming)
	}
	for _, row := range anchorsFirst(incoming) {
		if first, twice := rows[row.Case.ID]; twice && in.Update && row.Case.ID != "" {
			return nil, fault.Bad("%s: the id %s is also at %s", row.Place, row.Case.ID, first).
				WithHint("empty the id of the row that is a new case")
		}
		if row.Case.TooLarge() {
			return nil, fault.Bad("%s: %w", row.Place, set.ErrTooLarge)
		}
		rows[row.Case.ID] = row.Place
		if reason := p.planRow(row); reason != "" {
			p.Skipped = append(p.Skipped, Remark{Place: row.Place, Reason: reason})
		}
	}
	if len(s.Cases)+len(p.Added) > set.MaxCases {
		return nil, TooManyCases()
	}
	if len(p.Capabilities) > maxCapabilities {
		return nil, tooManyCapabilities()
	}
	if len(p.Capabilities) > 0 && len(s.Header.Capabilities) == 0 {
		for _, c := range s.Cases { // a header that lists any capability must list all
			p.requireCapability(c.Capability)
		}
	}
	return &p.ImportPlan, nil
}

// Apply makes the planned changes, and raises the set's version if they reach a drawer.
func (p *ImportPlan) Apply(tx *set.Tx) error {
	for _, name := range p.Capabilities {
		if err := tx.SetHeader("", "capabilities", name); err != nil {
			return err
		}
	}
	for _, c := range p.Added {
		if err := tx.Add(c.Drawer, *c); err != nil {
			return err
		}
		raiseVersionIn(tx, c.Drawer)
	}
	for _, r := range p.Updated {
		if err := tx.Edit(r.ID, func(c *set.Case) { *c = r.Case }); err != nil {
			return err
		}
		if r.changesMeasure {
			tx.RaiseVersion()
		}
	}
	return nil
}

const maxCapabilities = 1000 // new in one import

func tooManyCapabilities() error {
	return fault.Bad("the rows name more than 1,000 capabilities, which is the limit").
		WithHint("choose another column with --map capability=COLUMN, or none with --map capability=")
}

// TooManyCases is the error for an import past the limit of a set.
func TooManyCases() error {
	return fault.Bad("the set would have more than 1,000,000 cases, which is the limit").
		WithHint("take some of them with --sample N")
}

func newImportPlanner(in ImportOptions, s *set.Set) *importPlanner {
	p := &importPlanner{
		ImportOptions: in, set: s, similar: leak.NewDeduper(),
		added: map[string]*set.Case{}, byDigest: map[set.Digest]*set.Case{}, byInput: map[set.Digest]*set.Case{},
		renamed: map[string]string{}, spellings: map[string]string{}, required: map[string]bool{},
	}
	p.rescored = map[string]bool{}
	p.Personal = map[PersonalKind]int{}
	for _, name := range s.Header.Capabilities.Names() {
		p.spellCapability(name)
	}
	for _, c := range s.Cases {
		p.byDigest[c.Digest], p.byInput[c.InputDigest] = c, c
		p.spellCapability(c.Capability)
		if in.Distinct {
			p.similar.Add(leak.CaseText(c))
		}
	}
	return p
}

// anchorsFirst keeps the order of the incoming cases, except that an anchor is moved
// before the first case that names it.
func anchorsFirst(incoming []IncomingCase) []*IncomingCase {
	byID := map[string]*IncomingCase{}
	for i := range slices.Backward(incoming) {
		byID[incoming[i].Case.ID] = &incoming[i]
	}
	delete(byID, "")
	ordered := make([]*IncomingCase, 0, len(incoming))
	done := map[*IncomingCase]bool{nil: true}
	var visit func(*IncomingCase)
	visit = func(row *IncomingCase) {
		if !done[row] {
			done[row] = true
			visit(byID[row.Case.Anchor()])
			ordered = append(ordered, row)
		}
	}
	for i := range incoming {
		visit(&incoming[i])
	}
	return ordered
}

func (p *importPlanner) lookup(id string) *set.Case { return cmp.Or(p.added[id], p.set.Case(id)) }

// planRow plans one incoming case, and returns why it is skipped, or "".
func (p *importPlanner) planRow(row *IncomingCase) (reason string) {
	row.Case.Todo = slices.Concat(row.Case.Todo, row.Lost)
	unredacted := row.Case
	redacted, personal := Redact(row.Case)
	if p.Redact {
		row.Case = redacted
	}
	changes := len(p.Added) + len(p.Updated)
	switch current := p.set.Case(row.Case.ID); {
	case p.Update && current != nil:
		reason = p.update(row, current)
	case p.Update && row.Stamp.hashes(row.Case.ID) != nil:
		reason = fmt.Sprintf("the set no longer has a case %s; empty the id to add it again", row.Case.ID)
	case p.idsWithoutRow[row.Stamp.idHash()] != "" && row.Case.ID != "":
		reason = fmt.Sprintf("it was exported with the id %s, and now has %s; "+
			"put the id back, or empty it for a new case", p.idsWithoutRow[row.Stamp.idHash()], row.Case.ID)
	case p.Redact && len(personal) > 0:
		reason = p.add(row, &unredacted)
	case len(personal) > 0:
		reason = p.add(row, &redacted)
	default:
		reason = p.add(row, nil)
	}
	for _, kind := range personal {
		if len(p.Added)+len(p.Updated) > changes {
			p.Personal[kind]++
		}
	}
	return reason
}

// add plans a new case. otherwiseRedacted is the case as an import with the other choice of redaction would
// have stored it, or nil if that is the same.
func (p *importPlanner) add(row *IncomingCase, otherwiseRedacted *set.Case) (reason string) {
	c := &row.Case
	p.Defaults.fill(c)
	c.Capability = p.spellCapability(c.Capability)
	c.Locked = nil
	for _, anchor := range []*string{&c.VariantOf, &c.ContrastOf} {
		if id, ok := p.renamed[*anchor]; ok {
			*anchor = id
		}
	}
	if reason := p.whyBadFamily(c); reason != "" {
		return reason
	}
	c.Digest, c.InputDigest, _ = p.set.Digests(p.inherited(c))
	if otherwiseRedacted != nil && !row.Own {
		_, input, _ := p.set.Digests(otherwiseRedacted)
		if known := p.byInput[input]; known != nil && p.added[known.ID] == nil && p.byInput[c.InputDigest] == nil {
			p.duplicate(row, known.ID)
			return ""
		}
	}
	if known := p.byInput[c.InputDigest]; p.differsOnlyInScorer(row, known) {
		p.rescored[known.ID] = true
		edit := set.Case{ID: known.ID, Must: c.Must, Solution: c.Solution, Todo: c.Todo}
		return p.update(&IncomingCase{Place: row.Place, Case: edit, Given: []string{"must", "todo"}}, known)
	}
	if isNew, reason := p.isNew(row); !isNew {
		return reason
	}
	p.assignID(row)
	if row.conflict != nil {
		p.caution(row, "%s has the same input with other conditions or another capability; the sample took this row only",
			row.conflict)
	}
	if c.Added == "" && !row.Own {
		c.Added = calendar.Today()
	}
	p.assignDrawer(row)
	p.requireCapability(c.Capability)
	p.Added = append(p.Added, c)
	p.added[c.ID] = c
	p.byDigest[c.Digest], p.byInput[c.InputDigest] = c, c
	return ""
}

func (p *importPlanner) duplicate(row *IncomingCase, id string) {
	p.rename(row, id)
	p.Duplicates = append(p.Duplicates, Remark{row.Place, id, "the set has it"})
}

func (p *importPlanner) rename(row *IncomingCase, id string) {
	if row.Case.ID != "" && p.added[row.Case.ID] == nil {
		p.renamed[row.Case.ID] = id
	}
}

func (p *importPlanner) caution(row *IncomingCase, format string, args ...any) {
	p.Cautions = append(p.Cautions, Remark{Place: row.Place, Reason: fmt.Sprintf(format, args...)})
}

// spellCapability returns a capability as the set, or else its first row, spells it.
func (p *importPlanner) spellCapability(name string) string {
	key := capabilityKey(name)
	if _, ok := p.spellings[key]; !ok && key != "" {
		p.spellings[key] = name
	}
	if p.set.Header.Capabilities.Has(name) {
		return name
	}
	return p.spellings[key]
}

func (p *importPlanner) requireCapability(capability string) {
	if capability != "" && !p.required[capability] && !p.set.Header.Capabilities.Has(capability) {
		p.required[capability] = true
		p.Capabilities = append(p.Capabilities, capability)
	}
}
