package index

import (
	"sync"

	"github.com/kioku/kioku/core/internal/analysis"
)

// A Page is a text as a search reads it.
type Page struct {
	Text
	// Folded holds the fields, folded, a line each. The body is last, from BodyAt.
	Folded string
	BodyAt int
}

var foldBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Page folds t.
func (t Text) Page() *Page {
	buf := foldBuffers.Get().(*[]byte)
	defer foldBuffers.Put(buf)
	p := &Page{Text: t}
	*buf = (*buf)[:0]
	for field := range t.Fields() {
		p.BodyAt = len(*buf)
		*buf = append(analysis.AppendFold(*buf, field), '\n')
	}
	p.Folded = string(*buf)
	return p
}
