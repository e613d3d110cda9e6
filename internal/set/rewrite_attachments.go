package set

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/goldset/goldset/internal/fault"
)

// recallAttachments takes the digests of encrypted attachments from the stubs.
func (p *rewriter) recallAttachments() {
	_, locked := fileUsers(p.tx.Cases)
	p.encryptedFiles = map[string]Digest{}
	for name, c := range locked {
		p.encryptedFiles[name], _ = c.Locked.Files.Get(name)
		if !exists(p.source, name) && exists(p.source, name+encryptedSuffix) {
			p.files.digests.Store(name, p.encryptedFiles[name])
		}
	}
}

// convertAttachments leaves each attached file of the drafts plain if a plain case uses it, and else encrypted.
func (p *rewriter) convertAttachments() error {
	var touched []*Case
	after := p.untouched()
	for _, d := range p.tx.drafts {
		if d.loaded != nil {
			touched = append(touched, d.loaded)
		}
		if !d.removed {
			touched = append(touched, &d.final)
			after = append(after, &d.final)
		}
	}
	names, ofStubs := fileUsers(touched)
	for name := range ofStubs {
		names[name] = true
	}
	plain, locked := fileUsers(after)
	stale := p.staleAttachments()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if !sealable(name) || !plain[name] && locked[name] == nil {
			continue
		}
		if err := p.convertAttachment(name, plain[name], stale[name]); err != nil {
			return err
		}
	}
	return nil
}

// staleAttachments returns the attached files of the cases that get new recipients.
func (p *rewriter) staleAttachments() map[string]bool {
	stale := map[string]bool{}
	for _, d := range p.kept {
		if d.reencrypt && d.wasLocked() && d.loaded.Locked.Recipients != p.vault.digest {
			for _, file := range d.final.Locked.Files {
				stale[file.Name] = true
			}
		}
	}
	return stale
}

func (p *rewriter) convertAttachment(name string, keepPlain, stale bool) error {
	isPlain, isSealed := exists(p.source, name), exists(p.source, name+encryptedSuffix)
	encrypts := !keepPlain && (isPlain || isSealed && stale)
	decrypts := keepPlain && isSealed && p.encryptedFiles[name] != ""
	if !encrypts && !decrypts {
		return nil
	}
	data, err := p.source.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = p.vault.openFile(p.source, name)
	}
	if err != nil {
		return err
	}
	if want, known := p.encryptedFiles[name]; isSealed && known && want != Sum(data) {
		return fault.Bad("%s is not the file that locked cases keep in %[1]s%s, so nothing was changed", name,
			encryptedSuffix).
			WithHint("give it another name")
	}
	if keepPlain {
		p.tx.WriteFile(name, data)
		p.tx.RemoveFile(name + encryptedSuffix)
		return nil
	}
	if data, err = p.vault.Encrypt(data); err != nil {
		return err
	}
	p.tx.WriteFile(name+encryptedSuffix, data)
	p.tx.RemoveFile(name)
	return nil
}
