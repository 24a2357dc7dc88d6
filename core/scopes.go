package core

import (
	"errors"
	"slices"
	"strings"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/shelf"
)

// shelf returns the shelf of one scope.
func (k *call) shelf(scope api.Scope) (*shelf.Shelf, error) {
	if i := slices.IndexFunc(k.shelves, func(s *shelf.Shelf) bool { return s.Scope == scope }); i >= 0 {
		return k.shelves[i], nil
	}
	switch {
	case !isScope(scope):
		return nil, api.Errorf(api.Invalid, "there is no scope %q; use local, shared or user", scope)
	case k.Project.Root == "":
		return nil, errNoProject("the " + string(scope) + " scope")
	}
	return nil, api.Errorf(api.Invalid, "the shared scope cannot be used: %s", strings.Join(k.Notices, "; "))
}

func isScope(scope api.Scope) bool {
	return scope == api.Local || scope == api.Shared || scope == api.User
}

// home returns the shelf that a note came from.
func (k *call) home(n *note.Note) *shelf.Shelf {
	return k.shelves[slices.IndexFunc(k.shelves, func(s *shelf.Shelf) bool { return s.Scope == n.Scope })]
}

// covered returns the shelves that a scope in a request stands for.
func (k *call) covered(scope api.Scope) ([]*shelf.Shelf, error) {
	switch scope {
	case "":
		return k.shelves, nil
	case api.ProjectScopes:
		return k.shelves[:len(k.shelves)-1], nil
	}
	s, err := k.shelf(scope)
	return []*shelf.Shelf{s}, err
}

// readable returns the covered shelves that have notes, with their indexes up
// to date. One that is out of reach fails the call only if it was asked for.
func (k *call) readable(scope api.Scope) (ready []*shelf.Shelf, err error) {
	shelves, err := k.covered(scope)
	if err != nil {
		return nil, err
	}
	shelf.Anticipate(k.ctx, shelves)
	for _, s := range shelves {
		switch err := k.refresh(s); {
		case errors.Is(err, api.Unavailable) && scope != s.Scope:
			k.notice("%s notes are left out: %v", s.Scope, err)
		case err != nil:
			return nil, err
		case s.Index() != nil:
			ready = append(ready, s)
		}
	}
	return ready, nil
}

// refresh brings a shelf's index up to date, and names the files that it lacks.
func (k *call) refresh(s *shelf.Shelf) error {
	if err := s.Refresh(k.ctx); err != nil {
		return err
	}
	hidden, err := s.Hidden()
	for _, path := range hidden.Unreadable[:min(len(hidden.Unreadable), shelf.MaxNamed)] {
		if _, err := s.Read(path); err != nil {
			k.notice("%v", err)
		}
	}
	if more := len(hidden.Unreadable) - shelf.MaxNamed; more > 0 {
		k.notice("%d more %s files could not be read; `kioku doctor` lists them", more, s.Scope)
	}
	return err
}

// lock takes the write locks of some shelves, until the call ends. Locks are
// always taken in the order of the scopes, so that two calls cannot deadlock;
// to keep to that it may let go of one for a moment.
func (k *call) lock(shelves ...*shelf.Shelf) error {
	waiting := false
	var wanted []*shelf.Shelf
	for _, s := range k.shelves {
		if !s.Locked() && !slices.Contains(shelves, s) {
			continue
		}
		waiting = waiting || !s.Locked()
		if waiting {
			s.Unlock()
			wanted = append(wanted, s)
		}
	}
	for _, s := range wanted {
		if err := s.Lock(k.ctx); err != nil {
			return err
		}
	}
	return nil
}

// hold locks the shelves of some notes, and replaces each note with what its
// file holds now, under an id of its own.
func (k *call) hold(notes ...**note.Note) error {
	var shelves []*shelf.Shelf
	var ids []string
	for _, n := range notes {
		id, err := k.ownID(*n)
		if err != nil {
			return err
		}
		shelves, ids = append(shelves, k.home(*n)), append(ids, id)
	}
	if err := k.lock(shelves...); err != nil {
		return err
	}
	for i, n := range notes {
		current, err := shelves[i].Read((*n).Path)
		if err != nil {
			return err
		}
		if current == nil || current.ID != (*n).ID {
			return shelf.ErrRaced
		}
		current.ID = ids[i]
		*n = current
	}
	return nil
}

// write makes changes on a locked shelf, and indexes them.
func (k *call) write(s *shelf.Shelf, changes ...shelf.Change) error {
	return k.commit(s, shelf.Writing{Changes: changes})
}

// commit is write with a say in how it is done.
func (k *call) commit(s *shelf.Shelf, w shelf.Writing) error {
	w.Now = k.now()
	if s.Scope == api.Shared {
		w.Branch = k.Project.Branch()
	}
	err := s.Write(w)
	k.wrote = k.wrote || err == nil
	return err
}
