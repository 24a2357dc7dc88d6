package core

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/cite"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/okf"
)

func (k *call) edit(req api.EditRequest) (api.WriteResult, error) {
	more := []input{{"text to append", req.Append}, {"category", req.Category}, {"file", req.Source}}
	mark, err := screen(append(inputs(req.Fields), more...), req.AllowSecrets)
	if err != nil {
		return api.WriteResult{}, err
	}
	fields, err := k.frontmatter(req.Fields)
	if err != nil {
		return api.WriteResult{}, err
	}
	if len(fields) == 0 && req.Content == nil && req.Append+req.Category+req.Source+req.Version == "" {
		return api.WriteResult{}, api.Errorf(api.Invalid, "the edit changes nothing; give new content, text to append, or a field")
	}
	old, err := k.acquire(req.NoteRequest)
	if err != nil {
		return api.WriteResult{}, err
	}
	if err := k.checkVersion(old, req.Version); err != nil {
		return api.WriteResult{}, err
	}

	base, r := old, revision{fields: append(fields, mark...), body: req.Content}
	if req.Source != "" && !bytes.Equal([]byte(req.Source), okf.UTF8(old.Data)) {
		base, r.always = old.With([]byte(req.Source)), true
	}
	if req.Append != "" {
		r.body = new(appendLine(*cmp.Or(req.Content, &base.Doc.Body), req.Append))
	}
	data, err := k.change(base, req.Fields, r)
	if err != nil {
		return api.WriteResult{}, err
	}
	if req.Category == "" || req.Category == keys.Category(old.Key) {
		return k.replace(old, data)
	}
	key, err := keys.Compose(keys.Namespace(old.Key), req.Category, withinCategory(old.Key))
	if err != nil {
		return api.WriteResult{}, err
	}
	return k.relocate(old, data, key)
}

func appendLine(body, text string) string {
	if body == "" || strings.HasSuffix(body, "\n") {
		return body + text
	}
	return body + "\n" + text
}

// withinCategory returns a key without its namespace and its category.
func withinCategory(key string) string {
	return strings.TrimPrefix(withoutNamespace(key), keys.Category(key)+"/")
}

func (k *call) checkVersion(n *note.Note, version string) error {
	if version == "" || version == n.Version() {
		return nil
	}
	return k.refuse(api.Changed, []*note.Note{n}, "%s has changed since it was read, and is now at version %s; read it again and redo the edit", n.Name(), n.Version())
}

// update makes a caller's revision to a held note, and writes it.
func (k *call) update(old *note.Note, given api.Fields, r revision) (api.WriteResult, error) {
	data, err := k.change(old, given, r)
	if err != nil {
		return api.WriteResult{}, err
	}
	if old.Deprecated() && given.Status == nil {
		k.notice("%s is deprecated; if it holds again, set its status to stable", old.Name())
	}
	return k.replace(old, data)
}

// change returns n's file with a caller's revision made. given is what the
// revision's fields came from.
func (k *call) change(n *note.Note, given api.Fields, r revision) ([]byte, error) {
	title, body := *cmp.Or(given.Title, &n.Doc.Title), *cmp.Or(r.body, &n.Doc.Body)
	if len(given.Refs) > 0 || k.owns(n) && (r.always || body != n.Doc.Body) {
		r.fields = slices.Concat(r.fields, k.about(n.Scope, title+"\n"+body, len(given.Refs) > 0))
	}
	if given.Tags == nil && (r.always || title != n.Doc.Title || !strings.HasPrefix(body, n.Doc.Body)) {
		tags, err := k.retag(n, title, body)
		if err != nil {
			return nil, err
		}
		r.fields = slices.Concat(r.fields, tags)
	}
	r.touch = true
	data, err := k.revise(n, r)
	if err == nil && (given.Type != nil || len(given.Extra) > 0) {
		err = k.conform(n.Path, n.Data, data)
	}
	return data, err
}

func (k *call) verify(req api.NoteRequest) (api.WriteResult, error) {
	n, err := k.acquire(req)
	if err != nil {
		return api.WriteResult{}, err
	}
	// A verification counts only from the last change on, whatever our clock says.
	at := k.now()
	if at.Before(n.Doc.Generated.At) {
		at = n.Doc.Generated.At
	}
	stamp := okf.Stamp{By: k.actor, At: at}
	r := revision{fields: []okf.Field{n.Doc.AppendTo("verified", stamp)}}
	if len(n.Doc.Verified) >= maxVerified {
		r.fields[0] = okf.Field{Key: "verified", Value: latestByActor(append(slices.Clone(n.Doc.Verified), stamp))}
	}

	var changes []string
	if len(n.Refs) > 0 && k.owns(n) {
		var refs []cite.Ref
		if refs, changes, err = k.renew(n.Refs); err != nil {
			return api.WriteResult{}, err
		}
		r.fields = append(r.fields, okf.Field{Key: note.FieldRefs, Value: note.RefsValue(refs)})
	}
	data, err := k.revise(n, r)
	if err != nil {
		return api.WriteResult{}, err
	}
	res, err := k.replace(n, data)
	res.Action, res.Changes = api.Verified, changes
	if slices.ContainsFunc(res.Stale, func(s api.Stale) bool { return s.Reason == api.StaleExpired }) {
		k.notice("%s is still past its stale_after; edit that to a later date, or clear it", n.Name())
	}
	return res, err
}

// maxVerified is the length at which a note's verifications are cut down to
// each actor's latest, before they can fill its frontmatter.
const maxVerified = 50

func latestByActor(stamps []okf.Stamp) []okf.Stamp {
	return slices.DeleteFunc(slices.Clone(stamps), func(s okf.Stamp) bool {
		return slices.ContainsFunc(stamps, func(later okf.Stamp) bool { return later.By == s.By && later.At.After(s.At) })
	})
}

// renew fingerprints cited code again, and says which references have moved.
func (k *call) renew(refs []cite.Ref) (renewed []cite.Ref, changes []string, err error) {
	tree, err := k.code()
	if err != nil {
		return nil, nil, err
	}
	for _, old := range refs {
		ref, err := tree.Renew(old)
		if err != nil {
			return nil, nil, err
		}
		renewed = append(renewed, ref)
		if ref.Lines != old.Lines {
			changes = append(changes, fmt.Sprintf("%s is now %s", old, ref))
		}
	}
	return renewed, changes, nil
}
