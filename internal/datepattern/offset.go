package datepattern

import "bytes"

// An offsetForm is one way to write a zone's offset. Its parts are hours, minutes and seconds.
type offsetForm struct {
	zero        string // what stands for no offset
	separator   string
	least, most int // how many parts it has; those past the least are left out when they are 0
}

// offsetForms are those of x, xx and so on.
var offsetForms = []offsetForm{
	{"+00", "", 1, 2}, {"+0000", "", 2, 2}, {"+00:00", ":", 2, 2}, {"+0000", "", 2, 3}, {"+00:00", ":", 2, 3},
}

func (t token) isOffset() bool { return t.letter == 'X' || t.letter == 'x' || t.letter == 'Z' }

func (t token) offsetForm(use Use) offsetForm {
	if t.letter == 'Z' {
		return offsetForms[1]
	}
	form := offsetForms[t.count-1]
	if t.letter == 'X' {
		form.zero = "Z"
	}
	if use.hive() {
		form.most = form.least
	}
	return form
}

func (f offsetForm) append(dst []byte, offset int) []byte {
	size := max(offset, -offset)
	parts := []int{size / 3600, size / 60 % 60, size % 60}[:f.most]
	for len(parts) > 0 && parts[len(parts)-1] == 0 {
		parts = parts[:len(parts)-1]
	}
	switch {
	case len(parts) == 0:
		return append(dst, f.zero...)
	case offset < 0:
		dst = append(dst, '-')
	default:
		dst = append(dst, '+')
	}
	for i, part := range parts[:max(len(parts), f.least)] {
		if i > 0 {
			dst = append(dst, f.separator...)
		}
		dst = appendPadded(dst, part, 2)
	}
	return dst
}

// cut removes an offset from the start of a text, and gives it in seconds.
func (f offsetForm) cut(text []byte) (offset int, rest []byte, ok bool) {
	if rest, ok := cutFolded(text, f.zero); ok {
		return 0, rest, true
	}
	if len(text) == 0 || text[0] != '+' && text[0] != '-' {
		return 0, text, false
	}
	rest = text[1:]
	for i, unit := range []int{3600, 60, 1}[:f.most] {
		digits, separated := rest, true
		if i > 0 {
			digits, separated = bytes.CutPrefix(rest, []byte(f.separator))
		}
		if !separated || countDigits(digits, 2) < 2 || numberOf(digits[:2]) > 59 {
			if i < f.least {
				return 0, text, false
			}
			break
		}
		offset, rest = offset+unit*numberOf(digits[:2]), digits[2:]
	}
	if text[0] == '-' {
		offset = -offset
	}
	return offset, rest, true
}
