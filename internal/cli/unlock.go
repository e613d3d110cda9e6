package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/screen"
)

func newUnlock(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:     "unlock",
		GroupID: groupProtect,
		Short:   "Decrypt the set for good",
		Long: `Decrypts all that lock encrypted, with its comments, and takes the recipients out of
the header. It needs a recipient's private key in GOLDSET_IDENTITY: the key itself,
or the path of its file. Running a locked set needs only the key, not this command.`,
		Example: "  GOLDSET_IDENTITY=~/goldset.key goldset unlock",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // cobra's own message would repeat what may be a private key
				return fault.Bad("unlock takes no arguments").WithHint("put the key, or the path of its file, in GOLDSET_IDENTITY")
			}
			return nil
		},
		RunE: func(*cobra.Command, []string) error {
			done, err := curate.Unlock(sh.dir)
			if err != nil {
				return err
			}
			defer sh.warn(done.Warnings...)
			return sh.print(done, func(p *screen.Printer) {
				p.Styled(screen.Strong, "The set is not locked.")
				if viewConversions(p, done); done.Decrypted > 0 {
					p.Line("What you commit now stays readable in git; to lock it again first, run `goldset lock --recipient KEY`.")
				}
			})
		},
	}
}
