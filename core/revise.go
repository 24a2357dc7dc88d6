package core

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/okf"
	"github.com/kioku/kioku/core/internal/order"
	"github.com/kioku/kioku/core/internal/shelf"
)

// A revision is a change to a note's file.
type revision struct {
	fields []okf.Field
	body   *string
	// touch makes it a meaningful change, by the caller, now. Bookkeeping, such
	// as mending a link, leaves the note's age and its trust as they were.
	touch bool
	// always makes the revision even if the fields and body are as they were.
	always bool
}

// compose returns the file of a new note.
func compose(id string, made okf.Stamp, created time.Time, fields []okf.Field, body string) ([]byte, error) {
	fields = slices.Concat([]okf.Field{{Key: "type", Value: note.DefaultType}}, fields, []okf.Field{
		{Key: "generated", Value: made},
		{Key: note.FieldID, Value: id},
		// Written from the start, so that an edit and a verification on two
		// branches change lines that are far enough apart for git to merge.
		{Key: note.FieldCreated, Value: cmp.Or(created, made.At)},
	})
	// What a reader of the file cares about comes first.
	rank := func(f okf.Field) int { return strings.Count(f.Key, note.FieldPrefix) }
	order.Sort(fields, func(a, b okf.Field) int { return rank(a) - rank(b) })
	data, err := okf.New(fields, body)
	if len(data) > api.MaxNote {
		return nil, errTooLarge("the note")
	}
	return data, err
}

// revise returns n's file with a revision made. It is n.Data itself if that
// would change nothing.
func (k *call) revise(n *note.Note, r revision) ([]byte, error) {
	if n.Doc.Err != nil {
		return nil, k.errDamaged(n)
	}
	data, err := n.Doc.Edit(r.fields, r.body)
	if err != nil || !r.always && bytes.Equal(data, okf.UTF8(n.Data)) {
		return n.Data, err
	}

	// A file that came from elsewhere gets what every written note has.
	var fields []okf.Field
	if n.Doc.Type == "" {
		fields = append(fields, okf.Field{Key: "type", Value: note.DefaultType})
	}
	fields = append(append(fields, r.fields...), okf.Field{Key: note.FieldID, Value: n.ID})
	if r.touch {
		fields = k.changedNow(n, fields)
		if n.Doc.Time(note.FieldCreated).IsZero() {
			fields = append(fields, okf.Field{Key: note.FieldCreated, Value: n.Created()})
		}
	}
	if data, err = n.Doc.Edit(fields, r.body); err != nil {
		return nil, err
	}
	if len(data) > api.MaxNote {
		return nil, errTooLarge("the note")
	}
	return stillAllowed(n, data)
}

// stillAllowed returns a revision of n that allows those of its secrets that
// either of them allowed, and has no marks of any that are gone.
func stillAllowed(n *note.Note, data []byte) ([]byte, error) {
	before := n.Doc.Strings(note.FieldAllowSecrets)
	if len(before) == 0 {
		return data, nil
	}
	doc := okf.Parse(data)
	allowed := slices.Concat(before, doc.Strings(note.FieldAllowSecrets))
	marks := slices.DeleteFunc(note.SecretMarks(string(data)), func(mark string) bool { return !slices.Contains(allowed, mark) })
	return doc.Edit([]okf.Field{{Key: note.FieldAllowSecrets, Value: marks}}, nil)
}

// changedNow adds to fields the ones that record a change to n by the caller. A
// change always ends an earlier review: it is dated after any verification from
// a clock that is a little ahead, and one from the far future is dropped.
func (k *call) changedNow(n *note.Note, fields []okf.Field) []okf.Field {
	const maxSkew = 24 * time.Hour
	at := k.now()
	possible := slices.DeleteFunc(slices.Clone(n.Doc.Verified), func(v okf.Stamp) bool { return v.At.Sub(at) > maxSkew })
	if len(possible) < len(n.Doc.Verified) {
		fields = slices.Insert(fields, 0, okf.Field{Key: "verified", Value: possible})
	}
	for _, v := range possible {
		if !at.After(v.At) {
			at = v.At.Add(time.Millisecond)
		}
	}
	return append(fields, okf.Field{Key: "generated", Value: okf.Stamp{By: k.actor, At: at}})
}

func (k *call) errDamaged(n *note.Note) error {
	if line := n.Doc.ConflictLine; line > 0 {
		return api.Errorf(api.Damaged, "%s:%d: the frontmatter has git's conflict markers; finish the merge in an editor", k.home(n).Abs(n.Path), line)
	}
	return api.Errorf(api.Damaged, "%s:%d: the frontmatter cannot be read (%s); mend that line in an editor", k.home(n).Abs(n.Path), n.Doc.Err.Line, n.Doc.Err.Msg)
}

// conform refuses a file that breaks a rule of OKF which old, if any, kept. It
// also refuses a new verification that is dated ahead, which would vouch for
// changes that nobody has seen.
func (k *call) conform(path string, old, data []byte) error {
	for _, v := range okf.Parse(data).Verified {
		if v.At.After(k.now()) && !slices.ContainsFunc(okf.Parse(old).Verified, func(o okf.Stamp) bool { return o.At.Equal(v.At) }) {
			return api.Errorf(api.Invalid, "a verification is dated %s, which is in the future; give the time that it really happened", v.At.Format(time.RFC3339))
		}
	}
	before := okf.Check(path, old, "")
	for _, p := range okf.Check(path, data, "") {
		if p.Error && (old == nil || !slices.ContainsFunc(before, func(b okf.Problem) bool { return b.Message == p.Message })) {
			return api.Errorf(api.Invalid, "the note would not be valid OKF: %s", p.Message)
		}
	}
	return nil
}

// replace writes a held note's new file, unless that is the old one.
func (k *call) replace(old *note.Note, data []byte) (api.WriteResult, error) {
	if bytes.Equal(data, old.Data) {
		return k.result(note.Parse(old.Scope, old.Path, data, old.Info), api.Unchanged) // with the id that it still has
	}
	return k.put(k.home(old), shelf.Change{Path: old.Path, Data: data, Old: old}, api.Updated, nil)
}

// put makes a change to a locked shelf, and describes the note that results. It
// is the last thing that a call does, so that the reply need not wait for the
// index. meanwhile is as in [shelf.Writing].
func (k *call) put(s *shelf.Shelf, c shelf.Change, action api.Action, meanwhile func()) (api.WriteResult, error) {
	res, err := k.result(k.written(s, c), action)
	if err != nil {
		return res, err
	}
	return res, k.commit(s, shelf.Writing{Changes: []shelf.Change{c}, Release: true, Indexing: shelf.ByTheEnd, Meanwhile: meanwhile})
}

// written returns the note that a change makes.
func (k *call) written(s *shelf.Shelf, c shelf.Change) *note.Note {
	info := bundle.Info{Modified: c.Modified}
	if info.Modified.IsZero() {
		info.Modified = k.now()
	}
	return note.Parse(s.Scope, c.Path, c.Data, info)
}

func (k *call) result(n *note.Note, action api.Action) (api.WriteResult, error) {
	d, err := k.describe(n)
	if k.wrote {
		err = nil // the note is safe, and a caller who heard otherwise would write it again
	}
	return api.WriteResult{Note: d, Action: action, Version: n.Version(), Project: k.Project.Root}, err
}
