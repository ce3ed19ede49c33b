package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"syscall"
)

// print writes text for people, unless stdout is for JSON.
func (f *flags) print(s string) {
	if !f.Bool("json") {
		f.emit([]byte(s))
	}
}

// emit keeps a failure for the end, so that the command still saves its results.
func (f *flags) emit(data []byte) {
	if f.stdout == nil {
		_, f.stdout = f.App.Writer.Write(data)
	}
}

// stdoutFailure passes over a reader that has seen enough and left.
func (f *flags) stdoutFailure() error {
	if f.stdout == nil || errors.Is(f.stdout, syscall.EPIPE) {
		return nil
	}
	return fmt.Errorf("cannot print: %w", f.stdout)
}

func toJSON[T any](value T) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", " ")
	return append(data, '\n'), err
}

func printJSON[T any](f *flags, value T) error {
	if !f.Bool("json") {
		return nil
	}
	data, err := toJSON(value)
	if err == nil {
		f.emit(data)
	}
	return err
}
