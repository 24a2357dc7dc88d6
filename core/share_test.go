package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kioku/kioku/core/api"
)

func TestShare(t *testing.T) {
	w := newWorld(t)
	home := w.env.Home
	a := w.save("ops/a", "see [b](b.md) and ![map](map.png) in "+home+"/src, "+home+". Not "+home+"2 or /mnt"+home)
	w.save("ops/b", "back to [a](a.md)")
	w.write(".git/kioku/ops/map.png", "picture")

	equal(w, do(w, api.Share, api.ShareRequest{Notes: []string{"ops/a"}, DryRun: true}).Notes[0].Scope, api.Shared)
	equal(w, w.get("ops/a").Scope, api.Local)
	shared := do(w, api.Share, api.ShareRequest{Notes: []string{a.ID}}).Notes[0]
	equal(w, shared.ID, a.ID)
	equal(w, shared.Updated, a.Updated)
	w.contains(strings.Join(shared.Changes, "\n"), "~ in 2 places", "local:ops/b", "map.png")
	w.contains(w.get("ops/a").Content, "in ~/src, ~. Not "+home+"2 or /mnt"+home)
	equal(w, w.read(".kioku/ops/map.png"), "picture")
	w.same(w.get("ops/a").Links, "local:ops/b")
	w.same(w.get("ops/a").Backlinks, "local:ops/b")
	w.same(w.list(api.Filter{Scope: api.Local}), "ops/b")

	do(w, api.Share, api.ShareRequest{Filter: api.Filter{Category: "ops"}, To: api.Local})
	w.same(w.list(api.Filter{Scope: api.Local}), "ops/a", "ops/b")
}

func TestShare_choosing(t *testing.T) {
	w := newWorld(t)
	w.save("a", "billing retries")
	w.save("b", "billing salaries")
	do(w, api.Checkpoint, api.CheckpointRequest{Content: "billing retries half done"})
	refused(w, api.Share, api.ShareRequest{}, api.Invalid)
	do(w, api.Share, api.ShareRequest{Query: "Billing retries"})
	w.same(w.list(api.Filter{Scope: api.Shared}), "a")

	w.save("local:c", "mine")
	w.save("shared:c", "theirs")
	refused(w, api.Share, api.ShareRequest{Notes: []string{"b", "local:c"}}, api.Exists, "shared:c")
	equal(w, w.get("b").Scope, api.Local)
}

func TestShare_throughGit(t *testing.T) {
	w := newWorld(t)
	w.commit()
	for _, branch := range []string{"one", "two"} {
		w.git("checkout", "-qb", branch, "main")
		w.save("shared:ops/"+branch, "learned on "+branch)
		w.check(w.Close())
		w.commit()
		w.same(w.find("learned"), "ops/"+branch)
	}
	w.git("merge", "-q", "--no-edit", "one")
	w.same(w.list(api.Filter{}), "ops/one", "ops/two")

	mate := w.in(filepath.Join(w.env.Home, "mate"))
	w.git("clone", "-q", w.root, mate.root)
	equal(w, mate.get("ops/one").ID, w.get("ops/one").ID)
	mate.save("shared:ops/three", "new")
	mate.check(mate.Close())
	equal(w, mate.git("status", "--porcelain", "-uall"), "?? .kioku/ops/three.md\n")
	mate.git("stash", "-qu")
	mate.same(mate.list(api.Filter{}), "ops/one", "ops/two")
}

// The views are written after the reply, and so perhaps while git runs.
func TestShare_temporaryFilesAreIgnoredAtOnce(t *testing.T) {
	w := newWorld(t)
	w.save("shared:a", "one")
	w.git("check-ignore", ".kioku/.kioku-tmp-1")
}

func TestShare_merges(t *testing.T) {
	w := newWorld(t)
	id := w.save("shared:a", "one").ID
	w.commit()
	onBranch := func(name string, work func()) {
		w.git("checkout", "-qb", name, "main")
		work()
		w.commit()
	}
	onBranch("verified", func() { do(w, api.Verify, named("a")) })
	onBranch("edited", func() { do(w, api.Edit, api.EditRequest{NoteRequest: named("a"), Append: "two"}) })
	w.git("merge", "-q", "--no-edit", "verified")
	equal(w, w.get("a").Trust, "unverified")

	text := w.read(".kioku/a.md")
	line := text[strings.Index(text, "generated:"):strings.Index(text, "x-kioku")]
	w.write(".kioku/a.md", strings.Replace(text, line, "<<<<<<< HEAD\n"+line+"=======\n"+line+">>>>>>> other\n", 1))
	equal(w, len(w.get(id).Conflicts), 1)
	refused(w, api.Edit, api.EditRequest{NoteRequest: named(id), Append: "three"}, api.Damaged, "finish the merge")
}

