package process

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup ends the tree below a running process. The id of one that has been
// waited for may already be another's.
func killGroup(p *os.Process) error {
	if err := p.Signal(syscall.Signal(0)); !errors.Is(err, syscall.EWINDOWS) {
		return os.ErrProcessDone
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
}
