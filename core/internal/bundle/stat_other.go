//go:build !unix

package bundle

import (
	"errors"
	"io"
	"os"
)

// A folder is an open directory.
type folder struct {
	file *os.File
}

func openFolder(path string) (*folder, error) {
	file, err := os.Open(path)
	return &folder{file}, err
}

// next returns some more names, or none at the end.
func (f *folder) next() ([]string, error) {
	names, err := f.file.Readdirnames(256)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, err
}

func (f *folder) close() { _ = f.file.Close() }
