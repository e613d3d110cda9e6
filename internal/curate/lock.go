package curate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// LockOptions says how the set's lock is to change. With none, Lock encrypts what is not yet.
type LockOptions struct {
	Add, Remove []string // public keys, or files with one on each line
	Inbox       *bool    // nil leaves it as it is
}

// LockReport is what Lock or Unlock did.
type LockReport struct {
	Recipients  []string `json:"recipients"`
	Inbox       bool     `json:"inbox"`       // its cases are encrypted too
	Locked      int      `json:"locked"`      // the cases that are encrypted now
	Encrypted   int      `json:"encrypted"`   // cases that were plain
	Reencrypted int      `json:"reencrypted"` // cases with a new ciphertext
	Decrypted   int      `json:"decrypted"`
	Records     int      `json:"records"` // converted: runs' rows, trials, cached verdicts and labels
	Warnings    []string `json:"warnings"`
}

// Lock encrypts the protected cases and all that is stored about them, in one commit.
func Lock(ctx context.Context, dir string, options LockOptions) (LockReport, error) {
	done, before, after, err := convert(dir, func(tx *set.Tx) error {
		recipients, err := options.recipients(tx.Header.Recipients)
		if err != nil {
			return err
		}
		if err := tx.SetHeader(recipients, "recipients"); err != nil || options.Inbox == nil {
			return err
		}
		if *options.Inbox {
			return tx.SetHeader(true, "lock_inbox")
		}
		return tx.SetHeader(nil, "lock_inbox")
	})
	if err != nil {
		return done, err
	}
	defer after.Close()
	removed := func(key string) bool { return !slices.Contains(after.Header.Recipients, key) }
	if slices.ContainsFunc(before.Header.Recipients, removed) {
		done.Warnings = append(done.Warnings,
			"a removed key still opens the cases as they were committed before; `goldset rotate` replaces them")
	}
	done.Warnings = append(done.Warnings, keyWarnings(ctx, after)...)
	done.Warnings = append(done.Warnings, historyWarnings(ctx, after)...)
	done.Warnings = append(done.Warnings, leftoverWarnings(before, after)...)
	return done, nil
}

// Unlock decrypts all that Lock encrypted, and takes the recipients out of the header.
func Unlock(dir string) (LockReport, error) {
	done, _, _, err := convert(dir, func(tx *set.Tx) error {
		if len(tx.Header.Recipients) > 0 {
			if err := tx.Vault().RequireKey(); err != nil {
				return err
			}
		}
		if err := tx.SetHeader(nil, "recipients"); err != nil {
			return err
		}
		return tx.SetHeader(nil, "lock_inbox")
	})
	return done, err
}

// convert changes the header, and brings everything into the form that it then asks for.
func convert(dir string, changeHeader func(tx *set.Tx) error) (done LockReport, before, after *set.Set, err error) {
	unread := 0
	err = set.Update(dir, func(tx *set.Tx) error {
		before = tx.Set
		if err := changeHeader(tx); err != nil {
			return err
		}
		tx.Reencrypt()
		r, err := tx.Reencrypter()
		if err == nil {
			err = reencryptRecords(r)
		}
		done.Records, unread = r.Counts()
		return err
	})
	if err == nil {
		after, err = set.Open(dir)
	}
	if err != nil {
		return LockReport{}, nil, nil, err
	}
	done.count(before, after)
	done.Warnings = []string{}
	if unread > 0 {
		const warning = "no key here opens %s, so that much was not converted; run this again with a key that does"
		done.Warnings = append(done.Warnings, fmt.Sprintf(warning, phrase.Count(unread, "stored record")))
	}
	return done, before, after, nil
}

func reencryptRecords(r *set.Reencrypter) error {
	if err := result.Reencrypt(r); err != nil {
		return err
	}
	// Plain verdicts may be of protected cases only if those were run unlocked on this machine.
	converted, _ := r.Counts()
	if err := check.ReencryptCache(r, converted > 0 || len(r.Tx.Header.Recipients) == 0); err != nil {
		return err
	}
	return label.Reencrypt(r)
}

func (l *LockReport) count(before, after *set.Set) {
	l.Recipients = append([]string{}, after.Header.Recipients...)
	l.Inbox = after.Header.Locks(set.Inbox)
	l.Locked = lists.Count(after.Cases, isLocked)
	for _, c := range after.Cases {
		switch was := before.Case(c.ID); {
		case was == nil || was.Locked == nil && c.Locked == nil:
		case was.Locked == nil:
			l.Encrypted++
		case c.Locked == nil:
			l.Decrypted++
		case was.Locked.Age != c.Locked.Age:
			l.Reencrypted++
		}
	}
}

// recipients returns the list after the change. No message repeats a key: it may be a secret.
func (o LockOptions) recipients(present []string) ([]string, error) {
	o.Add, o.Remove = withFilesRead(o.Add), withFilesRead(o.Remove)
	if slices.ContainsFunc(slices.Concat(o.Add, o.Remove), set.IsPrivateKey) {
		return nil, fault.Bad("that is a private key, and a recipient is a public one").
			WithHint("`age-keygen -y KEYFILE` prints the public key; if the private one is now in a shared log or history, " +
				"make a new one")
	}
	list := slices.Clone(present)
	for i, key := range o.Add {
		key = strings.ToLower(key)
		if _, err := set.NewVault([]string{key}).Encrypt(nil); err != nil {
			return nil, fault.Bad("recipient %d is not an age public key, or is mistyped", i+1).
				WithHint("a public key starts with age1; `age-keygen -o KEYFILE` makes one, " +
					"and `age-keygen -y KEYFILE` prints it again")
		}
		if !slices.Contains(list, key) {
			list = append(list, key)
		}
	}
	for i, key := range o.Remove {
		at := slices.Index(list, strings.ToLower(key))
		if at < 0 {
			return nil, fault.Bad("key %d to remove is not a recipient", i+1).
				WithHint("they are listed under recipients in %s", set.HeaderFile)
		}
		list = slices.Delete(list, at, at+1)
	}
	switch {
	case len(list) == 0 && len(o.Remove) > 0:
		return nil, fault.Bad("that would leave no recipient").
			WithHint("add another with --recipient, or run `goldset unlock`")
	case len(list) == 0:
		return nil, fault.Bad("the set has no recipients yet").
			WithHint("make a key with `age-keygen -o KEYFILE`, and give its public key with --recipient")
	}
	_, err := set.NewVault(list).Encrypt(nil)
	return list, err
}

// withFilesRead returns the keys, and in place of a file's name the keys in it.
func withFilesRead(values []string) []string {
	var keys []string
	for _, value := range values {
		if data, err := disk.ReadText(value); err == nil {
			value = string(data)
		}
		before := len(keys)
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				keys = append(keys, line)
			}
		}
		if len(keys) == before {
			keys = append(keys, "") // to be refused: an unset variable must not pass for no change
		}
	}
	return keys
}
