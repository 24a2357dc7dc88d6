package index

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/kioku/kioku/core/internal/analysis"
)

// A View is one state of an index, seen through a filter. Other processes'
// commits do not change it. It must be closed before the index is updated.
type View struct {
	x   *Index
	end func()

	classes      []bool // which pass
	labelled     Set    // which records pass by their labels; nil if all do
	timed        bool   // the filter has one of these:
	since, until int64
	dueBy        int64

	err error // the first failure to read details
}

// View returns the newest state of the index, or within [Index.Update] the
// state so far.
func (x *Index) View(ctx context.Context, f Filter) (*View, error) {
	end, err := x.begin(ctx, `BEGIN`)
	if err != nil {
		return nil, err
	}
	v := &View{
		x: x, end: end, classes: make([]bool, len(x.classes)),
		timed: !f.Since.IsZero() || !f.Until.IsZero() || !f.DueBy.IsZero(),
		since: micros(f.Since, -never), until: micros(f.Until, never), dueBy: micros(f.DueBy, never),
	}
	for n := 1; n < len(x.classes); n++ {
		if c := x.classes[n]; f.Class == nil {
			v.classes[n] = !c.Hidden
		} else {
			v.classes[n] = f.Class(c)
		}
	}
	for _, labels := range f.Labels {
		if err := v.require(labels); err != nil {
			end()
			return nil, err
		}
	}
	return v, nil
}

// require narrows v to the records that have one of the labels.
func (v *View) require(labels []string) error {
	var ids []ID
	for _, label := range labels {
		postings, err := v.x.postings(labelToken(label), All)
		if err != nil {
			return err
		}
		for _, p := range postings {
			if v.labelled == nil || v.labelled.Has(p.ID()) {
				ids = append(ids, p.ID())
			}
		}
	}
	v.labelled = v.NewSet()
	for _, id := range ids {
		v.labelled.Add(id)
	}
	return nil
}

// Close ends the view.
func (v *View) Close() { v.end() }

// Err reports a failure of the methods that return no error. Their results are
// of no use if there has been one.
func (v *View) Err() error { return v.err }

// details is [Index.detailsOf], for the methods that return no error.
func (v *View) details(id ID) *details {
	if all := v.x.chunks[id/chunkLen].details; all != nil {
		return &all[id%chunkLen]
	}
	d, err := v.x.detailsOf(id)
	if err != nil {
		v.err = cmp.Or(v.err, err)
		return new(details)
	}
	return d
}

// Passes reports whether a record is there and passes the filter.
func (v *View) Passes(id ID) bool {
	return v.classes[v.x.classOf[id]] && (v.labelled == nil || v.labelled.Has(id)) && (!v.timed || v.inTime(id))
}

func (v *View) inTime(id ID) bool {
	d := v.details(id)
	return v.since <= d.updated && d.updated < v.until && d.due <= v.dueBy
}

// Passing returns the records that pass the filter, in no fixed order.
func (v *View) Passing() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		if v.labelled != nil {
			for id := range v.labelled.All() {
				if v.Passes(id) && !yield(id) {
					return
				}
			}
			return
		}
		// The newest tend to come first this way, which spares a picker work.
		for id, class := range slices.Backward(v.x.classOf) {
			if v.classes[class] && (!v.timed || v.inTime(ID(id))) && !yield(ID(id)) {
				return
			}
		}
	}
}

// Size returns the number of notes and their total length, whatever the filter.
func (v *View) Size() (notes int, length int64) {
	return v.x.state.Files - v.x.state.Hidden, v.x.length
}

// IDs returns a number above every ID.
func (v *View) IDs() int { return v.x.ids() }

// Length returns the number of words in a record, up to [MaxLength].
func (v *View) Length(id ID) int { return int(v.x.lengths[id]) }

// Updated returns when a record was updated.
func (v *View) Updated(id ID) time.Time { return time.UnixMicro(v.details(id).updated) }

// Classes returns the classes that records have had. The caller must not change it.
func (v *View) Classes() []Class { return v.x.classes }

// ClassOf returns the place of a record's class in [View.Classes].
func (v *View) ClassOf(id ID) int { return int(v.x.classOf[id]) }

// Has reports whether a record's text has all the symbols of p.
func (v *View) Has(id ID, p analysis.Punctuation) bool {
	return p == 0 || v.details(id).punctuation&p == p
}

// Postings returns the postings of a term by ascending ID, whatever the filter.
// If there are more than limit, it may stop at any number above limit. The
// caller must not change the result, or keep it beyond the view.
func (v *View) Postings(term string, limit int) ([]Posting, error) {
	return v.x.postings(term, limit)
}

// PrefixPostings is like [View.Postings] for all terms that begin with prefix, a
// folded word. A record may appear once for each level of frequency.
func (v *View) PrefixPostings(prefix string) ([]Posting, error) {
	return v.x.postings(prefix+"*", All)
}
