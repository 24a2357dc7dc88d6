package bundle

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// read reads from the start of a file, once.
func (f *folder) read(name string, buf []byte) (int, error) {
	file, err := os.OpenInRoot(f.file.Name(), name) // which lets others replace the file meanwhile
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Read(buf)
}

func (f *folder) stat(name string) (Info, error) {
	fi, err := os.Lstat(filepath.Join(f.file.Name(), name))
	if err != nil {
		return Info{}, err
	}
	attrs := fi.Sys().(*syscall.Win32FileAttributeData)
	info := Info{
		Size:     fi.Size(),
		Modified: fi.ModTime(),
		Changed:  fi.ModTime(),
		// Windows calls the files of a cloud drive irregular, but they read as usual.
		Type: fi.Mode().Type() &^ fs.ModeIrregular,
		// A file's creation time stands in for its identity.
		inode: uint64(attrs.CreationTime.Nanoseconds()),
	}
	if info.Type == 0 && attrs.FileAttributes&syscall.FILE_ATTRIBUTE_DIRECTORY != 0 {
		info.Type = fs.ModeSymlink // a junction
	}
	return info, nil
}
