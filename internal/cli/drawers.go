package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
)

func newSplit(sh *shell) *cobra.Command {
	o := curate.UsualSplit()
	cmd := &cobra.Command{
		Use:   "split",
		Short: "Deal the inbox's finished cases to the drawers",
		Long: `Deals the inbox's finished cases at random, by weight, within each capability.
Families and near-duplicates share a drawer, also with those already dealt.
Incidents, burned cases and cases that have been run go to dev: the team has seen them.

Cases only ever move towards dev, so try --dry-run first.`,
		Example: "  goldset split\n  goldset split --dev 25 --heldout 15 --sealed 10 --keep 15 --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dealt, err := curate.Split(sh.dir, o)
			return show(sh, view.Split, dealt, err)
		},
	}
	flags := cmd.Flags()
	flags.Float64Var(&o.Dev, "dev", o.Dev, "the `WEIGHT` of dev")
	flags.Float64Var(&o.Heldout, "heldout", o.Heldout, "the `WEIGHT` of heldout")
	flags.Float64Var(&o.Sealed, "sealed", 0, "the `WEIGHT` of sealed")
	flags.Float64Var(&o.Keep, "keep", 0, "the `WEIGHT` of what stays in the inbox for the next rotation")
	flags.Int64Var(&o.Seed, "seed", 0, "the same seed `N` deals the same cases the same way")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would be dealt, and change nothing")
	return cmd
}

func newRotate(sh *shell) *cobra.Command {
	o := curate.RotateOptions{Drawer: set.Heldout}
	cmd := &cobra.Command{
		Use:   "rotate",
		Short: "Replace a protected drawer's cases with fresh ones from the inbox",
		Long: `Drops the drawer's cases to dev, and fills it with the inbox's finished cases that
the team has not seen. The budget starts again, the next rotation is set six months
ahead, and the version goes up. It happens wholly or not at all.

It refuses if a capability would be left with under half its cases.`,
		Example: "  goldset rotate --dry-run\n  goldset rotate --drawer sealed --same-size",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			rotated, err := curate.Rotate(sh.ctx, sh.dir, o)
			return show(sh, view.Rotation, rotated, err)
		},
	}
	flags := cmd.Flags()
	textFlag(cmd, &o.Drawer, "drawer", "the `DRAWER` to rotate: heldout or sealed")
	flags.StringVar(&o.Reason, "reason", "", "why, as `TEXT` for the ledger")
	flags.BoolVar(&o.SameSize, "same-size", false,
		"take only as many cases of each capability as it loses, and leave the rest in the inbox")
	flags.BoolVar(&o.Force, "force", false, "go ahead even if a capability is left with under half its cases")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would move, and change nothing")
	return cmd
}

func newLeaks(sh *shell) *cobra.Command {
	o := health.LeakOptions{Warn: sh.warn, Progress: func(message string) { sh.log.Line("%s", message) }}
	cmd := &cobra.Command{
		Use:   "leaks [PATH...]",
		Short: "Find cases that were copied into prompts, code, docs or training files",
		Long: `Searches for the set's cases through changes of letter case, punctuation, line
breaks, escapes and a few words. It prints ids and places, never a case's text.

With no PATH it searches the repository's files and every system's prompts, and
looks for near-duplicates between drawers. A protected case is a leak anywhere; a dev
or inbox case is one in a prompt, a training file or any PATH that you name.

Exit codes: 0 nothing found, 1 a leak, 3 nothing found but something was not searched.`,
		Example: "  goldset leaks\n  goldset leaks finetune/train.jsonl.gz --reworded\n  goldset leaks prompts/ --burn",
		RunE: with(sh.openSet, func(s *set.Set, paths []string) error {
			o.Paths = paths
			found, stop := health.Leaks(sh.ctx, s, o)
			if found == nil {
				return stop
			}
			sh.exitIf(len(found.Leaks) > 0, fault.Finding)
			sh.exitIf(!found.Complete, fault.NoAnswer)
			return errors.Join(show(sh, view.Leaks, found, nil), stop)
		}),
	}
	cmd.Flags().BoolVar(&o.Reworded, "reworded", false, "also list likely rewordings, by their rare words and numbers")
	cmd.Flags().BoolVar(&o.Confirm, "confirm", false,
		fmt.Sprintf("let the judge decide on rewordings, in up to %d calls for each case", leak.PerCase))
	cmd.Flags().BoolVar(&o.Burn, "burn", false, "mark the leaked cases' families for good, and move them to dev")
	return cmd
}

