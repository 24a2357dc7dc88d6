package shelf

import (
	"os"
	"path/filepath"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/disk"
)

// usedFile, in the state folder, names the removable folder that kioku has
// written to. Kioku leaves a file in every such folder, so if that one turns up
// missing or quite empty, its drive is not mounted.
const usedFile = "user-dir"

// checkMounted fails if the shelf is on a drive that is not there. Writing
// would then put notes where nothing syncs them, to be hidden by the next mount.
func (s *Shelf) checkMounted() error {
	if !s.Removable || hasEntries(s.Notes) {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(s.Notes)); err == nil && !s.used() {
		return nil // a new folder, to be made by the first write
	}
	return api.Errorf(api.Unavailable, "user_dir %s is missing or empty, so its drive may not be mounted; mount it, or run `kioku init --user-dir` with that path to start afresh", s.Notes)
}

func (s *Shelf) used() bool {
	used, _ := disk.ReadFile(filepath.Join(s.State, usedFile), 64<<10) // missing until the first write
	return string(used) == s.Notes
}

// Claim makes the shelf's folder, even where that looks like an unmounted drive.
func (s *Shelf) Claim() error {
	if err := disk.MkdirAll(s.Notes, disk.DirPerm(s.perm())); err != nil {
		return disk.Failed("write", s.Notes, err)
	}
	if s.Scope == api.Local { // without git it is in the working tree, where git may come later
		return s.writeIgnore([]byte("*\n"))
	}
	if !s.Removable || s.used() && hasEntries(s.Notes) {
		return nil
	}
	if !hasEntries(s.Notes) {
		if err := s.writeIgnore(ignoreList(nil)); err != nil {
			return err
		}
	}
	path := filepath.Join(s.State, usedFile)
	return disk.Failed("write", path, disk.WriteFile(path, []byte(s.Notes), 0o600))
}

func hasEntries(dir string) bool {
	f, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer f.Close()
	names, _ := f.Readdirnames(1)
	return len(names) > 0
}
