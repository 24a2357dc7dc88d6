package shelf

import (
	"context"
	"os"
	"path/filepath"
	"runtime"

	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/layout"
)

// A shelf's cache folder holds the index, and a file that names the bundle.
const (
	indexDir   = "index"
	sourceFile = "source"
)

// opened is the outcome of opening an index.
type opened struct {
	index *index.Index
	err   error
}

// Anticipate is for shelves that are about to be refreshed in order. An index
// takes a new process about a millisecond to open, so it starts to open those
// that need it, but for the first: that one is wanted at once.
func Anticipate(ctx context.Context, shelves []*Shelf) {
	first := true
	for _, s := range shelves {
		if s.index != nil || s.opening != nil {
			continue
		}
		if dir, _ := s.Dir(); dir == nil { // Refresh reports a failure
			continue
		}
		if !first {
			done := make(chan opened, 1)
			s.opening = done
			go func() { done <- openCache(ctx, s.Place) }()
		}
		first = false
	}
}

func (s *Shelf) openIndex(ctx context.Context) error {
	var o opened
	switch {
	case s.index != nil:
		return nil
	case s.opening != nil:
		o, s.opening = <-s.opening, nil
	default:
		o = openCache(ctx, s.Place)
	}
	s.index = o.index
	return o.err
}

func openCache(ctx context.Context, p layout.Place) (o opened) {
	if p.Cache == "" {
		o.index, o.err = index.Open(ctx, "")
		return o
	}
	o.index, o.err = index.Open(ctx, filepath.Join(p.Cache, indexDir))
	if _, err := os.Stat(filepath.Join(p.Cache, sourceFile)); err != nil {
		// Without this file the cache still works, but is never seen as abandoned.
		_ = os.MkdirAll(p.Cache, 0o700)
		_ = os.WriteFile(filepath.Join(p.Cache, sourceFile), []byte(p.Notes), 0o600)
	}
	return o
}

// Caches returns the cache folders under cacheRoot, by the bundle that each is for.
func Caches(cacheRoot string) map[string]string {
	if cacheRoot == "" {
		return nil
	}
	caches := map[string]string{}
	entries, _ := os.ReadDir(filepath.Join(cacheRoot, layout.CachesDir)) // none yet
	for _, e := range entries {
		dir := filepath.Join(cacheRoot, layout.CachesDir, e.Name())
		if source, err := disk.ReadFile(filepath.Join(dir, sourceFile), 64<<10); err == nil {
			caches[string(source)] = dir
		}
	}
	return caches
}

// Abandoned reports whether the folder of a cached bundle is gone. A sandbox
// sees too little of the disk to tell.
func Abandoned(notes string) bool {
	_, err := os.Stat(notes)
	return disk.Missing(err) && runtime.GOOS != "wasip1"
}
