package process

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// CheckScript finds, without running it, what keeps a script from starting. A
// compiled program passes, and so does one that cannot be read.
func (p Program) CheckScript() error {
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
