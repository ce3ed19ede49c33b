package batch

// OpenElement starts an element that is itself nested and not NULL. Its own elements follow, and then CloseElement.
func OpenElement(dst []byte) []byte { return append(dst, valueMark) }

// CloseElement ends what OpenElement started.
func CloseElement(dst []byte) []byte { return append(dst, endMark) }

// AppendWhole is TakeElement for a nested element with nothing after it, whose end need not be searched for.
func (v *Vector) AppendWhole(element []byte) {
	if element[0] == nullMark {
		v.AppendNull()
		return
	}
	v.AppendBytes(element[1 : len(element)-1])
}

// EnterElement steps over the mark of the element that data starts with. If that is NULL, rest is what follows it.
func EnterElement(data []byte) (rest []byte, null bool) { return data[1:], data[0] == nullMark }

// LeaveElement steps out of a nested element, if data is at its end.
func LeaveElement(data []byte) (rest []byte, ended bool) { return data[1:], data[0] == endMark }

// Single reports whether t is neither nested nor Opaque, so that every engine can hash and order its values.
func (t Type) Single() bool { return t.Kind < Array }
