//go:build unix

package bundle

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kioku/kioku/core/internal/disk"
)

// A folder is an open directory. Statting by its handle spares the kernel a
// walk down the whole path for every file, which halves the cost of a scan.
type folder struct {
	fd int
}

func openFolder(path string) (*folder, error) {
	f := new(folder)
	return f, restart(func() (err error) {
		f.fd, err = unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		return err
	})
}

// next returns some more names, or none at the end.
func (f *folder) next() (names []string, err error) {
	var buf [8 << 10]byte
	for n := 1; n > 0 && len(names) == 0; {
		err = restart(func() (err error) {
			n, err = unix.ReadDirent(f.fd, buf[:])
			return err
		})
		if err != nil {
			return nil, err
		}
		_, _, names = unix.ParseDirent(buf[:n], -1, make([]string, 0, n/24))
	}
	return names, nil
}

func (f *folder) close() { _ = unix.Close(f.fd) }

// read reads from the start of a file, once.
func (f *folder) read(name string, buf []byte) (int, error) {
	fd, err := unix.Openat(f.fd, name, disk.ReadFlags|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(fd)
	return unix.Read(fd, buf)
}

func (f *folder) stat(name string) (Info, error) {
	var st unix.Stat_t
	if err := restart(func() error { return unix.Fstatat(f.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
		return Info{}, err
	}
	info := Info{
		Size:     st.Size,
		Modified: time.Unix(st.Mtim.Unix()),
		Changed:  time.Unix(st.Ctim.Unix()),
		Perm:     fs.FileMode(st.Mode).Perm(),
		inode:    st.Ino,
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		info.Type = fs.ModeDir
	case unix.S_IFLNK:
		info.Type = fs.ModeSymlink
	default:
		info.Type = fs.ModeIrregular
	}
	return info, nil
}

// restart repeats a system call that a signal interrupted.
func restart(call func() error) error {
	for {
		if err := call(); err != unix.EINTR { //nolint:errorlint // system calls return a bare Errno
			return err
		}
	}
}
