package process

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Find returns the file that Argv starts. The name goldset stands for the running binary.
func (p Program) Find() (string, error) {
	if len(p.Argv) == 0 {
		return "", errors.New("the command is empty")
	}
	name := p.Argv[0]
	if name == "goldset" {
		return os.Executable()
	}
	if filepath.Base(name) == name {
		return p.onPath(name)
	}
	path, err := exec.LookPath(p.fromDir(name))
	if errors.Is(err, fs.ErrPermission) {
		return "", fmt.Errorf("%s is not executable; chmod +x it, or put its interpreter first", name)
	} else if err != nil {
		return "", fmt.Errorf("there is no program %s", name)
	}
	return path, nil
}

// onPath searches the program's own PATH, which may name a virtual environment.
func (p Program) onPath(name string) (string, error) {
	for _, folder := range filepath.SplitList(p.Getenv("PATH")) {
		if path, err := exec.LookPath(p.fromDir(filepath.Join(folder, name))); err == nil {
			return path, nil
		}
	}
	if _, err := os.Stat(p.fromDir(name)); err == nil {
		return "", fmt.Errorf("there is no program %s on PATH; write ./%[1]s, or put its interpreter first", name)
	}
	return "", fmt.Errorf("there is no program %s on PATH", name)
}

// Getenv returns the value that the program would see, or "". Windows spells names in any case.
func (p Program) Getenv(name string) string {
	for _, entry := range slices.Backward(p.Env) {
		if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

func (p Program) fromDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

// FindWithScript fails if Find does, or if the script after a well-known interpreter is missing.
func (p Program) FindWithScript() error {
	if _, err := p.Find(); err != nil || len(p.Argv) < 2 {
		return err
	}
	interpreter := strings.TrimRight(strings.TrimSuffix(filepath.Base(p.Argv[0]), ".exe"), "0123456789.")
	script := p.Argv[1]
	isScript := slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb"}, filepath.Ext(script)) &&
		script[0] != '-' && slices.Contains([]string{"python", "node", "sh", "bash", "ruby"}, interpreter)
	if info, err := os.Stat(p.fromDir(script)); isScript && (err != nil || info.IsDir()) {
		return fmt.Errorf("there is no file %s for %s to run", script, p.Argv[0])
	}
	return nil
}

// CheckShebang finds, without running it, what keeps a script from starting. A
// compiled program passes, and so does one that cannot be read.
func (p Program) CheckShebang() error {
	path, err := p.Find()
	if err != nil || runtime.GOOS == "windows" {
		return err
	}
	start := firstBytes(path)
	line, _, _ := strings.Cut(string(start), "\n")
	words, marked := strings.CutPrefix(line, "#!")
	interpreter := strings.Fields(words)
	switch {
	case len(start) == 0 || !marked && bytes.Contains(start, []byte{0}):
		return nil
	case !marked || len(interpreter) == 0:
		return fmt.Errorf("%s does not start with a #! line; add one, or put its interpreter first", p.Argv[0])
	case strings.HasSuffix(line, "\r"):
		return fmt.Errorf("the #! line of %s ends in CRLF; save it with LF, or put its interpreter first", p.Argv[0])
	}
	if _, err := exec.LookPath(p.fromDir(interpreter[0])); err != nil {
		return fmt.Errorf("the #! line of %s names %s, which is not there", p.Argv[0], interpreter[0])
	}
	if strings.HasSuffix(interpreter[0], "/env") && len(interpreter) == 2 && !strings.HasPrefix(interpreter[1], "-") {
		p.Argv = interpreter[1:]
		_, err = p.Find()
	}
	return err
}

func firstBytes(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return start
}
