//go:build unix

package testkit

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A Spark is a Spark Connect server on loopback.
type Spark struct {
	Address, UI string // as HOST:PORT and as a URL
	cmd         *exec.Cmd
}

func freeAddress() (*net.TCPAddr, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return l.Addr().(*net.TCPAddr), l.Close()
}

// StartSpark runs scripts/spark, which is at the given path, and waits until it listens.
func StartSpark(script, master string, settings ...string) (*Spark, error) {
	server, serverErr := freeAddress()
	ui, uiErr := freeAddress()
	log, logErr := os.CreateTemp("", "spark-log-")
	if err := errors.Join(serverErr, uiErr, logErr); err != nil {
		return nil, err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	s := &Spark{server.String(), "http://" + ui.String(), exec.Command(script, append([]string{fmt.Sprint(server.Port), fmt.Sprint(ui.Port), master}, settings...)...)}
	s.cmd.SysProcAttr, s.cmd.Stderr = &syscall.SysProcAttr{Setpgid: true}, log
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	for start := time.Now(); time.Since(start) < 3*time.Minute; time.Sleep(200 * time.Millisecond) {
		if conn, err := net.Dial("tcp", s.Address); err == nil {
			return s, conn.Close()
		}
	}
	s.Stop(syscall.SIGKILL)
	output, _ := os.ReadFile(log.Name())
	return nil, fmt.Errorf("the server did not start:\n%s", output)
}

// Stop signals the server's processes, and waits for it. It may have stopped already.
func (s *Spark) Stop(signal syscall.Signal) {
	if s.cmd.ProcessState == nil {
		_ = syscall.Kill(-s.cmd.Process.Pid, signal)
		_ = s.cmd.Wait()
	}
}
