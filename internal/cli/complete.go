package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

func (sh *shell) completeSystems(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	dir, _ := set.Find(sh.dir)
	header, _ := set.ReadHeader(dir)
	return header.Systems.Names(), cobra.ShellCompDirectiveNoFileComp
}

func (sh *shell) completeRuns(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	dir, _ := set.Find(sh.dir)
	runs, _ := result.NewStore(&set.Set{Dir: dir}).Heads()
	var names []string
	for _, r := range runs {
		names = append(names, r.Name, r.System.Name)
	}
	return names, cobra.ShellCompDirectiveDefault
}
