package set

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/doc"
)

// Reencrypter converts stored records to the form that a transaction's new header asks for.
type Reencrypter struct {
	Tx     *Tx
	Header Header // as it will be

	vault             *Vault
	converted, unread atomic.Int64
}

// Reencrypter returns the reencrypter for the header with the changes made so far.
func (tx *Tx) Reencrypter() (*Reencrypter, error) {
	header, err := headerFrom(tx.next)
	return &Reencrypter{Tx: tx, Header: header, vault: NewVault(header.Recipients)}, err
}

// Counts returns how many records were converted, and how many were left for want of their key.
func (r *Reencrypter) Counts() (converted, unread int) {
	return int(r.converted.Load()), int(r.unread.Load())
}

// Locks is Set.Locks under the new header, for the case with that id.
func (r *Reencrypter) Locks(id string) bool {
	c := r.Tx.Case(id)
	return c != nil && r.Header.Locks(r.Tx.GoverningDrawer(c))
}

// Record returns a record, plain or an Envelope, in its new form, and says whether
// that is an Envelope. A plain one is encrypted if locks says so. An Envelope gets
// the new recipients, or is opened if there are none.
func (r *Reencrypter) Record(
	record []byte, locks func(plain []byte) bool,
) (converted []byte, encrypted bool, err error) {
	var envelope Envelope
	encrypted = bytes.Contains(record, []byte(`"age"`)) && json.Unmarshal(record, &envelope, doc.V1) == nil &&
		envelope.Age != nil
	locked := len(r.Header.Recipients) > 0
	if !encrypted && (!locked || !locks(record)) || encrypted && locked && envelope.Recipients == r.vault.digest {
		return record, encrypted, nil
	}
	plain := record
	if encrypted {
		if plain, err = r.vault.Open(envelope.Age); err != nil {
			r.unread.Add(1)
			return record, true, nil //nolint:nilerr // a record that nobody can open must not hold up the rest
		}
	}
	r.converted.Add(1)
	if !locked {
		return plain, false, nil
	}
	if envelope, err = r.vault.Wrap(plain); err != nil {
		return nil, false, err
	}
	converted, err = json.Marshal(envelope, doc.V1)
	return converted, true, err
}

// Lines converts each line of a JSONL file of the set, if it is there, as Record does.
// locks is called from several goroutines.
func (r *Reencrypter) Lines(name string, locks func(plain []byte) bool) error {
	data, err := readText(r.Tx.next, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	lines := slices.Collect(bytes.Lines(data))
	err = forEachIndex(len(lines), func(i int) error {
		record := bytes.TrimSpace(lines[i])
		if len(record) == 0 {
			return nil
		}
		converted, _, err := r.Record(record, locks)
		if !bytes.Equal(converted, record) {
			lines[i] = append(bytes.TrimSpace(converted), '\n')
		}
		return err
	})
	if joined := bytes.Join(lines, nil); err == nil && !bytes.Equal(joined, data) {
		r.Tx.WriteFile(name, joined)
	}
	return err
}

// Files returns the files below a folder of the set whose names end in suffix.
func (r *Reencrypter) Files(folder, suffix string) ([]string, error) {
	names, err := r.Tx.next.List(folder)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, suffix) }), err
}
