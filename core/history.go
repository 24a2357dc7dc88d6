package core

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/history"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/okf"
	"github.com/kioku/kioku/core/internal/order"
)

// A past is what there has been under a name.
type past struct {
	// current is nil if the note is deleted, and then versions is not empty.
	current *note.Note
	// ids are the note's own, and those of deleted notes that had its key.
	ids      []string
	versions []history.Version // newest first
}

// past finds a note and its earlier versions, even if it has been deleted.
func (k *call) past(req api.NoteRequest) (p past, err error) {
	p.current, err = k.resolve(req)
	if err != nil && !errors.Is(err, api.NotFound) {
		return p, err
	}
	notFound := err
	n, _ := k.parseName(req) // resolve has accepted it
	if p.current != nil {
		id, err := k.ownID(p.current)
		if err != nil {
			return p, err
		}
		p.ids = []string{id}
		n = name{scope: p.current.Scope, keys: []string{p.current.Key}}
	}
	deleted, err := k.deletedIDs(n)
	if err != nil {
		return p, err
	}
	p.ids = append(p.ids, deleted...)

	for _, dir := range k.histories() {
		for _, id := range p.ids {
			p.versions = append(p.versions, dir.Versions(id)...)
		}
	}
	order.Sort(p.versions, func(a, b history.Version) int { return b.Replaced.Compare(a.Replaced) })
	if p.current == nil && len(p.versions) == 0 {
		return p, notFound
	}
	return p, nil
}

func (k *call) histories() (dirs []history.Dir) {
	for _, s := range k.shelves {
		dirs = append(dirs, s.Past())
	}
	return slices.Compact(dirs)
}

// deletedIDs returns the ids of the deleted notes that a name fits.
func (k *call) deletedIDs(n name) (ids []string, err error) {
	shelves, err := k.readable("")
	if err != nil {
		return nil, err
	}
	byPrefix := 0
	for _, dir := range k.histories() {
		for v := range dir.Newest() {
			prefixed := n.isIDPrefix() && strings.HasPrefix(v.ID, n.text)
			named := slices.Contains(n.keys, keys.FromPath(v.Path)) && (!isScope(n.scope) || n.scope == v.Scope)
			if !prefixed && !named || slices.Contains(ids, v.ID) {
				continue
			}
			if living, err := byID(shelves, v.ID); err != nil {
				return nil, err
			} else if living != nil {
				continue // it was moved or shared
			}
			ids = append(ids, v.ID)
			if prefixed {
				byPrefix++
			}
		}
	}
	if byPrefix > 1 {
		return nil, api.Errorf(api.Ambiguous, "%q fits several deleted notes (%s); give the whole id", n.text, strings.Join(ids, ", "))
	}
	return ids, nil
}

// latest returns the note, or if it is deleted its last version.
func (p past) latest() (*note.Note, error) {
	if p.current != nil {
		return p.current, nil
	}
	return readVersion(p.versions[0])
}

func readVersion(v history.Version) (*note.Note, error) {
	data, err := v.Read()
	if err != nil {
		return nil, err
	}
	n := note.Parse(v.Scope, v.Path, data, bundle.Info{Modified: v.Replaced})
	n.ID = v.ID
	return n, nil
}

func (k *call) history(req api.HistoryRequest) (res api.HistoryResult, err error) {
	if err := checkPage(0, req.Limit); err != nil {
		return res, err
	}
	p, err := k.past(req.NoteRequest)
	if err != nil {
		return res, err
	}
	latest, err := p.latest()
	if err != nil {
		return res, err
	}
	res = api.HistoryResult{ID: latest.ID, Key: latest.Key, Scope: latest.Scope, Deleted: p.current == nil, Versions: []api.Revision{}}
	after := p.current
	for _, v := range p.versions[:min(len(p.versions), cmp.Or(req.Limit, len(p.versions)))] {
		n, err := readVersion(v)
		if err != nil {
			return res, err
		}
		d := n.Describe()
		res.Versions = append(res.Versions, api.Revision{Version: n.Version(), Replaced: v.Replaced, Title: d.Title, By: d.By, Branch: v.Branch, Diff: diff(n, after)})
		after = n
	}
	return res, nil
}

// diff returns the unified diff between two notes' files, with secrets masked.
// to is nil for a deletion.
func diff(from, to *note.Note) string {
	text := func(n *note.Note) string { return string(okf.UTF8(n.Masked().Data)) }
	if to == nil {
		return udiff.Unified(from.Name(), "(deleted)", text(from), "")
	}
	return udiff.Unified(from.Name(), to.Name(), text(from), text(to))
}
