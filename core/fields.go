package core

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/cite"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/okf"
	"github.com/kioku/kioku/core/internal/secret"
)

// maxRefs bounds the code that one note cites.
const maxRefs = 64

// An input is some text of a request, with what the user calls it.
type input struct{ name, text string }

// inputs lists all the text in f.
func inputs(f api.Fields) []input {
	in := []input{
		{"title", deref(f.Title)},
		{"content", deref(f.Content)},
		{"description", deref(f.Description)},
		{"type", deref(f.Type)},
		{"status", deref(f.Status)},
		{"stale_after", deref(f.StaleAfter)},
		{"tags", strings.Join(f.Tags, "\n")},
		{"references", strings.Join(f.Refs, "\n")},
	}
	if len(f.Extra) > 0 {
		// Each value is checked alone, and then all beside their names.
		note.MapStrings(f.Extra, func(s string) string {
			in = append(in, input{"extra fields", s})
			return s
		})
		all, _ := json.MarshalIndent(f.Extra, "", " ") // what cannot be written is refused later
		in = append(in, input{"extra fields", string(all)})
	}
	return in
}

func deref[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// screen refuses input that is too large, is not text, or holds a secret. If
// secrets are allowed and there is one, it returns the field that records so.
func screen(in []input, allowSecrets bool) (mark []okf.Field, err error) {
	var allowed []string
	for _, in := range in {
		if len(in.text) > api.MaxNote {
			return nil, errTooLarge("the " + in.name)
		}
		if !utf8.ValidString(in.text) || strings.ContainsRune(in.text, 0) {
			return nil, api.Errorf(api.Invalid, "the %s is not UTF-8 text; convert it and try again", in.name)
		}
		switch found := secret.Find(in.text); {
		case len(found) == 0:
		case allowSecrets:
			allowed = append(allowed, note.SecretMarks(in.text)...)
			mark = []okf.Field{{Key: note.FieldAllowSecrets, Value: allowed}}
		default:
			return nil, api.Errorf(api.Secret, "line %d of the %s looks like a secret (%s), so nothing was saved; take it out, or say where it is kept instead",
				found[0].Line, in.name, found[0].Kind)
		}
	}
	return mark, nil
}

func errTooLarge(what string) error {
	return api.Errorf(api.TooLarge, "%s is over a note's limit of %s; split it into several notes", what, disk.Size(api.MaxNote))
}

// frontmatter turns a request's fields into a file's, in the order that a new
// file has them.
func (k *call) frontmatter(f api.Fields) (fields []okf.Field, err error) {
	set := func(key string, value any) { fields = append(fields, okf.Field{Key: key, Value: value}) }
	if f.Type != nil {
		set("type", cmp.Or(strings.TrimSpace(*f.Type), note.DefaultType))
	}
	if f.Title != nil {
		set("title", strings.TrimSpace(*f.Title))
	}
	if f.Description != nil {
		set("description", *f.Description)
	}
	if f.Tags != nil {
		set("tags", cleanTags(f.Tags))
		set(note.FieldKeywords, nil)
	}
	if f.Status != nil {
		status, ok := okf.ParseStatus(*f.Status)
		if !ok {
			return nil, api.Errorf(api.Invalid, "there is no status %q; use draft, stable or deprecated", *f.Status)
		}
		set("status", string(status))
		if status != okf.Deprecated {
			set("superseded_by", nil)
			set(note.FieldSupersededBy, nil)
		}
	}
	if f.StaleAfter != nil {
		at, ok := okf.ParseTime(*f.StaleAfter)
		if !ok && *f.StaleAfter != "" {
			return nil, api.Errorf(api.Invalid, "stale_after %q is not a time; write it as 2027-06-30 or 2027-06-30T12:00:00+09:00", *f.StaleAfter)
		}
		set("stale_after", at)
	}
	for _, key := range slices.Sorted(maps.Keys(f.Extra)) {
		if key == "generated" || strings.HasPrefix(key, note.FieldPrefix) {
			return nil, api.Errorf(api.Invalid, "the field %s is kioku's to set; leave it out", key)
		}
		set(key, f.Extra[key])
	}
	if f.Pinned != nil {
		set(note.FieldPinned, flag(*f.Pinned))
	}
	if f.Refs != nil {
		refs, err := k.cite(f.Refs)
		if err != nil {
			return nil, err
		}
		set(note.FieldRefs, note.RefsValue(refs))
	}
	return fields, nil
}

// flag is the value of a field that is either true or absent.
func flag(on bool) any {
	if on {
		return true
	}
	return nil
}

// cleanTags drops empty tags, and repeats in any case.
func cleanTags(tags []string) (clean []string) {
	seen := map[string]bool{"": true}
	for _, tag := range tags {
		tag = strings.TrimSpace(tag)
		if folded := keys.Fold(tag); !seen[folded] {
			seen[folded] = true
			clean = append(clean, tag)
		}
	}
	return clean
}

// cite fingerprints the code that specs name.
func (k *call) cite(specs []string) (refs []cite.Ref, err error) {
	if len(specs) > maxRefs {
		return nil, api.Errorf(api.TooLarge, "a note may have at most %d references; use a glob, or split the note", maxRefs)
	}
	for _, spec := range specs {
		tree, err := k.code()
		if err != nil {
			return nil, err
		}
		ref, err := tree.Cite(spec)
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// about returns the fields that tie a note's new text to this project: the
// files that it mentions and, where its scope does not tell, the project's name.
func (k *call) about(scope api.Scope, text string, cites bool) []okf.Field {
	tree, err := k.code()
	if err != nil {
		return nil // outside a project, text mentions no files
	}
	mentions := tree.Mentions(text)
	fields := []okf.Field{{Key: note.FieldMentions, Value: mentions}}
	if scope == api.User && (cites || len(mentions) > 0) {
		fields = append(fields, okf.Field{Key: note.FieldProject, Value: k.Project.Identity()})
	}
	return fields
}
