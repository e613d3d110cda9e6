package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

func newLint(sh *shell) *cobra.Command {
	var strict, all bool
	var since string
	command := &cobra.Command{
		Use:     "lint",
		GroupID: groupBuild,
		Short:   "Check the set's files, and say how to fix each problem",
		Long: `Reports every problem in the header, the cases and the ledger, each with its file,
line and fix. It runs no system, needs no key and prints no protected case's text.
It exits with 1 if there is an error.`,
		Example: "  goldset lint\n  goldset lint --strict --since origin/main",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("since") && since == "" {
				return fault.Bad("--since is empty").WithHint("name a branch, tag or commit, such as origin/main")
			}
			report, err := health.Lint(command.Context(), sh.dir, since)
			if err != nil {
				return err
			}
			err = sh.print(report, func(p *screen.Printer) {
				viewLintFindings(p, report.Findings, all)
				viewLintTotals(p, report)
			})
			if err == nil && (report.Errors > 0 || strict && report.Warnings > 0) {
				return exit(fault.Finding)
			}
			return err
		},
	}
	command.Flags().BoolVar(&strict, "strict", false, "exit with 1 on warnings too")
	command.Flags().BoolVar(&all, "all", false, "print every warning, however many are alike")
	command.Flags().StringVar(&since, "since", "", "also check what has changed since `GITREF`")
	return command
}

// viewLintFindings prints the errors last, where they stay on the screen.
func viewLintFindings(p *screen.Printer, findings set.Problems, all bool) {
	const mostAlike = 3
	type likeness struct{ rule, message string }
	like := func(f set.Problem) likeness {
		if f.Rule == "missing-field" {
			return likeness{f.Rule, f.Message}
		}
		return likeness{rule: f.Rule}
	}
	total, shown := map[likeness]int{}, map[likeness]int{}
	var errors set.Problems
	for _, f := range findings {
		if f.Severity == set.Error {
			errors = append(errors, f)
		} else {
			total[like(f)]++
		}
	}
	for _, f := range findings {
		kind := like(f)
		folded := !all && total[kind] > 2*mostAlike
		if f.Severity == set.Error || folded && shown[kind] == mostAlike {
			continue
		}
		p.Line("%s", lintLine(f))
		if shown[kind]++; folded && shown[kind] == mostAlike {
			p.Styled(screen.Faint, "  and %s more like it (--all prints them)", phrase.Int(total[kind]-mostAlike))
		}
	}
	for _, f := range errors {
		p.Styled(screen.Bad, "%s", lintLine(f))
	}
}

// lintLine has the form of a compiler's message, which editors and CI systems link.
func lintLine(f set.Problem) string {
	if f.Case != "" {
		f.Message = f.Case + ": " + f.Message
	}
	f.Case, f.Message = string(f.Severity), fmt.Sprintf("%s [%s]", f.Message, f.Rule)
	return f.String()
}

func viewLintTotals(p *screen.Printer, r health.LintReport) {
	cases := phrase.Count(r.Cases, "case")
	if len(r.Findings) == 0 {
		p.Styled(screen.Good, "No problems in %s.", cases)
	} else {
		p.Blank()
		p.Styled(screen.Strong, "%s and %s in %s.", phrase.Count(r.Errors, "error"), phrase.Count(r.Warnings, "warning"), cases)
	}
	if r.Unfinished > 0 {
		p.Line("The inbox has %s; `goldset list --drawer inbox` says what each needs.", phrase.Count(r.Unfinished, "unfinished case"))
	}
}
