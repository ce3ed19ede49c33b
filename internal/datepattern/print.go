package datepattern

import (
	"strconv"
	"time"
)

// Append prints a time in its own zone.
func (p *Pattern) Append(dst []byte, at time.Time) []byte {
	_, offset := at.Zone()
	face := at.UTC().Add(time.Duration(offset) * time.Second)
	for _, t := range p.tokens {
		switch {
		case t.letter == 'y':
			dst = appendYear(dst, face.Year(), t.count)
		case t.numeric():
			dst = appendPadded(dst, fieldOf(face, t.letter), t.count)
		case t.letter == 'S' && p.use.hive():
			dst = appendPadded(dst, face.Nanosecond()/1e6, t.count)
		case t.letter == 'S':
			dst = appendPadded(dst, face.Nanosecond(), fractionDigits)
			dst = dst[:len(dst)-fractionDigits+t.count]
		case t.isOffset():
			dst = t.offsetForm(p.use).append(dst, offset)
		default:
			dst = append(dst, t.text(face)...)
		}
	}
	return dst
}

const fractionDigits = 9

func appendPadded(dst []byte, n, width int) []byte {
	for limit := 10; width > 1; width, limit = width-1, 10*limit {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

func appendYear(dst []byte, year, width int) []byte {
	size := max(year, -year)
	switch {
	case width == 2:
		size %= 100
	case year < 0:
		dst = append(dst, '-')
	case width >= 4 && year > 9999 && len(strconv.Itoa(year)) > width:
		dst = append(dst, '+')
	}
	return appendPadded(dst, size, width)
}

func fieldOf(face time.Time, letter byte) int {
	switch letter {
	case 'M', 'L':
		return int(face.Month())
	case 'Q', 'q':
		return (int(face.Month()) + 2) / 3
	case 'd':
		return face.Day()
	case 'D':
		return face.YearDay()
	case 'u':
		return (int(face.Weekday())+6)%7 + 1
	case 'H':
		return face.Hour()
	case 'k':
		return (face.Hour()+23)%24 + 1
	case 'K':
		return face.Hour() % 12
	case 'h':
		return (face.Hour()+11)%12 + 1
	case 'm':
		return face.Minute()
	}
	return face.Second()
}

var (
	shortQuarters = []string{"Q1", "Q2", "Q3", "Q4"}
	longQuarters  = []string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}
	halvesOfDay   = []string{"AM", "PM"}
)

// text is what a token that is not a number prints. A bracket prints nothing.
func (t token) text(face time.Time) string {
	full := t.count >= 4
	switch t.letter {
	case 'M', 'L':
		return shortened(face.Month().String(), full)
	case 'E':
		return shortened(face.Weekday().String(), full)
	case 'a':
		return halvesOfDay[face.Hour()/12]
	case 'Q', 'q':
		if full {
			return longQuarters[fieldOf(face, 'Q')-1]
		}
		return shortQuarters[fieldOf(face, 'Q')-1]
	}
	return t.literal
}
