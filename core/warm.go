package core

import "github.com/kioku/kioku/core/api"

// The newest notes are the likeliest hits. So many of each scope are read ahead.
const (
	aheadNotes = 400
	aheadBytes = 512 << 10
)

func (k *call) warm(api.Origin) (res struct{}, err error) {
	selections, err := k.selections(api.Filter{})
	if err != nil {
		return res, err
	}
	title := ""
	for _, sel := range selections {
		if err := sel.shelf.Watch(k.ctx); err != nil {
			return res, err
		}
		if err := sel.shelf.Index().Tidy(k.ctx); err != nil {
			return res, err
		}
		entries, _, err := sel.entries(aheadNotes)
		if err != nil {
			return res, err
		}
		for room := aheadBytes; len(entries) > 0 && room > 0; entries = entries[1:] {
			if err := k.ctx.Err(); err != nil {
				return res, err
			}
			if n := sel.load(entries[0]); n != nil {
				title, room = n.Text.Title, room-len(n.Page().Folded)
			}
		}
	}
	// A first search pages in its code, and prepares its statements. Part of a
	// word, as of "example", takes other ones than whole words do.
	for _, query := range []string{title, "xamp"} {
		if _, err := k.relevant(api.SearchRequest{Query: query}, defaultLimit); err != nil {
			return res, err
		}
	}
	return res, nil
}
