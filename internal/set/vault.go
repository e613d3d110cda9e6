package set

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"filippo.io/age"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
)

// ErrNoKey is in the chain of an error when GOLDSET_IDENTITY is unset or does not fit.
var ErrNoKey = errors.New("this is encrypted")

// Vault encrypts with age to a set's recipients, and decrypts with the key in
// GOLDSET_IDENTITY. It is safe for concurrent use.
type Vault struct {
	recipients func() ([]age.Recipient, error)
	identities func() ([]age.Identity, error)
	digest     Digest // of the recipients, in any order
}

// NewVault returns the vault for those public keys.
func NewVault(recipients []string) *Vault {
	return &Vault{
		recipients: sync.OnceValues(func() ([]age.Recipient, error) {
			parsed, err := age.ParseRecipients(strings.NewReader(strings.Join(recipients, "\n")))
			if err != nil {
				return nil, fault.Bad("the recipients are not age public keys").
					WithHint("`age-keygen` makes one; it starts with age1")
			}
			return parsed, nil
		}),
		identities: sync.OnceValues(readIdentities),
		digest:     Sum([]byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(recipients))), "\n"))),
	}
}

// IsPrivateKey reports whether text holds a key that must never be printed or stored.
func IsPrivateKey(text string) bool {
	text = strings.ToUpper(text)
	return strings.Contains(text, "AGE-SECRET-KEY-") || strings.Contains(text, "PRIVATE KEY-----")
}

func readIdentities() ([]age.Identity, error) {
	value := strings.TrimSpace(os.Getenv("GOLDSET_IDENTITY"))
	if value == "" {
		return nil, fault.Refused("%w, and no key is set", ErrNoKey).
			WithHint("set GOLDSET_IDENTITY to an age key, or to the file that holds it")
	}
	key := []byte(value)
	if !IsPrivateKey(value) {
		key, _ = disk.ReadText(value)
	}
	identities, err := age.ParseIdentities(bytes.NewReader(key))
	if err != nil {
		// The cause could quote the key.
		return nil, fault.Bad("GOLDSET_IDENTITY is neither an age key nor a readable file that holds one")
	}
	return identities, nil
}

// Encrypt returns plain as a binary age file.
func (v *Vault) Encrypt(plain []byte) ([]byte, error) {
	recipients, err := v.recipients()
	if err != nil {
		return nil, err
	}
	var ciphertext bytes.Buffer
	w, err := age.Encrypt(&ciphertext, recipients...)
	if err != nil {
		return nil, fmt.Errorf("encrypting: %w", err)
	}
	if _, err := w.Write(plain); err != nil {
		return nil, err
	}
	err = w.Close()
	return ciphertext.Bytes(), err
}

// Open decrypts a binary age file.
func (v *Vault) Open(ciphertext []byte) ([]byte, error) {
	identities, err := v.identities()
	if err != nil {
		return nil, err
	}
	r, err := age.Decrypt(bytes.NewReader(ciphertext), identities...)
	if _, ok := errors.AsType[*age.NoIdentityMatchError](err); ok {
		return nil, fault.Refused("%w, and the key in GOLDSET_IDENTITY is not one of its recipients", ErrNoKey)
	} else if err != nil {
		return nil, fmt.Errorf("decrypting: %w", err)
	}
	return io.ReadAll(r)
}

// Envelope is how every stored record other than a case is encrypted: as a JSON
// object {"age": BASE64, …}, alone on a line of a JSONL file or inside a JSON file.
// All have this one form so that changing the recipients can find them all.
type Envelope struct {
	Age        []byte `json:"age"`
	Recipients Digest `json:"recipients,omitempty"` // of the keys that it is encrypted to
}

// Wrap encrypts a record.
func (v *Vault) Wrap(plain []byte) (Envelope, error) {
	ciphertext, err := v.Encrypt(plain)
	return Envelope{ciphertext, v.digest}, err
}

// RequireKey returns nil if GOLDSET_IDENTITY holds a key, whether or not it fits.
func (v *Vault) RequireKey() error {
	_, err := v.identities()
	return err
}
