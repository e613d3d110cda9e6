package set

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"filippo.io/age/armor"

	"github.com/goldset/goldset/internal/doc"
)

// Locked stands for the encrypted part of a case. The case's readable fields
// around it are its stub.
type Locked struct {
	Digest      Digest          `json:"digest"`
	InputDigest Digest          `json:"input_digest"`
	Missing     []string        `json:"missing,omitempty"`    // the case's missingContent
	Files       doc.Map[Digest] `json:"files,omitempty"`      // the attached files' paths and contents
	Recipients  Digest          `json:"recipients,omitempty"` // of the keys that it is encrypted to
	Age         string          `json:"age"`                  // an armoured age file: the case as it was written
}

// encryptedSuffix ends the name of an attached file that is encrypted.
const encryptedSuffix = ".age"

// withReadable returns c with the fields of from that a stub keeps readable.
func (c Case) withReadable(from *Case) Case {
	c.Capability, c.ClassifiedBy = from.Capability, from.ClassifiedBy
	c.Critical, c.Status, c.Burned = from.Critical, from.Status, from.Burned
	c.AfterRun, c.StatusWas = from.AfterRun, from.StatusWas
	c.Origin.Kind, c.Origin.Date = from.Origin.Kind, from.Origin.Date
	c.VariantOf, c.Variation, c.ContrastOf = from.VariantOf, from.Variation, from.ContrastOf
	c.ReviewedBy, c.LabelledBy, c.VerifiedBy = from.ReviewedBy, from.LabelledBy, from.VerifiedBy
	c.Verified, c.Added, c.Expires = from.Verified, from.Added, from.Expires
	return c
}

// Stub returns the fields of the case that stay readable when it is encrypted.
func (c *Case) Stub() Case { return Case{ID: c.ID}.withReadable(c) }

func (c *Case) stubWith(locked *Locked) Case {
	stub := c.Stub()
	stub.Locked = locked
	return stub
}

// hiddenFields returns, for comparing, the id and the fields that a stub does not show.
func (c *Case) hiddenFields() doc.JSON {
	rest := c.withReadable(&Case{})
	rest.Locked = nil
	return canonical(rest)
}

// asStored is Written, and gives the stub for a case that has been decrypted since it was loaded.
func (c *Case) asStored() Case {
	written := c.Written()
	if written.decrypted {
		return written.stubWith(written.Locked)
	}
	return written
}

func (v *Vault) encryptText(text caseText) (string, error) {
	ciphertext, err := v.Encrypt([]byte(text))
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	w := armor.NewWriter(&out)
	if _, err := w.Write(ciphertext); err != nil {
		return "", err
	}
	err = w.Close()
	return out.String(), err
}

// plaintext is what a stub's ciphertext holds.
type plaintext struct {
	text caseText
	Case
}

// openStub decrypts a case. Its errors never quote the content.
func (v *Vault) openStub(stub *Case) (*plaintext, error) {
	if err := v.RequireKey(); err != nil {
		return nil, err
	}
	ciphertext, err := io.ReadAll(armor.NewReader(strings.NewReader(stub.Locked.Age)))
	var plain []byte
	if err == nil {
		plain, err = v.Open(ciphertext)
	}
	if errors.Is(err, ErrNoKey) {
		return nil, err
	} else if err != nil {
		return nil, stub.lockError("its ciphertext is damaged")
	}
	inner, err := caseText(plain).decode()
	if err != nil || inner.Locked != nil {
		return nil, stub.lockError("its ciphertext does not hold a case")
	}
	if inner.ID != stub.ID {
		return nil, stub.lockError("its ciphertext holds a case with another id")
	}
	return &plaintext{caseText(plain), inner}, nil
}

func (c *Case) lockError(what string) error {
	return Problems{c.Problem(Error, "bad-lock", 0, "%s; restore the case from git", what)}.Err()
}
