// Package note gives an OKF file kioku's meaning: its id and key, the fields
// that kioku adds, what the index learns of it, and when it is stale.
package note

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/cite"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/okf"
)

// DefaultType is the OKF type of a note that was given none.
const DefaultType = "Agent Memory"

// The frontmatter keys that kioku adds to OKF's. docs/notes.md describes them.
const (
	FieldPrefix       = "x-kioku-"
	FieldID           = FieldPrefix + "id"
	FieldCreated      = FieldPrefix + "created"
	FieldPinned       = FieldPrefix + "pinned"
	FieldRefs         = FieldPrefix + "refs"
	FieldMentions     = FieldPrefix + "mentions"
	FieldProject      = FieldPrefix + "project"
	FieldBranch       = FieldPrefix + "branch"
	FieldSupersededBy = FieldPrefix + "superseded-by"
	FieldSupersedes   = FieldPrefix + "supersedes"
	FieldKeywords     = FieldPrefix + "keywords"
	FieldNumber       = FieldPrefix + "number"
	FieldAllowSecrets = FieldPrefix + "allow-secrets"
)

// A Note is one file, as it was when it was read. It is never changed.
type Note struct {
	Scope api.Scope
	// Path is the file's name in its bundle, and Key the name that users give.
	Path, Key string
	// ID is the one in the frontmatter or, for a file that kioku has never
	// written, one that follows from its scope and key.
	ID   string
	Data []byte
	Info bundle.Info
	// Hash is the hash of Data.
	Hash uint64
	Doc  *okf.Doc
	// Text is what may be shown and indexed: it has its secrets masked.
	Text index.Text
	Refs []cite.Ref

	page *index.Page // made on first use
}

// Parse reads a note. Any bytes are a note, if perhaps a damaged one.
func Parse(scope api.Scope, file string, data []byte, info bundle.Info) *Note {
	doc := okf.Parse(data)
	n := &Note{Scope: scope, Path: file, Key: keys.FromPath(file), Data: data, Info: info, Hash: xxhash.Sum64(data), Doc: doc}
	if doc.Err != nil && doc.ConflictLine > 0 {
		doc = okf.Parse(ourSide(data)) // for the id and the title; the body keeps both sides
	}
	if n.ID = doc.String(FieldID); !keys.ValidID(n.ID) {
		n.ID = keys.DeriveID(string(scope), n.Key)
	}
	n.Key = n.Mask(n.Key)
	title := doc.Title
	if title == "" {
		title = cmp.Or(doc.Heading(), keys.Leaf(n.Key))
	}
	n.Text = index.Text{
		Title:       n.Mask(title),
		Description: n.Mask(doc.Description),
		Tags:        make([]string, len(doc.Tags)),
		Key:         tellingKey(n.Key, title),
		Body:        n.Mask(n.Doc.Body),
	}
	for i, tag := range doc.Tags {
		n.Text.Tags[i] = n.Mask(tag)
	}
	if doc.Decode(FieldRefs, &n.Refs) != nil {
		n.Refs = nil
		for _, spec := range doc.Strings(FieldRefs) {
			n.Refs = append(n.Refs, cite.Parse(spec))
		}
	}
	return n
}

// RefsValue returns the value of [FieldRefs] that reads back as refs.
func RefsValue(refs []cite.Ref) (list []any) {
	for _, r := range refs {
		var copies any
		if r.Copies > 0 {
			copies = int64(r.Copies)
		}
		list = append(list, []okf.Field{
			{Key: "path", Value: r.Path}, {Key: "lines", Value: r.Lines}, {Key: "hash", Value: r.Hash}, {Key: "copies", Value: copies},
			{Key: "above", Value: r.Above}, {Key: "below", Value: r.Below}, {Key: "files", Value: r.Files},
		})
	}
	return list
}

// tellingKey returns a key without the parts that kioku gives to any note: the
// default category, and a name that was made from the title.
func tellingKey(key, title string) string {
	folders, name := path.Split(strings.TrimPrefix(key, keys.DefaultCategory+"/"))
	if strings.HasPrefix(name, keys.Slug(title)) {
		return strings.TrimSuffix(folders, "/")
	}
	return folders + name
}

