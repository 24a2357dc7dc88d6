package index

import "time"

// Text is the searchable part of a note.
type Text struct {
	Title       string
	Description string
	Tags        []string
	// Key is the part of the note's key that says something of its own.
	Key  string
	Body string
}

// A Record is everything that the index learns about one file.
type Record struct {
	// Path is the file's unique name in the bundle.
	Path string
	// Stamp stands for the path and the file's metadata when it was read.
	Stamp uint64
	// Version is a hash of the file's bytes.
	Version uint64
	Updated time.Time
	// Due is when the note goes stale by the clock, or zero for never.
	Due   time.Time
	Class Class
	// Labels are exact strings to find the note by: its id, tags, links.
	Labels []string
	Text   Text
}

// A Class holds the facts that many notes have in common. A store has few
// classes, so that filtering and counting by them is cheap.
type Class struct {
	Namespace string
	Category  string
	Status    string
	Pinned    bool
	// Cites is set if the note cites code.
	Cites bool
	// Hidden files are tracked but are not notes: conflict copies, and files
	// that cannot be read. They have no text and weigh on no ranking.
	Hidden bool
}

// A Filter selects records. Its zero value selects all but the hidden ones.
type Filter struct {
	// Class, if set, decides alone which classes pass, hidden ones included.
	Class func(Class) bool
	// Labels passes the records that have a label from each of its lists.
	Labels [][]string
	// Since (inclusive) and Until (exclusive) bound Updated, if they are set.
	Since, Until time.Time
	// DueBy, if set, passes the records that are due at that time.
	DueBy time.Time
}

// AnyClass is the [Filter.Class] that passes every record.
func AnyClass(Class) bool { return true }

// An Entry is what the index gives back of a record.
type Entry struct {
	Path        string
	Stamp       uint64
	Version     uint64
	Updated     time.Time
	Title       string
	Description string
}
