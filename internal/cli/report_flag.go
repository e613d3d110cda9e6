package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/app"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// reportFlag is --report: the files that a command writes beside what it prints.
type reportFlag []report.File

func (f *reportFlag) Type() string   { return "file" }
func (f *reportFlag) String() string { return "" }

func (f *reportFlag) Set(text string) error {
	file, err := report.ParseFile(text)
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
func (f *reportFlag) write(sh *shell, records *app.Records, build func() (*app.Report, error)) {
	if len(*f) == 0 {
		return
	}
	rep, buildErr := build()
	for _, file := range *f {
		err := buildErr
		if err == nil && file.Format == report.FormatHTML && rep.Health == nil {
			err = records.AddHealth(context.Background(), rep) // also after Ctrl-C has stopped a run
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

// writeRun reports on a run that was just made, or on as much of a stopped one as may be shown.
func (f *reportFlag) writeRun(sh *shell, s *set.Set, r *result.Run, runErr error, least *float64) {
	if len(*f) == 0 {
		return
	}
	if stopped, ok := errors.AsType[*app.Stopped](runErr); ok && !stopped.Runs[0].Drawer.Protected() {
		r = stopped.Runs[0]
	} else if runErr != nil {
		return
	}
	records, err := app.OpenRecords(s)
	f.write(sh, records, func() (*app.Report, error) {
		if err != nil {
			return nil, err
		}
		rep, err := records.ReportRun(r)
		if err != nil {
			return nil, err
		}
		if unmet := checkLeast(r, least); unmet != nil && fault.KindOf(unmet) == fault.Finding && rep.Main().Candidate.Complete {
			rep.Unmet = unmet.Error()
		}
		return rep, nil
	})
}
