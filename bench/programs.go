//go:build unix

package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"log"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// process times a whole process, and returns what it prints.
func process(name string, args ...string) (seconds float64, stdout string) {
	var stderr strings.Builder
	cmd, start := exec.Command(name, args...), time.Now()
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return time.Since(start).Seconds(), strings.TrimSpace(string(out))
}

func duckdb(script string) (seconds float64, stdout string) {
	return process("duckdb", "-list", "-noheader", "-separator", " ", "-c", script)
}

// A server is a peer that stays up between runs, so that its start-up is not timed.
type server struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Scanner
}

func serve(name string, args ...string) *server {
	cmd := exec.Command(name, args...)
	s := &server{cmd, must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	return s
}

// ask sends a line, and times the wait for a line in reply.
func (s *server) ask(request string) (seconds float64, reply string) {
	start := time.Now()
	must(fmt.Fprintln(s.in, request))
	if !s.out.Scan() {
		log.Fatalf("%s gave no answer to %s", s.cmd.Args[0], request)
	}
	return time.Since(start).Seconds(), s.out.Text()
}

func (s *server) close() {
	check(s.in.Close())
	check(s.cmd.Wait())
}

//go:embed peers.py
var peersScript string

func python(peer string) *server { return serve("python", "-c", peersScript, peer) }

// peakMemory runs skewscope under GNU time.
func peakMemory(args ...string) (seconds float64, bytes int64) {
	seconds, out := process("time", append([]string{"-o", "/dev/stdout", "-f", "%M", *binary}, args...)...)
	return seconds, must(strconv.ParseInt(out[strings.LastIndex(out, "\n")+1:], 10, 64)) << 10
}
