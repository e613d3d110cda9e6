// Package importer decides what in people's files becomes a case, or a run. Package exchange reads the formats.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Options say what to take from the sources, and where to put it.
type Options struct {
	curate.Intake
	From   string // the format; recognised if empty
	Sample int    // cases for each capability; 0 takes all
	Seed   int64
	DryRun bool

	Classify      string // the system that proposes capabilities
	ClassifyLimit int    // the most calls that a sample makes
}

// HoldResults reports whether the sources are other tools' results, not cases.
func HoldResults(sources []*exchange.Source, from string) (bool, error) {
	var results, cases string
	for _, src := range sources {
		format, err := exchange.Choose(foreign.Formats(), from, src)
		if err != nil {
			return false, err
		}
		if format.Read == nil {
			results = src.Name
		} else {
			cases = src.Name
		}
	}
	if results != "" && cases != "" {
		return false, fault.Bad("%s holds results and %s cases", results, cases).WithHint("import them one after the other")
	}
	return results != "", nil
}

// Cases adds the sources' cases to the set in dir: all that the report lists, or
// after an error none.
func Cases(ctx context.Context, dir string, sources []*exchange.Source, o Options) (*Report, error) {
	s, err := set.Open(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	im := job{Options: o, report: newReport(o)}
	im.Distinct = o.Sample > 0
	if err := im.gather(ctx, s, sources); err != nil {
		return nil, err
	}
	if o.DryRun {
		_, err = im.plan(s)
		im.report.Systems = im.newSystems(&s.Header).Names()
	} else {
		err = set.Update(dir, im.write)
	}
	return im.report, err
}

type job struct {
	Options
	report   *Report
	sampler  *curate.Sampler
	offered  int
	arrivals []curate.Arrival
	header   exchange.Extras
}

// gather reads the sources, and leaves in arrivals the cases that are to be taken in.
func (im *job) gather(ctx context.Context, s *set.Set, sources []*exchange.Source) error {
	var sort func([]curate.Arrival) error
	unsorted := 0
	switch {
	case im.Classify != "" && im.DryRun:
		im.report.warn("a dry run does not call %s, so cases without a capability stay so", im.Classify)
	case im.Classify != "":
		c, err := openClassifier(ctx, s, im.Classify, im.Drawer)
		if err != nil {
			return err
		}
		defer c.close(im.report)
		sort, unsorted = func(batch []curate.Arrival) error { return c.sort(ctx, batch) }, im.ClassifyLimit
	}
	if im.Sample > 0 {
		im.sampler = curate.NewSampler(im.Sample, unsorted, im.Seed)
	}
	for _, src := range sources {
		if err := im.read(ctx, src); err != nil {
			return err
		}
	}
	if im.sampler != nil {
		return im.draw(s, sort)
	}
	if sort != nil {
		return sort(im.arrivals)
	}
	return nil
}

func (im *job) read(ctx context.Context, src *exchange.Source) error {
	format, err := exchange.Choose(foreign.Formats(), im.From, src)
	if err != nil {
		return err
	}
	file := ImportedFile{File: src.Name, Format: format.Name}
	var firstSkip *curate.Remark
	before := im.offered
	extras, err := format.Read(src, func(r exchange.Record) error {
		file.Rows++
		place := curate.Place{File: cmp.Or(r.File, src.Name), Row: r.Row}
		if r.Skip == "" {
			return errors.Join(ctx.Err(), im.offer(curate.Arrival{Place: place, Case: r.Case, Lost: r.Lost, Own: r.Own, Stamp: r.Stamp, Given: r.Given}))
		}
		if im.report.skip(curate.Remark{Place: place, Reason: r.Skip}); firstSkip == nil {
			firstSkip = &curate.Remark{Place: place, Reason: r.Skip}
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if firstSkip != nil && im.offered == before {
		return fault.Bad("%s: %s; no row of the file makes a case", firstSkip.Place, firstSkip.Reason).
			WithHint("it was read as %s; --from names another format, and --map FIELD=COLUMN another column", format.Name)
	}
	if file.Rows == 0 {
		im.report.warn("%s has no rows", src.Name)
	}
	file.Mapping = append([]exchange.Mapped{}, extras.Mapping...)
	im.report.Files, im.report.Warnings = append(im.report.Files, file), append(im.report.Warnings, extras.Notes...)
	im.header.Systems = append(im.header.Systems, extras.Systems...)
	im.header.Must, im.header.Never = append(im.header.Must, extras.Must...), append(im.header.Never, extras.Never...)
	return nil
}

func (im *job) offer(a curate.Arrival) error {
	if im.offered++; im.sampler != nil {
		return im.sampler.Offer(a)
	}
	if len(im.arrivals) == set.MaxCases {
		return curate.TooManyCases()
	}
	im.arrivals = append(im.arrivals, a)
	return nil
}

func (im *job) draw(s *set.Set, sort func([]curate.Arrival) error) (err error) {
	var wanted []string
	if sort != nil {
		wanted = s.Header.Capabilities.Names()
	}
	sample, err := im.sampler.Draw(wanted, sort)
	if err != nil {
		return err
	}
	im.arrivals, im.report.NotSampled = sample.Arrivals, im.offered-len(sample.Arrivals)
	var short []string
	for _, name := range slices.Sorted(maps.Keys(sample.Short)) {
		short = append(short, fmt.Sprintf("%s (%d)", name, sample.Short[name]))
	}
	if len(short) > 0 {
		im.report.warn("found fewer than %s for %s", phrase.Count(im.Sample, "different case"), phrase.List(short, 8))
	}
	if len(short) > 0 && sample.Exhausted {
		im.report.warn("stopped after classifying %s; --classify-limit allows more", phrase.Count(im.ClassifyLimit, "row"))
	}
	if sort == nil && slices.ContainsFunc(im.arrivals, func(a curate.Arrival) bool { return a.Case.Capability == "" }) {
		im.report.warn("rows without a capability were sampled as one group, so in proportion to traffic; use --map capability=COLUMN or --classify SYSTEM")
	}
	return nil
}

func (im *job) plan(s *set.Set) (*curate.Plan, error) {
	if im.Update {
		if err := s.Decrypt(set.Inbox); err != nil && !errors.Is(err, set.ErrNoKey) {
			return nil, err
		}
	}
	plan, err := im.Plan(s, im.arrivals, exchange.Respelt)
	if err == nil {
		im.report.describe(plan, im.Intake)
	}
	return plan, err
}

func (im *job) write(tx *set.Tx) error {
	plan, err := im.plan(tx.Set)
	if err != nil {
		return err
	}
	for _, system := range im.newSystems(&tx.Header) {
		if err := tx.SetHeader(system.Value, "systems", system.Name); err != nil {
			return err
		}
		im.report.Systems = append(im.report.Systems, system.Name)
	}
	return errors.Join(im.extend(tx, "must", tx.Header.Must, im.header.Must), im.extend(tx, "never", tx.Header.Never, im.header.Never), plan.Apply(tx))
}

// newSystems returns the systems that the header lacks. An imported file never names a program.
func (im *job) newSystems(h *set.Header) (systems doc.Map[set.System]) {
	for _, system := range im.header.Systems {
		runs := len(system.Value.Command) + len(system.Value.Setup) + len(system.Value.APIKeyCommand) + len(system.Value.ToolWorker)
		if runs == 0 && !h.Systems.Has(system.Name) && !systems.Has(system.Name) {
			systems = append(systems, system)
		}
	}
	return systems
}

// extend adds set-wide conditions that the header lacks.
func (im *job) extend(tx *set.Tx, key string, have, wanted []set.Condition) error {
	all := slices.Clone(have)
	var added []string
	for _, condition := range wanted {
		if !slices.ContainsFunc(all, func(c set.Condition) bool { return set.SumJSON(c) == set.SumJSON(condition) }) {
			all, added = append(all, condition), append(added, condition.String())
		}
	}
	if len(added) == 0 {
		return nil
	}
	im.report.warn("added to the header, for every case: %s %s", key, strings.Join(added, "; "))
	tx.RaiseVersion()
	return tx.SetHeader(all, key)
}
