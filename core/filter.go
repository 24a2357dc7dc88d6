package core

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/okf"
	"github.com/kioku/kioku/core/internal/order"
	"github.com/kioku/kioku/core/internal/search"
	"github.com/kioku/kioku/core/internal/shelf"
)

// A selection is the notes on one shelf that pass a filter.
type selection struct {
	shelf  *shelf.Shelf
	filter index.Filter
	// keep, if set, tests what the index cannot: it needs the note's file.
	keep func(*note.Note) bool
}

// narrows reports whether a filter says anything but the scope.
func narrows(f api.Filter) bool {
	f.Scope = ""
	if len(f.Tags) == 0 {
		f.Tags = nil
	}
	return !reflect.ValueOf(f).IsZero()
}

// selections turns a request's filter into one selection for each shelf.
func (k *call) selections(f api.Filter) (selections []selection, err error) {
	base := selection{filter: index.Filter{Class: classFilter(f)}}
	if base.filter.Since, err = parseWhen(f.Since, k.env.Now(), false); err != nil {
		return nil, err
	}
	if base.filter.Until, err = parseWhen(f.Until, k.env.Now(), true); err != nil {
		return nil, err
	}
	if tags := cleanTags(f.Tags); len(tags) > 0 {
		for i, tag := range tags {
			tags[i] = note.TagLabel(tag)
		}
		base.filter.Labels = append(base.filter.Labels, tags)
	}
	file := ""
	if f.File != "" {
		if file, err = k.projectFile(f.File); err != nil {
			return nil, err
		}
		base.filter.Labels = append(base.filter.Labels, note.FileLabels(file))
	}
	if f.Stale {
		base.filter.DueBy = k.env.Now()
	}
	if f.Stale || needsFiles(f) {
		folder := keys.Fold(strings.Trim(f.Category, "/")) + "/"
		base.keep = func(n *note.Note) bool {
			return (file == "" || k.owns(n) && n.About(file)) &&
				(!isNested(f.Category) || strings.HasPrefix(keys.Fold(withoutNamespace(n.Key)), folder)) &&
				(!f.Stale || len(k.staleness(n)) > 0)
		}
	}

	shelves, err := k.readable(f.Scope)
	for _, s := range shelves {
		selections = append(selections, selection{s, base.filter, base.keep})
	}
	return selections, err
}

// needsFiles reports whether the index can only narrow a filter down.
func needsFiles(f api.Filter) bool { return f.File != "" || isNested(f.Category) }

// isNested reports whether a category names a folder within one.
func isNested(category string) bool { return strings.Contains(strings.Trim(category, "/"), "/") }

func (k *call) projectFile(name string) (string, error) {
	tree, err := k.code()
	if err != nil {
		return "", err
	}
	name, err = tree.Rel(name)
	return path.Clean(name), err
}

func classFilter(f api.Filter) func(index.Class) bool {
	status, _ := okf.ParseStatus(f.Status) // another tool's word filters too
	category, _, _ := strings.Cut(keys.Fold(strings.Trim(f.Category, "/")), "/")
	namespace := keys.Fold(strings.TrimPrefix(f.Namespace, "@"))
	return func(c index.Class) bool {
		return !c.Hidden &&
			(f.Status == "" || c.Status == string(status)) &&
			(!f.Pinned || c.Pinned) &&
			(category == "" || keys.Fold(c.Category) == category) &&
			(namespace == "" || keys.Fold(c.Namespace) == namespace)
	}
}

// narrow returns selections with only the classes that pass.
func narrow(selections []selection, pass func(index.Class) bool) []selection {
	selections = slices.Clone(selections)
	for i, sel := range selections {
		selections[i].filter.Class = func(c index.Class) bool { return sel.filter.Class(c) && pass(c) }
	}
	return selections
}

// load returns an entry's note, or nil if it is gone or is not kept.
func (s selection) load(e index.Entry) *note.Note {
	if n := s.shelf.Load(e); n != nil && (s.keep == nil || s.keep(n)) {
		return n
	}
	return nil
}

// entries returns the newest of the selection, and the size of all of it. A
// limit of 0 returns all, and a negative one none.
func (s selection) entries(limit int) ([]index.Entry, int, error) {
	if s.keep == nil {
		return s.shelf.Select(s.filter, limit)
	}
	entries, _, err := s.shelf.Select(s.filter, 0)
	entries = slices.DeleteFunc(entries, func(e index.Entry) bool { return s.load(e) == nil })
	return entries, len(entries), err
}

// sources adapts selections to the search package.
func sources(selections []selection) (sources []search.Source) {
	for _, sel := range selections {
		sources = append(sources, search.Source{
			Index:  sel.shelf.Index(),
			Filter: sel.filter,
			Load: func(e index.Entry) *index.Page {
				if n := sel.load(e); n != nil {
					return n.Page()
				}
				return nil
			},
		})
	}
	return sources
}

// newest returns one page of the notes in some selections, newest first, and
// the number on all pages. A limit of 0 returns all.
func newest(selections []selection, offset, limit int) (notes []*note.Note, total int, err error) {
	type candidate struct {
		index.Entry
		from *shelf.Shelf
	}
	var all []candidate
	if limit > 0 {
		limit += offset
	}
	for _, sel := range selections {
		entries, n, err := sel.entries(limit)
		if err != nil {
			return nil, 0, err
		}
		for _, e := range entries {
			all = append(all, candidate{e, sel.shelf})
		}
		total += n
	}
	order.Sort(all, func(a, b candidate) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.Path, b.Path)) })
	if limit != 0 {
		all = all[:max(0, min(limit, len(all)))]
	}
	for _, c := range all[min(offset, len(all)):] {
		if n := c.from.Load(c.Entry); n != nil {
			notes = append(notes, n)
		}
	}
	return notes, total, nil
}
