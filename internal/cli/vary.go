package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

type varyFlags struct {
	curate.VaryOptions
	conditionFlags
	waiting, accept, reject, contrast bool
}

func newVary(sh *shell) *cobra.Command {
	var f varyFlags
	f.Warn = sh.warn
	cmd := &cobra.Command{
		Use:   "vary ID... --kind KIND",
		Short: "Make variants of real cases, and review them",
		Long: `A variant says the same in another way, so it inherits its anchor's conditions and
counts with it as one family. It is not run until someone has accepted it.

The kinds typos, casing and context need no model. rephrase and language are written
by the system that --with names, and never from protected cases. Numbers and
identifiers stay as they are.`,
		Example: `  goldset vary refund-after-deadline --kind typos --count 2
  goldset vary refund-after-deadline --kind language --language German --with grader
  goldset vary --waiting
  goldset vary --accept refund-after-deadline-typos-1`,
		RunE: func(_ *cobra.Command, ids []string) error { return f.run(sh, ids) },
	}
	flags := cmd.Flags()
	textFlag(cmd, &f.Kind, "kind", "the `KIND`: typos, casing, context, rephrase or language")
	flags.IntVar(&f.Count, "count", 1, "make `N` new variants of each case")
	flags.Int64Var(&f.Seed, "seed", 1, "the seed `N` of the kinds that need no model")
	flags.StringVar(&f.With, "with", "", "the `SYSTEM` that rephrases or translates")
	flags.StringVar(&f.Language, "language", "", "the `LANGUAGE` to translate into")
	flags.StringVar(&f.Field, "field", "", "the `NAME` of the value to vary, where an input has several")
	flags.BoolVar(&f.waiting, "waiting", false, "list the variants that wait for a review")
	flags.BoolVar(&f.accept, "accept", false, "accept the named variants: their right answer is their anchor's")
	flags.BoolVar(&f.reject, "reject", false, "delete the named variants")
	flags.BoolVar(&f.contrast, "contrast", false, "make the named variant a case with conditions of its own")
	f.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("kind", "waiting", "accept", "reject", "contrast")
	return cmd
}

func (f *varyFlags) run(sh *shell, ids []string) error {
	switch {
	case len(f.must)+len(f.never) > 0 && !f.contrast:
		return fault.Bad("a variant inherits its conditions; --must and --never go with --contrast")
	case f.waiting != (len(ids) == 0):
		return fault.Bad("name at least one case, or use --waiting alone").WithHint("see `goldset vary --help`")
	case f.accept || f.reject || f.contrast:
		review, err := f.review(sh.dir, ids)
		return show(sh, view.VariantReview, review, err)
	}
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	if f.waiting {
		variants := struct {
			Waiting []curate.WaitingVariant `json:"waiting"`
		}{curate.WaitingVariants(s)}
		return sh.print(variants, func(p *page.Page) { view.WaitingVariants(p, variants.Waiting) })
	}
	made, stop := curate.Vary(sh.ctx, s, ids, f.VaryOptions)
	if made == nil {
		return stop
	}
	sh.exitIf(len(made.Created) == 0, fault.NoAnswer)
	return errors.Join(show(sh, view.Varied, made, nil), stop)
}

func (f *varyFlags) review(dir string, ids []string) (*curate.VariantReview, error) {
	switch {
	case f.accept:
		return curate.AcceptVariants(dir, ids)
	case f.reject:
		return curate.RejectVariants(dir, ids)
	case len(ids) > 1:
		return nil, fault.Bad("--contrast takes one variant, since each needs its own conditions")
	}
	must, never, err := f.read()
	if err != nil {
		return nil, err
	}
	return curate.MakeContrast(dir, ids[0], must, never)
}
