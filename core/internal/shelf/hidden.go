package shelf

import (
	"time"

	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/note"
)

// Two kinds of file are tracked by the index but are not ranked as notes.
var (
	copyClass       = index.Class{Hidden: true, Status: "copy"}
	unreadableClass = index.Class{Hidden: true, Status: "unreadable"}
)

// The labels of the files that are unreadable, and of those that are named like
// conflict copies: of any file, and of a certain one.
const (
	unreadableLabel = "unreadable"
	anyCopyLabel    = "copy"
)

func copyLabel(original string) string { return "copy:" + original }

// unreadable is the record of a file that could not be read.
func unreadable(path string) index.Record {
	return index.Record{Path: path, Updated: time.Unix(1, 0), Class: unreadableClass, Labels: []string{unreadableLabel, note.NameLabel(keys.FromPath(path))}}
}

// Original returns the note that n is a sync client's conflict copy of, or nil.
// A name that a person might also choose counts only if the ids are the same.
func Original(dir *bundle.Dir, n *note.Note) *note.Note {
	path, ok := keys.ConflictOf(n.Path)
	if !ok {
		return nil
	}
	original, _, err := ReadNote(dir, n.Scope, path)
	if err != nil || !keys.SureConflict(n.Path) && original.ID != n.ID {
		return nil
	}
	return original
}

// markCopy hides n's record if n is a conflict copy, and reports whether it is
// named like one.
func markCopy(dir *bundle.Dir, n *note.Note, record *index.Record) bool {
	original, ok := keys.ConflictOf(n.Path)
	if !ok {
		return false
	}
	if Original(dir, n) != nil {
		record.Class, record.Text, record.Labels = copyClass, index.Text{}, []string{note.NameLabel(n.Key)}
	}
	record.Labels = append(record.Labels, anyCopyLabel, copyLabel(original))
	return true
}

// copiesOf returns the files that are named like conflict copies of some others.
func (s *Shelf) copiesOf(originals []string) (paths []string, err error) {
	_, n, err := s.Select(index.Filter{Class: index.AnyClass, Labels: [][]string{{anyCopyLabel}}}, -1)
	if n == 0 || len(originals) == 0 {
		return nil, err
	}
	labels := make([]string, len(originals))
	for i, path := range originals {
		labels[i] = copyLabel(path)
	}
	entries, err := s.Labelled(labels...)
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	return paths, err
}

// Hidden describes the files that are not ranked as notes.
type Hidden struct {
	// Copies lists the conflict copies of each note, by path.
	Copies map[string][]string
	// Unreadable lists the files that could not be read.
	Unreadable []string
}

// hiddenFiles is a Hidden, with the state of the index that it holds for.
type hiddenFiles struct {
	Hidden
	digest uint64
}

// Hidden returns the files that are not ranked as notes.
func (s *Shelf) Hidden() (Hidden, error) {
	if s.Index() == nil || s.index.State().Hidden == 0 {
		return Hidden{}, nil
	}
	h := hiddenFiles{digest: s.index.State().Digest}
	if h.digest == s.hidden.digest {
		return s.hidden.Hidden, nil
	}
	h.Copies = map[string][]string{}
	for _, class := range []index.Class{copyClass, unreadableClass} {
		entries, _, err := s.Select(index.Filter{Class: func(c index.Class) bool { return c == class }, Labels: [][]string{{anyCopyLabel, unreadableLabel}}}, 0)
		if err != nil {
			return Hidden{}, err
		}
		for _, e := range entries {
			if original, _ := keys.ConflictOf(e.Path); class == copyClass {
				h.Copies[original] = append(h.Copies[original], e.Path)
			} else {
				h.Unreadable = append(h.Unreadable, e.Path)
			}
		}
	}
	s.hidden = h
	return h.Hidden, nil
}