// ourSide returns a file that has git's conflict markers, with each conflict
// settled for its first side.
func ourSide(data []byte) (ours []byte) {
	theirs := false
	for line := range bytes.Lines(data) {
		switch string(line[:min(len(line), 7)]) {
		case "=======", "|||||||":
			theirs = true
		case "<<<<<<<", ">>>>>>>":
			theirs = false
		default:
			if !theirs {
				ours = append(ours, line...)
			}
		}
	}
	return ours
}

// With returns the same note, id and all, with other bytes in its file.
func (n *Note) With(data []byte) *Note {
	other := Parse(n.Scope, n.Path, data, n.Info)
	other.ID = n.ID
	return other
}

// HasOwnID reports whether the id is written in the file.
func (n *Note) HasOwnID() bool { return n.Doc.String(FieldID) == n.ID }

// OtherFields returns the frontmatter that [Note.Describe] and the id do not
// cover, with its secrets masked.
func (n *Note) OtherFields() map[string]any {
	return n.Masked().Doc.OtherFields(FieldID, FieldCreated)
}

// Page returns the text for a search to read. It is not safe for concurrent use.
func (n *Note) Page() *index.Page {
	if n.page == nil {
		n.page = n.Text.Page()
	}
	return n.page
}

// Name is the note's scope:key.
func (n *Note) Name() string { return string(n.Scope) + ":" + n.Key }

// Version names the file's bytes.
func (n *Note) Version() string { return fmt.Sprintf("%012x", n.Hash>>16) }

// Updated is the time of the last meaningful change.
func (n *Note) Updated() time.Time {
	if at := n.Doc.Generated.At; !at.IsZero() {
		return at.UTC()
	}
	return n.Info.Modified.UTC().Truncate(time.Millisecond)
}

// Created is when the note was first saved.
func (n *Note) Created() time.Time {
	if at := n.Doc.Time(FieldCreated); !at.IsZero() {
		return at.UTC()
	}
	return n.Updated()
}

// Confirmed is when the note was last written or verified.
func (n *Note) Confirmed() time.Time {
	at := n.Updated()
	for _, v := range n.Doc.Verified {
		if v.At.After(at) {
			at = v.At.UTC()
		}
	}
	return at
}

// Pinned reports whether every briefing should hold the note.
func (n *Note) Pinned() bool { return n.Doc.Bool(FieldPinned) }

// Deprecated reports whether the note has been retired.
func (n *Note) Deprecated() bool { return n.Doc.Status == okf.Deprecated }

// About reports whether the note cites or mentions a file of the project, or
// a file in a folder.
func (n *Note) About(file string) bool {
	return slices.ContainsFunc(n.files(), func(r cite.Ref) bool { return r.Covers(file) })
}

func (n *Note) files() []cite.Ref {
	refs := slices.Clip(n.Refs)
	for _, name := range n.Doc.Strings(FieldMentions) {
		refs = append(refs, cite.Ref{Path: name})
	}
	return refs
}

// Describe returns what the note says of itself. The rest of an [api.Note]
// depends on the clock, the code and the other notes.
func (n *Note) Describe() api.Note {
	d := api.Note{
		ID:          n.ID,
		Key:         n.Key,
		Scope:       n.Scope,
		Title:       n.Text.Title,
		Type:        n.Mask(cmp.Or(n.Doc.Type, DefaultType)),
		Category:    keys.Category(n.Key),
		Tags:        slices.Clone(n.Text.Tags),
		Status:      n.Mask(string(n.Doc.Status)),
		Trust:       n.Doc.Trust(),
		Updated:     n.Updated(),
		Stale:       []api.Stale{},
		Description: n.Text.Description,
		Created:     n.Created(),
		By:          n.Mask(n.Doc.Generated.By),
		Pinned:      n.Pinned(),
	}
	for _, r := range n.Refs {
		d.Refs = append(d.Refs, n.Mask(r.String()))
	}
	if line := n.Doc.ConflictLine; line > 0 {
		d.Conflicts = []string{fmt.Sprintf("git conflict markers at line %d", line)}
	}
	return d
}
