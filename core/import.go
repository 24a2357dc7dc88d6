package core

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/importer"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/parallel"
	"github.com/kioku/kioku/core/internal/shelf"
	"github.com/kioku/kioku/core/layout"
)

const (
	batchBytes = 8 << 20
	maxDetails = 1000
	maxPreview = 20
)

// Reasons to skip a record.
const (
	skipPresent = "already here"
	skipDeleted = "deleted here since an earlier import"
	skipDiffers = "here already with other content, which was kept"
)

// An importing is an import under way. Every format takes this one path:
// records are converted, checked against the store and written, in batches.
type importing struct {
	*call
	req    api.ImportRequest
	res    api.ImportResult
	target *shelf.Shelf
	// stocked are the shelves that had notes when the import began.
	stocked []*shelf.Shelf
	// added holds this import's own ids and folded names, which the index may not have yet.
	added map[string]bool
	// deleted holds the ids of the notes that someone has deleted.
	deleted map[string]bool
	// retired pairs the id of each superseded note with its replacement's.
	retired [][2]string
}

func (k *call) importNotes(req api.ImportRequest) (api.ImportResult, error) {
	im := importing{call: k, req: req, added: map[string]bool{}, deleted: map[string]bool{}}
	im.res = api.ImportResult{Project: k.Project.Root, Scopes: map[api.Scope]int{}, Reasons: map[string]int{}, Details: []string{}}
	source, err := im.open()
	if err != nil {
		return im.res, err
	}
	im.res.Format = source.Format

	// The next batch is read and converted while one is being written.
	batches, stop := make(chan []*incoming), make(chan struct{})
	var reader sync.WaitGroup
	defer reader.Wait()
	defer close(stop)
	reader.Go(func() {
		defer close(batches)
		for batch := range inBatches(source.Records) {
			select {
			case batches <- slices.Collect(parallel.Map(batch, im.convert)):
			case <-stop:
				return
			}
		}
	})
	for batch := range batches {
		if err := im.add(batch); err != nil {
			return im.res, err
		}
	}
	if err := k.ctx.Err(); err != nil || req.DryRun {
		return im.res, err
	}
	return im.res, im.finish()
}

// A reading is a record of a source, or the reason that it could not be read.
type reading struct {
	importer.Record
	err error
}

// inBatches groups records, within a bound on their number and one on their size.
func inBatches(records iter.Seq2[importer.Record, error]) iter.Seq[[]reading] {
	return func(yield func([]reading) bool) {
		var batch []reading
		size := 0
		for r, err := range records {
			batch = append(batch, reading{r, err})
			switch {
			case r.File != nil:
				size += len(r.File.Data)
			case r.Note != nil:
				size += len(r.Note.Content)
			}
			if len(batch) == batchSize || size >= batchBytes {
				if !yield(batch) {
					return
				}
				batch, size = nil, 0
			}
		}
		yield(batch)
	}
}

// open checks the request and recognises its source.
func (im *importing) open() (source importer.Source, err error) {
	if im.req.Path == "" {
		return source, api.Errorf(api.Invalid, "there is nothing to import; name a file or a folder")
	}
	if im.req.Prefix = strings.TrimSuffix(im.req.Prefix, "/"); im.req.Prefix != "" {
		_, screenErr := screen([]input{{"prefix", im.req.Prefix}}, false)
		if _, err := keys.Clean(im.req.Prefix); screenErr != nil || err != nil {
			return source, cmp.Or(screenErr, err)
		}
	}
	if im.target, err = im.shelf(cmp.Or(im.req.Scope, im.DefaultScope)); err != nil {
		return source, err
	}
	path := im.abs(im.req.Path)
	if _, inside := layout.Within(layout.Real(im.target.Notes), layout.Real(path)); inside {
		return source, api.Errorf(api.Invalid, "%s is in the %s scope's own folder, where Markdown files are notes already; move it out to import it", path, im.target.Scope)
	}
	if source, err = importer.Open(im.ctx, path, im.env.Now().Location()); err != nil {
		return source, err
	}
	if im.req.Scope == "" {
		im.sayIfNoProject()
	}
	for _, dir := range im.histories() {
		for _, id := range dir.Deleted() {
			im.deleted[id] = true
		}
	}
	im.stocked, err = im.readable("")
	im.stocked = slices.DeleteFunc(im.stocked, func(s *shelf.Shelf) bool { return s.Index().State().Files == 0 })
	return source, err
}

