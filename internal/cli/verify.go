package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

func newVerify(sh *shell) *cobra.Command {
	var expires string
	command := &cobra.Command{
		Use:     "verify ID...",
		GroupID: groupMaintain,
		Short:   "Record that cases still hold",
		Long: `Records that you have read the cases against today's rules and found their
conditions right: it sets verified to today and verified_by to you. A case that has
expired gets six more months. Nothing that is measured changes, so the version stays.`,
		Example: "  goldset verify refund-after-deadline\n  goldset verify winter-returns --expires 2027-01-31",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, ids []string) error {
			o := curate.VerifyOptions{NoExpiry: strings.EqualFold(expires, "never")}
			if err := o.Expires.UnmarshalText([]byte(expires)); err != nil && !o.NoExpiry {
				return fault.Bad("--expires: %w", err)
			}
			report, err := curate.Verify(sh.dir, ids, o)
			if err != nil {
				return err
			}
			return sh.print(report, func(p *screen.Printer) { viewVerified(p, report) })
		},
	}
	command.Flags().StringVar(&expires, "expires", "", "the last `DATE` on which they hold, or never")
	return command
}

func viewVerified(p *screen.Printer, r *curate.VerifyReport) {
	p.Styled(screen.Strong, "%s verified %s on %s: %s.", r.By, phrase.Count(len(r.Verified), "case"), r.Date, phrase.List(r.Verified, 10))
	switch {
	case len(r.Renewed) == 0:
	case r.Expires == "":
		p.Line("With no expiry now: %s.", phrase.List(r.Renewed, 10))
	default:
		p.Line("Holding until %s now: %s.", r.Expires, phrase.List(r.Renewed, 10))
	}
}
