package core_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kioku/kioku/core/api"
)

func TestCloseForExit_finishesWhatAWriteLeft(t *testing.T) {
	w := newWorld(t)
	do(w, api.Save, api.SaveRequest{Fields: api.Fields{Title: new("Use pnpm"), Content: new("npm breaks the workspace.")}})
	w.check(w.CloseForExit())

	if view := w.read(".git/kioku/index.md"); !strings.Contains(view, "Use pnpm") {
		t.Errorf("the view is %q", view)
	}
	journals, _ := filepath.Glob(filepath.Join(w.env.CacheDir, "*", "*", "index", "*-wal"))
	equal(w, len(journals), 1)
	info, err := os.Stat(journals[0])
	w.check(err)
	equal(w, info.Size(), 0)
}