func (im *importing) skip(reason string) {
	im.res.Skipped++
	im.res.Reasons[reason]++
}

func (im *importing) fail(detail string) {
	im.res.Failed++
	im.detail(detail)
}

func (im *importing) detail(text string) {
	switch n := len(im.res.Details); {
	case n < maxDetails:
		im.res.Details = append(im.res.Details, redact(text))
	case n == maxDetails:
		im.res.Details = append(im.res.Details, fmt.Sprintf("only the first %d are named", maxDetails))
	}
}

// add writes a batch of records.
func (im *importing) add(batch []*incoming) error {
	if err := im.ctx.Err(); err != nil {
		return err
	}
	byShelf := map[*shelf.Shelf][]*incoming{}
	for _, in := range batch {
		switch {
		case in.err != nil:
			im.fail(in.err.Error())
		case in.skip != "":
			im.skip(in.skip)
		default:
			byShelf[in.shelf] = append(byShelf[in.shelf], in)
		}
	}
	for _, s := range im.shelves {
		if len(byShelf[s]) == 0 {
			continue
		}
		if err := im.addTo(s, byShelf[s]); err != nil {
			return err
		}
	}
	api.Emit(im.ctx, api.Event{Task: "importing", Done: im.res.Added + im.res.Skipped + im.res.Failed})
	return nil
}

func (im *importing) addTo(s *shelf.Shelf, batch []*incoming) error {
	if !im.req.DryRun {
		if err := im.lock(s); err != nil {
			return err
		}
		defer s.Unlock()
	}
	var changes []shelf.Change
	for _, in := range batch {
		reason, err := im.place(in)
		switch {
		case errors.As(err, new(*api.Error)):
			im.fail(in.where + ": " + err.Error())
		case err != nil:
			return err
		case reason != "":
			im.skip(reason)
			if reason == skipDiffers {
				im.detail(fmt.Sprintf("%s: %s; to have both, import it with a prefix", in.where, reason))
			}
		default:
			changes = append(changes, shelf.Change{Path: in.path, Data: in.data, Old: in.old, Modified: in.modified})
			im.count(in)
		}
	}
	if im.req.DryRun || len(changes) == 0 {
		return nil
	}
	// The batch before is indexed while this one is written.
	return im.commit(s, shelf.Writing{Changes: changes, Release: true, Indexing: shelf.WhenAsked, Meanwhile: func() { s.Absorb(im.ctx) }})
}

// count records that in is being added.
func (im *importing) count(in *incoming) {
	im.added[takenName(in.shelf, in.path)] = true
	if in.redacted != "" {
		im.res.Redacted++
		im.detail(fmt.Sprintf("%s: redacted %s", in.where, in.redacted))
	}
	if in.asset {
		im.res.Assets++
		return
	}
	im.added[in.id] = true
	im.res.Added++
	im.res.Scopes[in.shelf.Scope]++
	if in.successor != "" {
		im.retired = append(im.retired, [2]string{in.id, in.successor})
	}
	if im.req.DryRun && len(im.res.Preview) < maxPreview {
		im.res.Preview = append(im.res.Preview, string(in.shelf.Scope)+":"+keys.FromPath(in.path))
	}
}

func takenName(s *shelf.Shelf, path string) string { return string(s.Scope) + ":" + keys.Fold(path) }

// finish indexes what was written, and then gives superseded notes the paths of
// their replacements, which are known only now.
func (im *importing) finish() error {
	for _, s := range im.shelves {
		s.Absorb(im.ctx)
		s.End() // so that it is refreshed again, and has its short cut ready for the next call
	}
	shelves, err := im.readable("")
	if err != nil {
		return err
	}
	for _, s := range shelves {
		if added := im.res.Scopes[s.Scope]; added > batchSize {
			_ = s.Index().FinishJoins(im.ctx, added) // a page for each note is ample; without it, searches are only slower
		}
	}
	for _, pair := range im.retired {
		old, oldErr := byID(shelves, pair[0])
		next, nextErr := byID(shelves, pair[1])
		if err := cmp.Or(oldErr, nextErr); err != nil {
			return err
		}
		if old == nil || next == nil {
			continue
		}
		if err := im.hold(&old); err != nil {
			return err
		}
		data, err := im.revise(old, revision{fields: supersededBy(next)})
		if err != nil {
			return err
		}
		if err := im.write(im.home(old), shelf.Change{Path: old.Path, Data: data, Old: old, Forget: true}); err != nil {
			return err
		}
	}
	return nil
}
