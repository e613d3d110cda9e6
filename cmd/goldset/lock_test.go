package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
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

// holds-none DIR TEXT... fails if any file below DIR, hidden or not, holds one of the texts.
var _ = program("holds-none", func() {
	files := os.DirFS(os.Args[1])
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := fs.ReadFile(files, name)
		for _, text := range os.Args[2:] {
			if bytes.Contains(data, []byte(text)) {
				return fmt.Errorf("%s holds %q", name, text)
			}
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
})

// print-file FILE is a system that always gives the same answer.
var _ = program("print-file", func() {
	data, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	os.Stdout.Write(data)
})
