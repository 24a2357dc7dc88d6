package core_test

import (
	"slices"
	"testing"

	"github.com/kioku/kioku/core/api"
)

func TestWarm_indexesAndHidesNoLaterChange(t *testing.T) {
	w := newWorld(t)
	paths := []string{".git/kioku/a.md", ".kioku/b.md", w.env.Home + "/.kioku/notes/c.md"}
	for _, path := range paths {
		w.write(path, "port 8080")
	}
	do(w, api.Warm, api.Origin{})
	equal(w, do(w.in(w.root), api.Sync, api.SyncRequest{}), api.SyncResult{Notes: 3})

	for _, path := range paths {
		w.write(path, "port 9090")
	}
	w.same(w.find("8080"))
	w.same(slices.Sorted(slices.Values(w.find("9090"))), "a", "b", "c")
}

func TestWarm_leavesNoTrace(t *testing.T) {
	w := newWorld(t)
	w.write(w.env.Home+"/.kioku/config.toml", "log = true\n")
	before := w.holding("")
	do(w, api.Warm, api.Origin{})
	w.same(w.holding(""), before...)
}
