package shelf

import (
	"runtime"

	"github.com/cespare/xxhash/v2"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/note"
)

// A draft is what the index will make of a new file, worked out while the file
// is being written. The zero value stands for none.
type draft struct {
	size     int64
	hash     uint64
	prepared index.Prepared
}

// draftAll returns the drafts of a write by path, if processors can be spared.
func (s *Shelf) draftAll(changes []Change) map[string]draft {
	if runtime.GOMAXPROCS(0) == 1 {
		return nil
	}
	drafts := make(map[string]draft, len(changes))
	for _, c := range changes {
		drafts[c.Path] = s.draft(c)
	}
	return drafts
}

// draft leaves out a file whose record depends on more than its name and bytes.
func (s *Shelf) draft(c Change) draft {
	_, mayBeCopy := keys.ConflictOf(c.Path)
	if mayBeCopy || !bundle.IsNote(c.Path) || len(c.Data) > api.MaxNote || checkText(c.Data) != nil {
		return draft{}
	}
	n := note.Parse(s.Scope, c.Path, c.Data, bundle.Info{})
	if n.Doc.Generated.At.IsZero() { // its time is the file's
		return draft{}
	}
	return draft{int64(len(c.Data)), n.Hash, index.Prepare(n.Record())}
}

// drafted returns the reading of a file that is just as it was drafted.
func (s *Shelf) drafted(f file) (r reading, ok bool) {
	d := s.drafts[f.path]
	if d.size == 0 {
		return r, false
	}
	data, info, ok := s.dir.Peek(f.path, func(info bundle.Info) bool { return info.Size == d.size })
	if !ok || xxhash.Sum64(data) != d.hash {
		return r, false
	}
	stamp := s.stamp(f.path, info)
	return reading{file: f, changed: true, stamp: stamp, prepared: d.prepared.Stamped(stamp)}, true
}
