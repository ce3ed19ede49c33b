package datepattern

import (
	"time"
)

// A field is a part of a time that a text may give.
type field int

const (
	year field = iota
	month
	day
	dayOfYear
	hourOfDay       // 0 to 23
	clockHourOfDay  // 1 to 24
	hourOfHalf      // 0 to 11
	clockHourOfHalf // 1 to 12
	halfOfDay
	minute
	second
	nanosecond
	offsetSeconds
	fieldCount
)

var letterFields = [...]field{
	'y': year, 'M': month, 'L': month, 'd': day, 'D': dayOfYear, 'H': hourOfDay, 'k': clockHourOfDay, 'K': hourOfHalf,
	'h': clockHourOfHalf, 'a': halfOfDay, 'm': minute, 's': second, 'S': nanosecond,
	'X': offsetSeconds, 'x': offsetSeconds, 'Z': offsetSeconds,
}

var fieldRanges = [fieldCount]struct{ least, most int }{
	year: {-999_999_999, 999_999_999}, month: {1, 12}, day: {1, 31}, dayOfYear: {1, 366},
	hourOfDay: {0, 23}, clockHourOfDay: {1, 24}, hourOfHalf: {0, 11}, clockHourOfHalf: {1, 12}, halfOfDay: {0, 1},
	minute: {0, 59}, second: {0, 59}, nanosecond: {0, 999_999_999}, offsetSeconds: {-18 * 3600, 18 * 3600},
}

// fields is what has been read so far.
type fields struct {
	values [fieldCount]int
	given  [fieldCount]bool
}

// set reports false if the field already has another value.
func (f *fields) set(which field, value int) bool {
	if f.given[which] {
		return f.values[which] == value
	}
	f.values[which], f.given[which] = value, true
	return true
}

func (f *fields) or(which field, missing int) int {
	if f.given[which] {
		return f.values[which]
	}
	return missing
}

// widths is the least and the most digits of a number.
func (t token) widths() (least, most int) {
	const unbounded = 19
	switch {
	case t.letter == 'S':
		return 1, t.count
	case t.count == 1, t.letter == 'y' && t.count > 2:
		return t.count, unbounded
	case t.letter == 'D':
		return t.count, 3
	}
	return t.count, t.count
}

// reserveDigits lets yyyyMMdd work: a number of any width leaves room for those of a fixed width just after it.
func reserveDigits(tokens []token) {
	var first *token
	for i := range tokens {
		t := &tokens[i]
		least, most := t.widths()
		switch {
		case !t.numeric() && (t.letter != 'S' || least != most):
			first = nil
		case first == nil:
			first = t
		case least == most:
			first.reserved += most
		default:
			first.reserved, first = 0, t
		}
	}
}

func (p *Pattern) parseStrictly(text []byte) (_ Parsed, ok bool) {
	var f fields
	if text, ok = f.read(p.tokens, text); !ok || len(text) > 0 {
		return Parsed{}, false
	}
	return f.resolve()
}

// read matches the tokens with the start of a text. An optional section that does not match is passed over.
func (f *fields) read(tokens []token, text []byte) (rest []byte, ok bool) {
	for i := 0; i < len(tokens); i++ {
		if tokens[i].letter != '[' {
			if text, ok = f.readToken(tokens[i], text); !ok {
				return nil, false
			}
			continue
		}
		section, before := optionalSection(tokens[i+1:]), *f
		if rest, ok := f.read(section, text); ok {
			text = rest
		} else {
			*f = before
		}
		i += len(section) + 1
	}
	return text, true
}

// optionalSection is the tokens up to the closing bracket, or all of them if there is none.
func optionalSection(tokens []token) []token {
	open := 1
	for i, t := range tokens {
		if open += t.nesting(); open == 0 {
			return tokens[:i]
		}
	}
	return tokens
}

func (f *fields) readToken(t token, text []byte) (rest []byte, ok bool) {
	var value int
	switch {
	case t.letter == 0:
		return cutFolded(text, t.literal)
	case t.numeric():
		value, rest, ok = t.cutNumber(text)
	case t.letter == 'S':
		size := countDigits(text, t.count)
		value, rest, ok = numberOf(text[:size]), text[size:], size > 0
		for range fractionDigits - size {
			value *= 10
		}
	case t.isOffset():
		value, rest, ok = t.offsetForm(SparkParsing).cut(text)
	case t.letter == 'a':
		if rest, ok = cutFolded(text, halvesOfDay[0]); !ok {
			value = 1
			rest, ok = cutFolded(text, halvesOfDay[1])
		}
	default:
		value, rest, ok = cutMonth(text, t.count >= 4)
	}
	return rest, ok && f.set(letterFields[t.letter], value)
}

func (t token) cutNumber(text []byte) (value int, rest []byte, ok bool) {
	least, most := t.widths()
	// A year of four or more letters has a plus sign exactly when it has more digits than letters.
	marksExcess := t.letter == 'y' && t.count >= 4
	signed := t.count == 1 || t.letter == 'y' && t.count > 2
	plus := marksExcess && len(text) > 0 && text[0] == '+'
	minus := signed && len(text) > 0 && text[0] == '-'
	if plus || minus {
		text = text[1:]
	}
	size := countDigits(text, most+t.reserved)
	if size < least {
		return 0, nil, false
	}
	size = max(least, size-t.reserved)
	value, rest = numberOf(text[:size]), text[size:]
	switch {
	case minus:
		return -value, rest, value != 0
	case marksExcess:
		return value, rest, plus == (size > least)
	case t.letter == 'y' && t.count == 2:
		value += 2000
	}
	return value, rest, true
}

// resolve puts the fields together. Those that are missing are as at the start of 1970.
func (f *fields) resolve() (parsed Parsed, ok bool) {
	for which, value := range f.values {
		if f.given[which] && (value < fieldRanges[which].least || value > fieldRanges[which].most) {
			return parsed, false
		}
	}
	y := f.or(year, 1970)
	date := time.Date(y, time.Month(f.or(month, 1)), f.or(day, 1), 0, 0, 0, 0, time.UTC)
	if f.given[dayOfYear] {
		date = time.Date(y, time.January, f.values[dayOfYear], 0, 0, 0, 0, time.UTC)
	}
	hour, ok := f.hour()
	if !ok || date.Year() != y || !f.set(month, int(date.Month())) || !f.set(day, date.Day()) {
		return parsed, false
	}
	seconds := 3600*hour + 60*f.values[minute] + f.values[second]
	parsed.Face = date.Add(time.Duration(seconds)*time.Second + time.Duration(f.values[nanosecond]))
	if f.given[offsetSeconds] {
		parsed.Zone = time.FixedZone("", f.values[offsetSeconds])
	}
	return parsed, true
}

// hour is the hour of the day. ok is false if the fields disagree about it.
func (f *fields) hour() (hour int, ok bool) {
	if f.given[clockHourOfDay] && !f.set(hourOfDay, f.values[clockHourOfDay]%24) {
		return 0, false
	}
	if f.given[clockHourOfHalf] && !f.set(hourOfHalf, f.values[clockHourOfHalf]%12) {
		return 0, false
	}
	hour = f.or(hourOfDay, 12*f.values[halfOfDay]+f.values[hourOfHalf])
	// Java checks one half-day field against the hour only if it could make a time, which a gap in the fields prevents.
	gap := f.given[second] && !f.given[minute] || f.given[nanosecond] && !f.given[second]
	if gap && (!f.given[halfOfDay] || !f.given[hourOfHalf]) {
		return hour, true
	}
	return hour, f.set(halfOfDay, hour/12) && f.set(hourOfHalf, hour%12)
}