func TestShare_attachments(t *testing.T) {
	w := newWorld(t)
	w.save("user:a", "![[far.png]] ![](taken.png)")
	for name, content := range map[string]string{"notes/files/far.png": "far", "notes/taken.png": "mine"} {
		w.write(filepath.Join(w.env.Home, ".kioku", name), content)
	}
	w.write(".kioku/taken.png", "theirs")
	w.same(do(w, api.Share, api.ShareRequest{Notes: []string{"a"}}).Notes[0].Changes,
		"copied files/far.png along", "left taken.png behind: another file has that name there")
}

func TestShare_worktrees(t *testing.T) {
	w := newWorld(t)
	w.commit()
	other := w.in(filepath.Join(w.env.Home, "other"))
	w.git("worktree", "add", "-qb", "css", other.root)
	id := w.save("a", "local").ID
	w.save("shared:b", "on main")
	other.save("shared:c", "on css")
	other.same(other.list(api.Filter{}), "a", "c")
	equal(w, other.get("a").ID, id)
	w.git("clean", "-qfdx", "-e", ".kioku")
	w.same(w.list(api.Filter{}), "a", "b")
}

func TestShare_adoptsABundle(t *testing.T) {
	w := newWorld(t)
	w.write("docs/kb/index.md", "# Ours\n")
	w.write("docs/kb/a.md", "---\ntype: Table\n---\norders")
	refused(w, api.Init, api.InitRequest{SharedDir: "../elsewhere"}, api.Invalid)
	do(w, api.Init, api.InitRequest{SharedDir: "docs/kb"})
	w.commit()
	w.same(w.find("orders"), "a")
	w.save("shared:b", "new")
	do(w, api.Sync, api.SyncRequest{})
	equal(w, w.git("status", "--porcelain", "-uall"), "?? docs/kb/b.md\n")
}

func TestMove(t *testing.T) {
	w := newWorld(t)
	id := w.save("ops/a", "see [b](b.md#top), [me](a.md) and `[code](b.md)`").ID
	w.save("ops/b", "see [a](a.md#x) and [[a|it]]")
	w.save("user:c", "see [a](/ops/a.md)")
	before := w.get("ops/b").Updated
	refused(w, api.Move, api.MoveRequest{NoteRequest: named("ops/a"), Key: "ops/b"}, api.Exists)

	equal(w, do(w, api.Move, api.MoveRequest{NoteRequest: named("ops/a"), Key: "arch/new name"}).ID, id)
	equal(w, w.get(id).Content, "see [b](../ops/b.md#top), [me](new%20name.md) and `[code](b.md)`")
	equal(w, w.get("ops/b").Content, "see [a](../arch/new%20name.md#x) and [[arch/new name|it]]")
	equal(w, w.get("ops/b").Updated, before)
	w.same(w.get(id).Backlinks, "local:ops/b", "user:c")
	equal(w, do(w, api.Validate, api.ValidateRequest{Strict: true}).Valid, true)
}

func TestMove_interrupted(t *testing.T) {
	w := newWorld(t)
	a := w.save("a", "text")
	w.write(".git/kioku/b.md", w.read(a.Path))
	do(w, api.Move, api.MoveRequest{NoteRequest: named("a"), Key: "b"})
	w.same(w.list(api.Filter{}), "b")
}

