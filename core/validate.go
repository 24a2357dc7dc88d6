package core

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/internal/okf"
	"github.com/kioku/kioku/core/internal/order"
	"github.com/kioku/kioku/core/internal/shelf"
	"github.com/kioku/kioku/core/layout"
)

// An inspection reads every file of some bundles, without their indexes, and
// notes what is wrong with them.
type inspection struct {
	*call
	findings []finding
	notes    map[api.Scope]int
	// ids holds, for each id, the file with the best claim to it so far.
	ids map[string]holder
	// counts holds the number of findings for each file.
	counts map[string]int
}

// A holder is a file with an id.
type holder struct {
	*volume
	path string
}

// maxFindings is how many findings are listed for one file.
const maxFindings = 100

// A finding is a fault, with what mending it takes.
type finding struct {
	api.Finding
	// note is the note at fault, and original the one that it is a conflict copy of.
	note, original *note.Note
}

// A volume is one bundle under inspection.
type volume struct {
	*bundle.Dir
	scope   api.Scope
	listing *bundle.Listing
	version string
	// names holds the folded paths of its files, under each one's folded last part.
	names map[string][]string
}

func (k *call) validate(req api.ValidateRequest) (api.ValidateResult, error) {
	res := api.ValidateResult{Findings: []api.Finding{}}
	var volumes []*volume
	var err error
	if req.Path == "" {
		volumes, err = k.volumes(req.Scope)
	} else if dir, openErr := bundle.Open(k.abs(req.Path)); openErr != nil {
		err = api.Errorf(api.NotFound, "%s is not a folder that can be read (%v); name a bundle's folder", k.abs(req.Path), disk.Cause(openErr))
	} else {
		defer dir.Close()
		volumes = []*volume{newVolume(dir, api.Shared)}
	}
	if err != nil {
		return res, err
	}

	in, err := k.inspect(volumes)
	for _, f := range in.findings {
		res.Findings = append(res.Findings, f.Finding)
		if f.Severity == api.SeverityError {
			res.Errors++
		} else {
			res.Warnings++
		}
	}
	for _, n := range in.notes {
		res.Notes += n
	}
	res.Valid = res.Errors == 0 && (!req.Strict || res.Warnings == 0)
	return res, err
}

// volumes returns the bundles of the scopes that have any.
func (k *call) volumes(scope api.Scope) (volumes []*volume, err error) {
	shelves, err := k.covered(scope)
	if err != nil {
		return nil, err
	}
	for _, s := range shelves {
		switch dir, err := s.Dir(); {
		case err != nil && scope == s.Scope:
			return nil, err
		case err != nil:
			k.notice("%s notes are left out: %v", s.Scope, err)
		case dir != nil:
			volumes = append(volumes, newVolume(dir, s.Scope))
		}
	}
	return volumes, nil
}

func newVolume(dir *bundle.Dir, scope api.Scope) *volume {
	v := &volume{Dir: dir, scope: scope, listing: dir.Scan(), names: map[string][]string{}}
	rootIndex, _, _ := dir.Read(okf.IndexFile, api.MaxNote) // a bundle need not have one
	if !okf.IsView(rootIndex) {                             // a view is not in git, and every clone must get the same verdict
		v.version = okf.Version(rootIndex)
	}
	for _, file := range slices.AppendSeq(slices.Clone(v.listing.Assets), v.listing.Notes(nil)) {
		name := keys.Fold(path.Base(file))
		v.names[name] = append(v.names[name], file)
	}
	return v
}

// has reports whether a link leads to something in the bundle.
func (v *volume) has(l note.Link) bool {
	return slices.ContainsFunc(v.names[keys.Fold(path.Base(l.Path))], l.Fits) || v.Has(l.Path)
}

func (k *call) inspect(volumes []*volume) (*inspection, error) {
	in := &inspection{call: k, notes: map[api.Scope]int{}, ids: map[string]holder{}, counts: map[string]int{}}
	for _, v := range volumes {
		in.checkFolder(v)
		for _, file := range slices.Sorted(v.listing.Notes(nil)) {
			if err := k.ctx.Err(); err != nil {
				return in, err
			}
			if n, _, err := shelf.ReadNote(v.Dir, v.scope, file); err == nil {
				in.checkNote(v, n, volumes)
			} else if !disk.Missing(err) {
				in.add(v, file, api.Finding{Severity: api.SeverityError, Rule: ruleUnreadable, Message: disk.Failed("read", "it", err).Error()})
			}
		}
	}
	order.Sort(in.findings, func(a, b finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return in, nil
}

// add records a finding about a file, and returns it.
func (in *inspection) add(v *volume, file string, f api.Finding) *finding {
	f.File, f.Message = in.shown(v.Abs(file)), redact(f.Message)
	in.counts[f.File]++
	switch n := in.counts[f.File]; {
	case n == maxFindings && f.Severity != api.SeverityError:
		f.Message += "; further warnings about this file are not listed"
	case n > maxFindings && f.Severity != api.SeverityError:
		return new(finding)
	}
	f.Severity, f.Line = cmp.Or(f.Severity, api.SeverityWarning), max(f.Line, 1)
	in.findings = append(in.findings, finding{Finding: f})
	return &in.findings[len(in.findings)-1]
}

// shown returns a path as a CI log should show it: relative, where that is short.
func (k *call) shown(file string) string {
	if rel, ok := layout.Within(k.env.WorkDir, file); ok {
		file = filepath.FromSlash(rel)
	}
	return redact(file)
}