func newBurn(sh *shell) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "burn ID... --reason TEXT",
		Short: "Mark cases that the system or the public has seen, and move them to dev",
		Long: `A case that got into a prompt, training data or a public place measures memory, not
ability. Burning marks its whole family for good, moves it to dev and records that
in the ledger. Burned cases still run there, but stay out of the headline rate.`,
		Example: "  goldset burn refund-after-deadline --reason 'Pasted into the system prompt'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, ids []string) error {
			burned, err := curate.Burn(sh.dir, ids, reason)
			return show(sh, view.Burn, burned, err)
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "who or what has seen the cases, as `TEXT`")
	_ = cmd.MarkFlagRequired("reason")
	return cmd
}

func newLock(sh *shell) *cobra.Command {
	var o curate.LockOptions
	var inbox bool
	cmd := &cobra.Command{
		Use:   "lock [--recipient KEY...] [--remove KEY]",
		Short: "Encrypt the heldout and sealed cases",
		Long: `Encrypts each heldout and sealed case with age, together with its attached files,
per-case results, trials, cached verdicts and labelled outputs. Ids, capabilities,
dates and digests stay readable, so lint, list, diff, ledger and audit need no key.

Encrypting needs only public keys. Changing the recipients needs the private key of
a present one in GOLDSET_IDENTITY: the key itself, or the path of its file. With no
flags it encrypts whatever is not yet, such as a case that was added by hand.`,
		Example: `  age-keygen -o ~/goldset.key
  goldset lock --recipient "$(age-keygen -y ~/goldset.key)" --inbox
  GOLDSET_IDENTITY=~/goldset.key goldset lock --recipient age1new... --remove age1old...`,
		RunE: func(_ *cobra.Command, keys []string) error {
			if len(keys) > 0 && (len(o.Add) == 0 || len(o.Remove) > 0) {
				return fault.Bad("put --recipient or --remove before each key")
			}
			o.Add = append(o.Add, keys...)
			if sh.given("inbox") {
				o.Inbox = &inbox
			}
			done, err := curate.Lock(sh.ctx, sh.dir, o)
			return show(sh, view.Locked, done, err)
		},
	}
	cmd.Flags().StringArrayVar(&o.Add, "recipient", nil,
		"let the holder of this age public `KEY` open the cases; or a file of such keys")
	cmd.Flags().StringArrayVar(&o.Remove, "remove", nil, "take the public `KEY` off the recipients")
	cmd.Flags().BoolVar(&inbox, "inbox", false,
		"encrypt the inbox too, so that new cases are never committed plain (--inbox=false ends that)")
	return cmd
}

func newUnlock(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:   "unlock",
		Short: "Decrypt the set for good",
		Long: `Decrypts all that lock encrypted, with its comments, and takes the recipients out of
the header. It needs a recipient's private key in GOLDSET_IDENTITY: the key itself,
or the path of its file. Running a locked set needs only the key, not this command.`,
		Example: "  GOLDSET_IDENTITY=~/goldset.key goldset unlock",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // cobra's own message would repeat what may be a private key
				return fault.Bad("unlock takes no arguments").WithHint("put the key, or the path of its file, in GOLDSET_IDENTITY")
			}
			done, err := curate.Unlock(sh.dir)
			return show(sh, view.Unlocked, done, err)
		},
	}
}
