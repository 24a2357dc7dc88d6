package core

import (
	"cmp"
	"strings"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/order"
)

func (k *call) list(req api.ListRequest) (api.ListResult, error) {
	res := api.ListResult{Notes: []api.Note{}}
	if err := checkPage(req.Offset, req.Limit); err != nil {
		return res, err
	}
	selections, err := k.listing(req.Filter)
	if err != nil {
		return res, err
	}
	notes, total, err := newest(selections, req.Offset, req.Limit)
	if err != nil {
		return res, err
	}
	res.Total = total
	for _, n := range notes {
		d, err := k.describe(n)
		if err != nil {
			return res, err
		}
		res.Notes = append(res.Notes, d)
	}
	return res, nil
}

func checkPage(offset, limit int) error {
	const maxPage = 1 << 30
	if min(offset, limit) < 0 || max(offset, limit) >= maxPage {
		return api.Errorf(api.Invalid, "the limit and the offset must be from 0 to %d", maxPage-1)
	}
	return nil
}

// listing is selections for a list. The index knows for sure when a note that
// cites no code is stale, so only the others need their files read.
func (k *call) listing(f api.Filter) ([]selection, error) {
	selections, err := k.selections(f)
	if !f.Stale || needsFiles(f) {
		return selections, err
	}
	sure := narrow(selections, func(c index.Class) bool { return !c.Cites })
	for i := range sure {
		sure[i].keep = nil
	}
	return append(sure, narrow(selections, func(c index.Class) bool { return c.Cites })...), err
}

func (k *call) stats(req api.CountRequest) (api.StatsResult, error) {
	res, err := k.tally(req.Scope)
	if err != nil {
		return res, err
	}
	stale, err := k.listing(api.Filter{Scope: req.Scope, Stale: true})
	if err != nil {
		return res, err
	}
	_, res.Stale, err = newest(stale, 0, -1)
	return res, err
}

// tally counts notes by what the index knows of them.
func (k *call) tally(scope api.Scope) (api.StatsResult, error) {
	res := api.StatsResult{Project: k.Project.Root, Scopes: map[api.Scope]int{}, Categories: map[string]int{}, Statuses: map[string]int{}}
	shelves, err := k.readable(scope)
	if err != nil {
		return res, err
	}
	covered, _ := k.covered(scope) // readable has accepted the scope
	for _, s := range covered {
		res.Scopes[s.Scope] = 0
	}
	for _, s := range shelves {
		classes, err := s.Index().Classes(index.Filter{})
		if err != nil {
			return res, err
		}
		for class, n := range classes {
			res.Notes += n
			res.Scopes[s.Scope] += n
			res.Categories[class.Category] += n
			res.Statuses[class.Status] += n
		}
	}
	return res, nil
}

func (k *call) categories(req api.CountRequest) (api.CountResult, error) {
	all, err := k.tally(req.Scope)
	return ranked(all.Categories), err
}

func (k *call) tags(req api.CountRequest) (api.CountResult, error) {
	shelves, err := k.readable(req.Scope)
	if err != nil {
		return api.CountResult{}, err
	}
	counts := map[string]int{}
	for _, s := range shelves {
		labels, err := s.Index().LabelCounts(note.TagPrefix)
		if err != nil {
			return api.CountResult{}, err
		}
		for label, n := range labels {
			counts[strings.TrimPrefix(label, note.TagPrefix)] += n
		}
	}
	return ranked(counts), nil
}

func ranked(counts map[string]int) api.CountResult {
	res := api.CountResult{Counts: []api.Count{}}
	for name, n := range counts {
		res.Counts = append(res.Counts, api.Count{Name: name, Count: n})
	}
	order.Sort(res.Counts, func(a, b api.Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return res
}
