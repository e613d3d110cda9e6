package main

import (
	"errors"
	"log"
	"os"

	"filippo.io/age"
)

// keypair NAME... writes a new age key to NAME.key, and its public half to NAME.pub.
var _ = program("keypair", func() {
	for _, name := range os.Args[1:] {
		key, err := age.GenerateX25519Identity()
		if err == nil {
			err = errors.Join(os.WriteFile(name+".key", []byte(key.String()+"\n"), 0o600),
				os.WriteFile(name+".pub", []byte(key.Recipient().String()+"\n"), 0o644))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
})
