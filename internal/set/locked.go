package set

// Locked stands for the encrypted part of a case.
type Locked struct {
	Digest      Digest   `json:"digest"`
	InputDigest Digest   `json:"input_digest"`
	Missing     []string `json:"missing,omitempty"` // the case's MissingContent
	Age         string   `json:"age"`               // an armoured age file
}

// Decrypt puts the text of the drawers' encrypted cases at hand, in memory.
func (s *Set) Decrypt(drawers ...Drawer) error {
	for _, drawer := range drawers {
		for _, c := range s.In(drawer) {
			if c.Encrypted() {
				return ErrNoKey
			}
		}
	}
	return nil
}

// Close removes the decrypted copies of attached files.
func (s *Set) Close() {}
