package javaregex

import (
	"bytes"
	"errors"
	"fmt"
)

// Expand adds a match's replacement to dst. In the template, $1 and ${name} are groups, and a backslash quotes the
// character after it. As in Java, a faulty template is only found out when something matches.
// It stops early once dst is longer than limit.
func (re *Regexp) Expand(dst, template []byte, m Match, limit int) ([]byte, error) {
	for {
		at := bytes.IndexAny(template, `\$`)
		if at < 0 || len(dst) > limit {
			return append(dst, template...), nil
		}
		dst = append(dst, template[:at]...)
		mark, rest := template[at], template[at+1:]
		switch {
		case len(rest) == 0:
			return nil, fmt.Errorf("the replacement ends with %c; put a backslash before it", mark)
		case mark == '\\':
			dst, template = append(dst, rest[0]), rest[1:]
			continue
		}
		number, size, err := re.groupReference(rest)
		if err != nil {
			return nil, err
		}
		dst, template = append(dst, m.Group(number)...), rest[size:]
	}
}

// groupReference reads what follows a $. It takes as many digits as still name a group.
func (re *Regexp) groupReference(text []byte) (number, size int, err error) {
	if text[0] == '{' {
		name, _, closed := bytes.Cut(text[1:], []byte("}"))
		if !closed || re.names[string(name)] == 0 {
			return 0, 0, errors.New("the replacement names a group that the pattern lacks")
		}
		return re.names[string(name)], len(name) + len("{}"), nil
	}
	for ; size < len(text) && text[size] >= '0' && text[size] <= '9'; size++ {
		longer := 10*number + int(text[size]-'0')
		if longer > re.groups {
			break
		}
		number = longer
	}
	if size == 0 {
		return 0, 0, errors.New("a $ in the replacement is not followed by the number of a group")
	}
	return number, size, nil
}

// Split passes on the pieces of text between matches, as String.split does. If limit is positive, there are at most
// that many. Empty pieces at the end are kept.
func (re *Regexp) Split(text []byte, limit int, piece func([]byte)) error {
	from, count := 0, 1
	err := re.Each(text, func(m Match) bool {
		if count == limit {
			return false
		}
		if start, end := m.Span(); end > 0 {
			piece(text[from:start])
			from = end
			count++
		}
		return true
	})
	piece(text[from:])
	return err
}
