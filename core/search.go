package core

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/briefing"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/importer"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/okf"
	"github.com/kioku/kioku/core/internal/order"
	"github.com/kioku/kioku/core/internal/search"
)

const (
	defaultLimit = 10
	snippetSize  = 160
)

// Two categories hold records of what happened, not knowledge that someone
// chose to keep.
const (
	systemCategory        = "system"
	conversationsCategory = importer.ConversationCategory
)

func isRecord(category string) bool {
	return category == systemCategory || category == conversationsCategory
}

// weight ranks a note below a current, curated one of equal relevance.
func weight(c index.Class) float64 {
	w := 1.0
	if c.Status == string(okf.Deprecated) {
		w *= 0.7
	}
	if isRecord(c.Category) {
		w *= 0.75
	}
	return w
}

// A match is a hit, before it is described.
type match struct {
	api.Hit
	note *note.Note
}

func (k *call) search(req api.SearchRequest) (api.SearchResult, error) {
	res := api.SearchResult{Hits: []api.Hit{}}
	if len(req.Query) > api.MaxQuery {
		return res, api.Errorf(api.TooLarge, "the query is over the limit of %s; keep its key words", disk.Size(api.MaxQuery))
	}
	if err := checkPage(req.Offset, req.Limit); err != nil {
		return res, err
	}
	end := req.Offset + cmp.Or(req.Limit, defaultLimit)
	if req.TagsOnly {
		req.Tags, req.Query = slices.Concat(req.Tags, []string{req.Query}, strings.Fields(strings.ReplaceAll(req.Query, ",", " "))), ""
	}
	find := k.relevant
	if strings.TrimSpace(req.Query) == "" {
		find = k.recent
	}
	matches, err := find(req, end)
	if err != nil {
		return res, err
	}

	matches = matches[min(req.Offset, len(matches)):min(end, len(matches))]
	res.Hits = slices.Grow(res.Hits, len(matches))
	for _, m := range matches {
		if m.Note, err = k.describe(m.note); err != nil {
			return res, err
		}
		if m.Snippet == "" {
			m.Snippet = briefing.Excerpt(cmp.Or(m.note.Text.Description, m.note.Text.Body), snippetSize)
		}
		if req.Full {
			m.Content = m.note.Text.Body
		}
		res.Hits = append(res.Hits, m.Hit)
	}
	// Among equal matches, which come newest first, the current go before the rest.
	order.Sort(res.Hits, func(a, b api.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), doubt(a)-doubt(b)) })
	return res, nil
}

// doubt grades how far a ranked hit is known to be out of date. Mere age does
// not count, and a list, which has no scores, stays in order of time.
func doubt(h api.Hit) int {
	switch {
	case h.Score == 0:
		return 0
	case h.Status == string(okf.Deprecated):
		return 2
	case slices.ContainsFunc(h.Stale, func(s api.Stale) bool { return s.Reason != api.StaleAge }):
		return 1
	}
	return 0
}

func (k *call) recent(req api.SearchRequest, limit int) (matches []match, err error) {
	selections, err := k.listing(req.Filter)
	if err != nil {
		return nil, err
	}
	notes, _, err := newest(selections, 0, limit)
	for _, n := range notes {
		matches = append(matches, match{note: n})
	}
	return matches, err
}

func (k *call) relevant(req api.SearchRequest, limit int) (matches []match, err error) {
	selections, err := k.selections(req.Filter)
	if err != nil {
		return nil, err
	}
	hits, err := search.Find(k.ctx, sources(selections), search.Query{Text: req.Query, Limit: limit, Now: k.env.Now(), Weight: weight})
	if err != nil {
		return nil, err
	}
	matches = make([]match, 0, len(hits))
	for _, hit := range hits {
		if n := selections[hit.Source].shelf.Load(hit.Entry); n != nil {
			score := math.Round(hit.Score*1e4) / 1e4
			matches = append(matches, match{api.Hit{Snippet: hit.Snippet, Highlights: hit.Highlights, Score: score}, n})
		}
	}
	if narrows(req.Filter) || req.Scope != "" {
		return matches, nil // a replacement might not pass the filter; the hit names it
	}
	return k.leadToSuccessors(matches)
}

// leadToSuccessors puts the current replacement of each superseded match ahead
// of it.
func (k *call) leadToSuccessors(matches []match) ([]match, error) {
	for i := 0; i < len(matches); i++ {
		old := matches[i]
		line, err := k.lineage(old.note)
		if err != nil {
			return nil, err
		}
		current := match{api.Hit{Replaces: old.note.Key}, line[len(line)-1]}
		at := slices.IndexFunc(matches, func(m match) bool { return m.note.Name() == current.note.Name() })
		if at >= 0 && at <= i {
			continue
		}
		if at > i {
			current = matches[at]
			matches = slices.Delete(matches, at, at+1)
		}
		current.Score = old.Score
		matches = slices.Insert(matches, i, current)
		i++
	}
	return matches, nil
}
