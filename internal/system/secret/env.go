// Package secret finds keys in the environment and in .env files, and takes them
// out of any text that is stored or shown.
package secret

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/joho/godotenv"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
)

// identityVariable holds the key to protected cases, which no system may have.
const identityVariable = "GOLDSET_IDENTITY"

// Env is the environment that systems see.
type Env map[string]string

// Load returns the process's environment over the .env file in dir, over that at
// the root of its repository. An empty variable, which is what CI makes of an
// unset secret, hides nothing. After an error the process's own variables are there.
func Load(dir string) (Env, error) {
	env := Env{}
	err := env.read(repositoryRoot(dir))
	if err == nil {
		err = env.read(dir)
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); name != "" && (value != "" || env[name] == "") {
			env[name] = value
		}
	}
	delete(env, identityVariable)
	return env, err
}

// repositoryRoot does without git, since checkers load the environment for every trial.
func repositoryRoot(dir string) string {
	for at, last := dir, ""; at != last; at, last = filepath.Dir(at), at {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return dir
}

func (e Env) read(dir string) error {
	path := filepath.Join(dir, ".env")
	if info, _ := os.Stat(path); info == nil || info.IsDir() { // a folder of that name is a Python environment
		return nil
	}
	data, err := disk.ReadText(path)
	if err != nil {
		return err
	}
	values, err := godotenv.UnmarshalBytes(data)
	if err != nil {
		// The parser's own message quotes the rest of the file.
		return fault.Bad("%s:%d: this line cannot be read; write NAME=value, and close any quotes", path, faultyLine(data))
	}
	delete(values, "")
	maps.Copy(e, values)
	return nil
}

// faultyLine returns the line after the longest beginning of the file that can be read.
func faultyLine(data []byte) int {
	const mostTried = 2000
	lines := bytes.SplitAfterN(data, []byte("\n"), mostTried)
	for n := len(lines) - 1; n > 0; n-- {
		if _, err := godotenv.UnmarshalBytes(bytes.Join(lines[:n], nil)); err == nil {
			return n + 1
		}
	}
	return 1
}

// Set adds a variable, unless it is the key to protected cases.
func (e Env) Set(name, value string) {
	if name != identityVariable {
		e[name] = value
	}
}

// List returns the variables as NAME=value.
func (e Env) List() []string {
	list := make([]string, 0, len(e))
	for name, value := range e {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}

var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)(:-[^}]*)?\}`)
})

// Expand replaces ${NAME} and ${NAME:-default}. A variable without a value stays
// as it is written, and the error names it.
func (e Env) Expand(text string) (expanded string, err error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	expanded = reference().ReplaceAllStringFunc(text, func(written string) string {
		name, fallback, hasFallback := strings.Cut(written[2:len(written)-1], ":-")
		switch {
		case e[name] != "":
			return e[name]
		case hasFallback:
			return fallback
		}
		err = Unset(name)
		return written
	})
	return expanded, err
}

// Used returns the values of the variables that text refers to.
func (e Env) Used(text string) []string {
	var values []string
	for _, match := range reference().FindAllStringSubmatch(text, -1) {
		values = append(values, e[match[1]])
	}
	return values
}

// Unset is the error for a variable that is needed and has no value.
func Unset(name string) error {
	if name == identityVariable {
		return fmt.Errorf("%s is never given to a system", name)
	}
	return fault.Bad("%s is not set", name).
		WithHint("export it, or put %s=... in a .env file beside goldset.yaml that git ignores", name)
}
