package core

import (
	"bufio"
	"cmp"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/importer"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/okf"
	"github.com/kioku/kioku/core/internal/order"
	"github.com/kioku/kioku/core/internal/shelf"
	"github.com/kioku/kioku/core/layout"
)

func (k *call) export(req api.ExportRequest) (res api.ExportResult, err error) {
	res = api.ExportResult{Path: k.abs(req.Path), Format: req.Format}
	if res.Format == "" && strings.HasSuffix(req.Path, ".jsonl") {
		res.Format = api.FormatJSONL
	}
	if res.Format = cmp.Or(res.Format, api.FormatOKF); res.Format != api.FormatOKF && res.Format != api.FormatJSONL {
		return res, api.Errorf(api.Invalid, "there is no format %q; use okf or jsonl", res.Format)
	}
	if err := k.checkExportPath(req.Path); err != nil {
		return res, err
	}
	selections, err := k.listing(req.Filter)
	if err != nil {
		return res, err
	}
	k.wrote = true // the destination is not empty after a first attempt
	if res.Format == api.FormatJSONL {
		err = k.exportLines(&res, selections)
	} else {
		err = k.exportBundle(&res, selections, narrows(req.Filter))
	}
	return res, disk.Failed("write", res.Path, err)
}

// checkExportPath refuses a destination where something could be overwritten,
// or where the export would become notes itself.
func (k *call) checkExportPath(given string) error {
	if given == "" {
		return api.Errorf(api.Invalid, "the export has no destination; name a new folder or file")
	}
	path := k.abs(given)
	for _, s := range k.shelves {
		if _, inside := layout.Within(layout.Real(s.Notes), layout.Real(path)); inside {
			return api.Errorf(api.Invalid, "%s is in the %s scope's own folder; export somewhere else", path, s.Scope)
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if entries, _ := os.ReadDir(path); len(entries) > 0 || !info.IsDir() && info.Size() > 0 {
		return api.Errorf(api.Exists, "%s is not empty, and an export overwrites nothing; name a new folder or file, or remove that one", path)
	}
	return nil
}

// selected yields the notes of some selections, each followed by its conflict copies.
func (k *call) selected(selections []selection) iter.Seq2[*note.Note, error] {
	return func(yield func(*note.Note, error) bool) {
		for _, sel := range selections {
			entries, _, listErr := sel.entries(0)
			hidden, hiddenErr := sel.shelf.Hidden()
			if err := cmp.Or(listErr, hiddenErr); err != nil {
				yield(nil, err)
				return
			}
			for _, e := range entries {
				for _, path := range append([]string{e.Path}, hidden.Copies[e.Path]...) {
					n, err := sel.shelf.Read(path)
					if (n != nil || err != nil) && !yield(n, cmp.Or(err, k.ctx.Err())) {
						return
					}
				}
			}
		}
	}
}

// exported yields the selected notes without their secrets. Where two scopes
// have the same key, the later note gets its scope added to its path.
func (k *call) exported(selections []selection) iter.Seq2[*note.Note, error] {
	return func(yield func(*note.Note, error) bool) {
		taken := map[string]bool{}
		for n, err := range k.selected(selections) {
			if err != nil {
				yield(nil, err)
				return
			}
			out := n.Masked()
			if out != n {
				k.notice("%s holds a secret, which is redacted in the export", n.Name())
			}
			for taken[keys.Fold(out.Path)] {
				out.Path = strings.TrimSuffix(out.Path, ".md") + "-" + string(n.Scope) + ".md"
				k.notice("%s is exported as %s, since another scope has that key too", n.Name(), out.Path)
			}
			taken[keys.Fold(out.Path)] = true
			if !yield(out, nil) {
				return
			}
		}
	}
}

func (k *call) exportLines(res *api.ExportResult, selections []selection) (err error) {
	if err := os.MkdirAll(filepath.Dir(res.Path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(res.Path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() {
		if err = cmp.Or(err, f.Close()); err != nil {
			_ = os.Truncate(res.Path, 0) // half an export must not pass for a backup
		}
	}()
	w := bufio.NewWriter(f)
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	for n, err := range k.exported(selections) {
		if err != nil {
			return err
		}
		d := n.Describe()
		line := importer.Note{
			ID: d.ID, Key: keys.FromPath(n.Path), Category: d.Category, Title: d.Title, Content: n.Text.Body, Description: d.Description,
			Type: d.Type, Tags: d.Tags, Status: d.Status, By: d.By, Created: d.Created, Updated: d.Updated, Fields: n.OtherFields(),
		}
		if !strings.Contains(withoutNamespace(line.Key), "/") {
			line.Category = "" // or an import would put the note in that folder
		}
		if err := enc.Encode(line); err != nil {
			return err
		}
		res.Notes++
	}
	return w.Flush()
}

// exportBundle writes the notes, their assets and fresh views. A filtered export
// carries only the assets that its notes link to.
func (k *call) exportBundle(res *api.ExportResult, selections []selection, filtered bool) error {
	if err := disk.MkdirAll(res.Path, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(res.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	b := disk.NewBatch(root, ".", batchSize)
	defer b.Discard()

	var items []okf.ViewItem
	linked := map[string]bool{}
	for n, err := range k.exported(selections) {
		if err == nil {
			err = b.Add(disk.File{Path: n.Path, Data: n.Data, Perm: 0o644, Modified: n.Info.Modified})
		}
		if err != nil {
			return err
		}
		items = append(items, shelf.ViewItem(index.Entry{Path: n.Path, Title: n.Text.Title, Description: n.Text.Description, Updated: n.Updated()}))
		if filtered {
			for _, l := range n.Links() {
				linked[l.Path], linked[l.Dest] = true, true
			}
		}
		res.Notes++
		if res.Notes%batchSize == 0 {
			api.Emit(k.ctx, api.Event{Task: "exporting", Done: res.Notes})
		}
	}
	for f := range k.assets(selections, func(path string) bool { return !filtered || linked[path] || linked[filepath.Base(path)] }) {
		if err := b.Add(f); err != nil {
			return err
		}
		res.Assets++
	}

	order.Sort(items, func(a, b okf.ViewItem) int { return b.Updated.Compare(a.Updated) })
	items = items[:min(len(items), shelf.MaxViewItems)]
	for name, data := range map[string][]byte{okf.IndexFile: okf.IndexView(items, res.Notes, nil), okf.LogFile: okf.LogView(items, res.Notes)} {
		if err := b.Add(disk.File{Path: name, Data: data, Perm: 0o644}); err != nil {
			return err
		}
	}
	return b.Commit(nil, nil)
}

// assets yields the wanted files of the selections' shelves that are not notes.
func (k *call) assets(selections []selection, wanted func(path string) bool) iter.Seq[disk.File] {
	return func(yield func(disk.File) bool) {
		taken := map[string]bool{}
		for _, sel := range selections {
			dir, _ := sel.shelf.Dir() // a selection's shelf is open
			for _, path := range dir.Scan().Assets {
				if !isAsset(path) || !wanted(path) || taken[path] {
					continue
				}
				taken[path] = true
				data, info, err := dir.Read(path, importer.MaxAsset)
				if err != nil {
					k.notice("%v", disk.Failed("read", dir.Abs(path), err))
				} else if !yield(disk.File{Path: path, Data: data, Perm: 0o644, Modified: info.Modified}) {
					return
				}
			}
		}
	}
}
