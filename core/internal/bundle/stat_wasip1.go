package bundle

import (
	"io/fs"
	"syscall"
	"time"
	"unsafe"
)

//go:wasmimport wasi_snapshot_preview1 path_filestat_get
//go:noescape
func pathFilestatGet(dir int32, flags uint32, name string, stat unsafe.Pointer) syscall.Errno

// read reads from the start of a file, once. It takes three calls to the host,
// far fewer than an [os.Root] does.
func (f *folder) read(name string, buf []byte) (int, error) {
	fd, err := syscall.Openat(int(f.file.Fd()), name, syscall.O_RDONLY, 0)
	if err != nil {
		return 0, err
	}
	defer syscall.Close(fd)
	return syscall.Read(fd, buf)
}

// stat asks by the folder's handle, which spares the cleaning and copying of a
// whole path for every file.
func (f *folder) stat(name string) (Info, error) {
	var st syscall.Stat_t
	if errno := pathFilestatGet(int32(f.file.Fd()), 0, name, unsafe.Pointer(&st)); errno != 0 {
		return Info{}, errno
	}
	info := Info{Size: int64(st.Size), Modified: time.Unix(0, int64(st.Mtime)), Changed: time.Unix(0, int64(st.Ctime)), inode: st.Ino}
	switch st.Filetype {
	case syscall.FILETYPE_REGULAR_FILE:
	case syscall.FILETYPE_DIRECTORY:
		info.Type = fs.ModeDir
	case syscall.FILETYPE_SYMBOLIC_LINK:
		info.Type = fs.ModeSymlink
	default:
		info.Type = fs.ModeIrregular
	}
	return info, nil
}
