package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

func newLock(sh *shell) *cobra.Command {
	var options curate.LockOptions
	var inbox bool
	command := &cobra.Command{
		Use:     "lock [--recipient KEY...] [--remove KEY]",
		GroupID: groupProtect,
		Short:   "Encrypt the heldout and sealed cases",
		Long: `Encrypts each heldout and sealed case with age, together with its attached files,
per-case results, trials, cached verdicts and labelled outputs. Ids, capabilities,
dates and digests stay readable, so lint, list, diff, ledger and audit need no key.

Encrypting needs only public keys. Changing the recipients needs the private key of
a present one in GOLDSET_IDENTITY: the key itself, or the path of its file. With no
flags it encrypts whatever is not yet, such as a case that was added by hand.`,
		Example: `  age-keygen -o ~/goldset.key
  goldset lock --recipient "$(age-keygen -y ~/goldset.key)" --inbox
  GOLDSET_IDENTITY=~/goldset.key goldset lock --recipient age1new... --remove age1old...`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 && (len(options.Add) == 0 || len(options.Remove) > 0) {
				return fault.Bad("put --recipient or --remove before each key")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if options.Add = append(options.Add, args...); command.Flags().Changed("inbox") {
				options.Inbox = &inbox
			}
			done, err := curate.Lock(command.Context(), sh.dir, options)
			if err != nil {
				return err
			}
			defer sh.warn(done.Warnings...)
			return sh.print(done, func(p *screen.Printer) {
				p.Styled(screen.Good, "The set is locked: %s encrypted to %s.", phrase.Count(done.Locked, "case"), phrase.Count(len(done.Recipients), "recipient"))
				viewConversions(p, done)
			})
		},
	}
	command.Flags().StringArrayVar(&options.Add, "recipient", nil, "let the holder of this age public `KEY` open the cases; or a file of such keys")
	command.Flags().StringArrayVar(&options.Remove, "remove", nil, "take the public `KEY` off the recipients")
	command.Flags().BoolVar(&inbox, "inbox", false, "encrypt the inbox too, so that new cases are never committed plain (--inbox=false ends that)")
	return command
}

func viewConversions(p *screen.Printer, done curate.Locking) {
	line := func(verb string, n int, noun string) {
		if n > 0 {
			p.Line("  %s %s", verb, phrase.Count(n, noun))
		}
	}
	line("encrypted", done.Encrypted, "case")
	line("encrypted again", done.Reencrypted, "case")
	line("decrypted", done.Decrypted, "case")
	line("converted", done.Records, "stored record")
}
