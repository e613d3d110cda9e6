package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

type varyFlags struct {
	curate.VaryOptions
	conditionFlags
	waiting, accept, reject, contrast bool
}

func newVary(sh *shell) *cobra.Command {
	var f varyFlags
	f.Warn = func(message string) { sh.warn(message) }
	command := &cobra.Command{
		Use:     "vary ID... --kind KIND",
		GroupID: groupBuild,
		Short:   "Make variants of real cases, and review them",
		Long: `A variant says the same in another way, so it inherits its anchor's conditions and
counts with it as one family. It is not run until someone has accepted it.

The kinds typos, casing and context need no model. rephrase and language are written
by the system that --with names, and never from protected cases. Numbers and
identifiers stay as they are.`,
		Example: `  goldset vary refund-after-deadline --kind typos --count 2
  goldset vary refund-after-deadline --kind language --language German --with grader
  goldset vary --waiting
  goldset vary --accept refund-after-deadline-typos-1`,
		RunE: func(command *cobra.Command, ids []string) error {
			switch {
			case len(f.must)+len(f.never) > 0 && !f.contrast:
				return fault.Bad("a variant inherits its conditions; --must and --never go with --contrast")
			case f.waiting != (len(ids) == 0):
				return fault.Bad("name at least one case, or use --waiting alone").WithHint("see `goldset vary --help`")
			case f.waiting:
				return listWaitingVariants(sh)
			case f.accept || f.reject || f.contrast:
				return runVariantReview(sh, &f, ids)
			}
			return runVary(command.Context(), sh, f.VaryOptions, ids)
		},
	}
	flags := command.Flags()
	flags.Var(textFlag[curate.Variation]{&f.Kind}, "kind", "the `KIND`: typos, casing, context, rephrase or language")
	flags.IntVar(&f.Count, "count", 1, "make `N` new variants of each case")
	flags.Int64Var(&f.Seed, "seed", 1, "the seed `N` of the kinds that need no model")
	flags.StringVar(&f.With, "with", "", "the `SYSTEM` that rephrases or translates")
	flags.StringVar(&f.Language, "language", "", "the `LANGUAGE` to translate into")
	flags.StringVar(&f.Field, "field", "", "the `NAME` of the value to vary, where an input has several")
	flags.BoolVar(&f.waiting, "waiting", false, "list the variants that wait for a review")
	flags.BoolVar(&f.accept, "accept", false, "accept the named variants: their right answer is their anchor's")
	flags.BoolVar(&f.reject, "reject", false, "delete the named variants")
	flags.BoolVar(&f.contrast, "contrast", false, "make the named variant a case with conditions of its own")
	f.define(command)
	command.MarkFlagsMutuallyExclusive("kind", "waiting", "accept", "reject", "contrast")
	return command
}

func runVary(ctx context.Context, sh *shell, o curate.VaryOptions, ids []string) error {
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	report, err := curate.Vary(ctx, s, ids, o)
	if report == nil {
		return err
	}
	for _, note := range report.Skipped {
		sh.warn(fmt.Sprintf("%s: %s", note.Case, note.Reason))
	}
	if err == nil && len(report.Created) == 0 {
		err = exit(fault.NoAnswer)
	}
	return cmp.Or(sh.print(report, func(p *screen.Printer) {
		if len(report.Created) == 0 {
			p.Line("No variant was made.")
			return
		}
		p.Styled(screen.Strong, "Made %s: %s.", phrase.Count(len(report.Created), "variant"), phrase.List(report.Created, 10))
		p.Line("None is run before it is accepted. Read them with `goldset vary --waiting`, or in `goldset serve`.")
	}), err)
}

func listWaitingVariants(sh *shell) error {
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	view := struct {
		Waiting []curate.WaitingVariant `json:"waiting"`
	}{curate.WaitingVariants(s)}
	return sh.print(view, func(p *screen.Printer) { printWaitingVariants(p, view.Waiting) })
}

func printWaitingVariants(p *screen.Printer, waiting []curate.WaitingVariant) {
	if len(waiting) == 0 {
		p.Line("No variant waits for a review.")
		return
	}
	quote := func(text string) { p.Quote(cmp.Or(text, "(protected or encrypted: not shown)")) }
	for i, w := range waiting {
		if i == 0 || waiting[i-1].VariantOf != w.VariantOf {
			p.Styled(screen.Strong, "%s", w.VariantOf)
			quote(w.AnchorInput)
		}
		p.Line("  %s (%s)", w.ID, w.Drawer)
		quote(w.Input)
	}
	p.Blank()
	p.Line("Is the right answer still the anchor's? If so, `goldset vary --accept ID...`; if not, --reject or --contrast.")
}

func (f *varyFlags) review(dir string, ids []string) (*curate.VariantReview, error) {
	switch {
	case f.accept:
		return curate.AcceptVariants(dir, ids, "")
	case f.reject:
		return curate.RejectVariants(dir, ids)
	case len(ids) > 1:
		return nil, fault.Bad("--contrast takes one variant, since each needs its own conditions")
	}
	must, never, err := f.read()
	if err != nil {
		return nil, err
	}
	return curate.MakeContrast(dir, ids[0], must, never, "")
}

func runVariantReview(sh *shell, f *varyFlags, ids []string) error {
	r, err := f.review(sh.dir, ids)
	if err != nil {
		return err
	}
	return sh.print(r, func(p *screen.Printer) {
		switch {
		case f.reject:
			p.Line("Deleted %s.", phrase.Count(len(r.Rejected), "variant"))
		case f.contrast:
			p.Line("%s is now a contrast. The set is version %d.", r.Contrasts[0], r.Version)
		case len(r.Accepted) == 0:
			p.Line("Already accepted; nothing was changed.")
		default:
			p.Line("Accepted %s. The set is version %d.", phrase.Count(len(r.Accepted), "variant"), r.Version)
		}
	})
}
