package bundle

import (
	"path"
	"strings"
)

// A StandIn is a file that a sync client has left in place of a note.
type StandIn struct {
	Path          string
	Cause, Remedy string
	// Conflict is set if it is one of several versions of the note.
	Conflict bool
}

const placeholderSuffix = ".icloud"

// Placeholder returns what iCloud leaves for a file that it has not downloaded.
func Placeholder(file string) string {
	dir, name := path.Split(file)
	return dir + "." + name + placeholderSuffix
}

// standInAt recognises a stand-in by its name.
func standInAt(dir, name string) (StandIn, bool) {
	i := strings.LastIndex(name, ".md")
	if i < 0 || i == len(name)-len(".md") {
		return StandIn{}, false
	}
	note, suffix := name[:i+len(".md")], name[i+len(".md"):]
	switch strings.TrimRight(suffix, "0123456789") {
	case placeholderSuffix:
		return StandIn{Path: dir + name, Cause: "iCloud has not downloaded this note", Remedy: "keep the folder downloaded"}, true
	case "..path", ".conflict": // rclone bisync renames both sides of a conflict
		return StandIn{Path: dir + name, Cause: "a conflict copy that rclone set aside", Remedy: "rename the one to keep to " + note, Conflict: true}, true
	}
	return StandIn{}, false
}
