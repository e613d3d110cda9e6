// Package importer decides what in people's files becomes a case, or a run. Package exchange reads the formats.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/formats"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Options say what to take from the sources, and where to put it.
type Options struct {
	curate.ImportOptions
	From   string // the format; recognised if empty
	Sample int    // cases for each capability; 0 takes all
	Seed   int64
	DryRun bool
	Editor *curate.Editor // makes the change, if it is to be one that can be taken back

	Classify      string // the system that proposes capabilities
	ClassifyLimit int    // the most calls that a sample makes
}

// HoldResults reports whether the sources are other tools' results, not cases.
func HoldResults(sources []*exchange.Source, from string) (bool, error) {
	var ofResults, ofCases string
	for _, src := range sources {
		format, err := formats.Choose(from, src)
		if err != nil {
			return false, err
		}
		if format.Read == nil {
			ofResults = src.Name
		} else {
			ofCases = src.Name
		}
	}
	if ofResults != "" && ofCases != "" {
		return false, fault.Bad("%s holds results and %s cases", ofResults, ofCases).
			WithHint("import them one after the other")
	}
	return ofResults != "", nil
}

// Cases adds the sources' cases to the set in dir: all that the report lists, or after an error none.
func Cases(ctx context.Context, dir string, sources []*exchange.Source, o Options) (*Report, error) {
	s, err := set.Open(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	j := job{Options: o, report: newReport(o)}
	j.Distinct = o.Sample > 0
	if err := j.gather(ctx, s, sources); err != nil {
		return nil, err
	}
	if o.DryRun {
		_, _, err = j.plan(s)
		return j.report, err
	}
	if o.Editor != nil {
		return j.report, o.Editor.Update(j.write)
	}
	return j.report, set.Update(dir, j.write)
}

// job is one import of cases.
type job struct {
	Options
	report   *Report
	sampler  *curate.Sampler // nil if every case is taken
	offered  int             // rows that made a case
	incoming []curate.IncomingCase
	systems  doc.Map[set.System]
}

// gather reads the sources, and leaves in j.incoming the cases that are to be taken in.
func (j *job) gather(ctx context.Context, s *set.Set, sources []*exchange.Source) error {
	var classify func([]curate.IncomingCase) error
	mostClassified := 0
	switch {
	case j.Classify != "" && j.DryRun:
		j.report.warn("a dry run does not call %s, so cases without a capability stay so", j.Classify)
	case j.Classify != "":
		c, err := openClassifier(ctx, s, j.Classify, j.Drawer)
		if err != nil {
			return err
		}
		defer c.close(j.report)
		classify = func(batch []curate.IncomingCase) error { return c.classify(ctx, batch) }
		mostClassified = j.ClassifyLimit
	}
	if j.Sample > 0 {
		j.sampler = curate.NewSampler(j.Sample, mostClassified, j.Seed)
	}
	for _, src := range sources {
		if err := j.read(ctx, src); err != nil {
			return err
		}
	}
	if j.sampler != nil {
		return j.drawSample(s, classify)
	}
	if classify != nil {
		return classify(j.incoming)
	}
	return nil
}

func (j *job) read(ctx context.Context, src *exchange.Source) error {
	format, err := formats.Choose(j.From, src)
	if err != nil {
		return err
	}
	var firstSkip curate.Remark
	var doubts doubtList
	rows, skipped := 0, 0
	out := exchange.Output{Add: func(r exchange.Record) error {
		rows++
		r.File = cmp.Or(r.File, src.Name)
		if r.Skip == "" {
			doubts.add(r)
			return errors.Join(ctx.Err(), j.offer(r.IncomingCase))
		}
		skipped++
		remark := curate.Remark{Place: r.Place, Reason: r.Skip}
		firstSkip = cmp.Or(firstSkip, remark)
		j.report.skip(remark)
		return ctx.Err()
	}}
	switch err := format.Read(src, &out); {
	case err != nil:
		return err
	case rows == 0:
		j.report.warn("%s has no rows", src.Name)
	case rows == skipped:
		return fault.Bad("%s: %s; no row of the file makes a case", firstSkip.Place, firstSkip.Reason).
			WithHint("it was read as %s; --from names another format, and --map FIELD=COLUMN another column", format.Name)
	}
	file := ImportedFile{src.Name, format.Name, rows, orEmpty(out.Mapping), orEmpty(out.Choices)}
	showCells := access.Public.CoversDrawer(j.Drawer)
	for i := range file.Choices {
		file.Choices[i].Example = phrase.If(showCells, file.Choices[i].Example)
	}
	j.report.Files = append(j.report.Files, file)
	j.report.Warnings = append(j.report.Warnings, slices.Concat(src.Warnings, doubts.warnings(showCells))...)
	j.systems = append(j.systems, out.Systems...)
	return nil
}

func (j *job) offer(a curate.IncomingCase) error {
	j.offered++
	if j.sampler != nil {
		return j.sampler.Offer(a)
	}
	if len(j.incoming) == set.MaxCases {
		return curate.TooManyCases()
	}
	j.incoming = append(j.incoming, a)
	return nil
}

// drawSample takes the incoming cases from the sampler. classify is nil without --classify.
func (j *job) drawSample(s *set.Set, classify func([]curate.IncomingCase) error) error {
	var wanted []string
	if classify != nil {
		wanted = s.Header.Capabilities.Names()
	}
	sample, err := j.sampler.Draw(wanted, classify)
	if err != nil {
		return err
	}
	j.incoming = sample.Cases
	j.report.NotSampled = j.offered - len(j.incoming)
	var short []string
	for _, name := range slices.Sorted(maps.Keys(sample.Short)) {
		short = append(short, fmt.Sprintf("%s (%d)", name, sample.Short[name]))
	}
	if len(short) > 0 {
		j.report.warn("found fewer than %s for %s", phrase.Count(j.Sample, "different case"), phrase.List(short, 8))
	}
	if len(short) > 0 && sample.Exhausted {
		j.report.warn("stopped after classifying %s; --classify-limit allows more", phrase.Count(j.ClassifyLimit, "row"))
	}
	unsorted := func(a curate.IncomingCase) bool { return a.Case.Capability == "" }
	if classify == nil && slices.ContainsFunc(j.incoming, unsorted) {
		j.report.warn("rows without a capability were sampled as one group, so in proportion to traffic; " +
			"use --map capability=COLUMN or --classify SYSTEM")
	}
	return nil
}

// plan works out and reports the changes to the cases, and the systems that the header lacks.
func (j *job) plan(s *set.Set) (plan *curate.ImportPlan, systems doc.Map[set.System], err error) {
	if j.Update {
		if err := s.Decrypt(set.Inbox); err != nil && !errors.Is(err, set.ErrNoKey) {
			return nil, nil, err
		}
	}
	if plan, err = j.Plan(s, j.incoming); err != nil {
		return nil, nil, err
	}
	j.report.describe(plan, j.ImportOptions)
	j.report.NeedsJudge = s.Header.Judge == "" && slices.ContainsFunc(plan.Added, isJudged)
	for _, system := range j.systems {
		if !namesProgram(system.Value) && !s.Header.Systems.Has(system.Name) && !systems.Has(system.Name) {
			systems = append(systems, system)
		}
	}
	j.report.Systems = orEmpty(systems.Names())
	return plan, systems, nil
}

func isJudged(c *set.Case) (judged bool) {
	condition.Walk(func(c *condition.Condition) { judged = judged || c.Kind == condition.Judge }, c.Must, c.Never)
	return judged
}

// namesProgram reports whether a system would run a program, which an imported file may never bring about.
func namesProgram(s set.System) bool {
	return len(s.Command)+len(s.Setup)+len(s.APIKeyCommand)+len(s.ToolWorker)+len(s.AgentPrograms()) > 0
}

func (j *job) write(tx *set.Tx) error {
	plan, systems, err := j.plan(tx.Set)
	if err != nil {
		return err
	}
	for _, system := range systems {
		if err := tx.SetHeader(system.Value, "systems", system.Name); err != nil {
			return err
		}
	}
	return plan.Apply(tx)
}