func TestSupersede(t *testing.T) {
	w := newWorld(t)
	w.save("decisions/old", "We queue jobs in RabbitMQ")
	w.save("decisions/new", "Background work goes through Postgres")
	old := do(w, api.Supersede, api.SupersedeRequest{NoteRequest: named("decisions/old"), By: "decisions/new"})
	equal(w, old.Status, "deprecated")
	equal(w, old.SupersededBy, "decisions/new")
	refused(w, api.Supersede, api.SupersedeRequest{NoteRequest: named("decisions/new"), By: "decisions/old"}, api.Invalid, "cycle")
	refused(w, api.Supersede, api.SupersedeRequest{NoteRequest: named("decisions/new"), By: "decisions/new"}, api.Invalid, "cycle")

	do(w, api.Move, api.MoveRequest{NoteRequest: named("decisions/new"), Key: "arch/jobs"})
	do(w, api.Share, api.ShareRequest{Notes: []string{"arch/jobs"}})
	do(w, api.Move, api.MoveRequest{NoteRequest: named("decisions/old"), Key: "attic/x/old"})
	w.contains(w.read(w.get(old.ID).Path), "superseded_by: /arch/jobs.md")
	w.same(w.get("arch/jobs").Supersedes, "local:attic/x/old")
	w.same(w.find("RabbitMQ"), "arch/jobs", "attic/x/old")
	w.same(w.get(w.save("local:arch/jobs", "a namesake").ID).Supersedes)
	w.same(w.list(api.Filter{Category: "attic/x"}), "attic/x/old")

	res := do(w, api.Edit, api.EditRequest{NoteRequest: named(old.ID), Fields: api.Fields{Status: new("active")}})
	equal(w, res.SupersededBy, "")
	w.same(w.find("RabbitMQ"), "attic/x/old")
}

func TestValidate(t *testing.T) {
	w := newWorld(t)
	const head = "---\ntype: x\nx-kioku-id: abcdef012345\n---\n"
	w.write("kb/a.md", head+"fine")
	w.write("kb/copy.md", head+"\n[gone](gone.md) [here](a.md)\n"+token+"\n")
	w.write("kb/merge.md", "---\ntype: x\nstale_after: 2020-01-01\n---\n<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n")
	w.write("kb/yaml.md", "---\ntype: x\ntitle: [\n---\n")
	*w.clock = time.Now() // the files are as old as their modification times

	res := do(w, api.Validate, api.ValidateRequest{Path: "kb"})
	var got []string
	for _, f := range res.Findings {
		got = append(got, fmt.Sprintf("%s:%d %s", filepath.ToSlash(f.File), f.Line, f.Rule))
	}
	w.same(got, "kb/copy.md:3 duplicate-id", "kb/copy.md:6 broken-link", "kb/copy.md:7 secret",
		"kb/merge.md:3 stale", "kb/merge.md:5 conflict-markers", "kb/yaml.md:3 frontmatter")
	equal(w, res.Valid, false)

	w.write(".kioku/a.md", head+"[mine](mine.md)")
	w.save("mine", "x")
	equal(w, do(w, api.Validate, api.ValidateRequest{Scope: api.Shared}).Valid, true)
	equal(w, do(w, api.Validate, api.ValidateRequest{Strict: true}).Valid, false)
}

func TestValidate_wikiLinksStartAtTheBundle(t *testing.T) {
	w := newWorld(t)
	w.write("outside.md", "")
	w.write("kb/b.md", "---\ntype: x\n---\n")
	outside := strings.TrimPrefix(filepath.ToSlash(w.path("outside")), filepath.VolumeName(w.root))
	w.write("kb/a.md", "---\ntype: x\n---\n[[/b]] [[none/../b]]\n[["+outside+"]]\n[[../outside]]\n")
	var broken []string
	for _, f := range do(w, api.Validate, api.ValidateRequest{Path: "kb"}).Findings {
		if f.Rule == "broken-link" {
			broken = append(broken, fmt.Sprint("line ", f.Line))
		}
	}
	w.same(broken, "line 5", "line 6")
}

func TestDoctor(t *testing.T) {
	w := newWorld(t)
	w.save("a", "x")
	gone := w.in(filepath.Join(w.env.Home, "gone"))
	w.git("init", "-q", gone.root)
	gone.save("b", "y")
	gone.check(gone.Close())
	w.check(os.RemoveAll(gone.root))
	w.write(".kioku/.kioku-tmp-123", "half")

	rules := func(fix bool) (rules []string) {
		for _, f := range do(w, api.Doctor, api.DoctorRequest{Fix: fix}).Findings {
			if rules = append(rules, f.Rule); !f.Fixed && f.Remedy == "" {
				t.Errorf("%s has no remedy", f.Rule)
			}
		}
		return rules
	}
	w.same(rules(false), "no-backup", "temporary-files", "abandoned-cache")
	w.same(rules(true), "no-backup", "temporary-files", "abandoned-cache")
	w.same(rules(false), "no-backup")
}
