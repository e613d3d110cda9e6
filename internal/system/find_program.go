package system

import (
	"github.com/goldset/goldset/internal/system/process"
	"github.com/goldset/goldset/internal/system/secret"
)

// FindProgram fails if RunProgram would find no program to start.
func FindProgram(dir string, argv []string) error {
	env, err := secret.Load(dir)
	if err != nil {
		return err
	}
	_, err = process.Program{Dir: dir, Argv: argv, Env: env.List()}.Find()
	return err
}
