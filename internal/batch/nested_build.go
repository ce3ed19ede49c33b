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
