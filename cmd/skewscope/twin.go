package main

import "github.com/skewscope/skewscope/synth"

func twin(f *flags, o synth.Options, s float64) error { return nil }
