package datepattern

import (
	"bytes"
	"time"
)

// parseLeniently ignores whatever follows the last field, and carries over a number that is out of range.
func (p *Pattern) parseLeniently(text []byte) (_ Parsed, ok bool) {
	values := [fieldCount]int{year: 1970, month: 1, day: 1}
	for i, t := range p.tokens {
		if t.letter == 0 {
			text, ok = bytes.CutPrefix(text, []byte(t.literal))
		} else {
			abutting := i+1 < len(p.tokens) && (p.tokens[i+1].numeric() || p.tokens[i+1].letter == 'S')
			values[letterFields[t.letter]], text, ok = t.cutLeniently(text, abutting)
		}
		if !ok {
			return Parsed{}, false
		}
	}
	millis := values[nanosecond] // S counts milliseconds here, however many digits there are.
	face := time.Date(values[year], time.Month(values[month]), values[day],
		values[hourOfDay], values[minute], values[second], 0, time.UTC)
	return Parsed{Face: face.Add(time.Duration(millis) * time.Millisecond)}, true
}

// cutLeniently reads one field. Only a number with another just after it is held to its count of letters, blanks included.
func (t token) cutLeniently(text []byte, abutting bool) (value int, rest []byte, ok bool) {
	rest = bytes.TrimLeft(text, " \t")
	if t.letter == 'M' && !t.numeric() {
		if value, rest, ok = cutMonth(text, true); ok {
			return value, rest, true
		}
		return cutMonth(text, false)
	}
	if abutting && len(text) < t.count {
		return 0, nil, false
	}
	rest, minus := bytes.CutPrefix(rest, []byte("-"))
	limit := len(rest)
	if abutting {
		limit = t.count - (len(text) - len(rest))
	}
	size := countDigits(rest, limit)
	value = numberOf(rest[:size])
	if minus {
		value = -value
	}
	return int(int32(value)), rest[size:], size > 0
}
