package synth

type Measure struct{}
