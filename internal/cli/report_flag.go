package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/view"
)

// reportFlag is --report: the files that a command writes beside what it prints.
type reportFlag []view.File

func (f *reportFlag) Type() string   { return "file" }
func (f *reportFlag) String() string { return "" }

func (f *reportFlag) Set(text string) error {
	file, err := view.ParseFile(text)
	*f = append(*f, file)
	return err
}

// add adds the flag, and has its files checked before the command pays for anything.
func (f *reportFlag) add(cmd *cobra.Command) {
	cmd.Flags().Var(f, "report", "also write a report to `FILE`: .html, .md, .xml (JUnit), or FORMAT=FILE (repeatable)")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		for _, file := range *f {
			if err := file.Check(); err != nil {
				return err
			}
		}
		return nil
	}
}

// write only warns of a failure, so that the exit code stays the command's.
func (f *reportFlag) write(sh *shell, rs *records.Records, build func() (*report.Report, error)) {
	if len(*f) == 0 {
		return
	}
	rep, buildErr := build()
	for _, file := range *f {
		err := buildErr
		if err == nil && file.Format == view.FormatHTML {
			err = addHealth(context.Background(), rs, rep) // also after Ctrl-C has stopped a run
		}
		if err == nil {
			rep.Version = version()
			err = file.Save(rep)
		}
		if err != nil {
			sh.warn(fmt.Sprintf("%s was not written: %v; `goldset report` can make it from the stored runs", file.Path, err))
		}
	}
}
