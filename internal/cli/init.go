package cli

import (
	"path/filepath"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

func newInit(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:     "init [DIR]",
		GroupID: groupBuild,
		Short:   "Start a golden set",
		Long: `Writes a commented header, one example case, a .gitignore, a .gitattributes and
the schemas that editors use. With no DIR the set goes here if this folder is empty,
and otherwise in ./goldset, where every command finds it. No file is ever overwritten.`,
		Example: "  goldset init\n  goldset init evals/support",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := curate.InitFolder(sh.dir)
			if len(args) > 0 {
				dir = sh.newFolder(args[0])
			}
			started, err := curate.Init(dir)
			if err != nil {
				return err
			}
			return sh.print(started, func(p *screen.Printer) { viewFirstWeek(p, started.Dir) })
		},
	}
}

// newFolder returns the folder that a command's argument names, seen from -C.
func (sh *shell) newFolder(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(sh.dir, name)
}

// enterSet returns the command after which the set in dir is the one found, or "".
func enterSet(dir string) string {
	found, _ := set.Find(".")
	if absolute, _ := filepath.Abs(dir); absolute == found {
		return ""
	}
	return shellquote.Join("cd", filepath.ToSlash(dir))
}

func viewFirstWeek(p *screen.Printer, dir string) {
	p.Styled(screen.Good, "Started a golden set: %s", filepath.Join(dir, set.HeaderFile))
	p.Blank()
	if enter := enterSet(dir); enter != "" {
		p.Line("The first week, after `%s`:", enter)
	} else {
		p.Line("The first week:")
	}
	for i, step := range [][2]string{
		{"Write 5 to 8 capabilities: the things that the system must get right.", "edit " + set.HeaderFile},
		{"Pull five real cases for each, from logs, tickets or a spreadsheet.", "goldset import FILE, or goldset add --input TEXT --capability NAME"},
		{"Have the domain person write what must and must never appear.", "goldset serve"},
		{"Get a second person's opinion on ten.", "goldset serve, then goldset agreement"},
		{"Split 25 to 15 between dev and heldout, and name an owner in the header.", "goldset split"},
	} {
		p.Line("  %d. %s", i+1, step[0])
		p.Styled(screen.Strong, "       %s", step[1])
	}
	p.Blank()
	p.Line("Then `goldset run SYSTEM`. `goldset lint` checks the files at any point.")
}
