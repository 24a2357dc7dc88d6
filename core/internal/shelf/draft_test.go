package shelf

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/kioku/kioku/core/internal/index"
)

func TestShelf_Absorb_indexesWhatTheFilesHold(t *testing.T) {
	const dated = "---\ntitle: Ports\ngenerated: { by: process:test, at: 2027-01-02T00:00:00Z }\n---\n8080\n"
	var changes []Change
	for path, text := range map[string]string{
		"plain.md":                   dated,
		"edited.md":                  dated,
		"plain (conflicted copy).md": dated,
		"undated.md":                 "# Ports\n",
		"unsynced.md":                dated + "\x00\x00\x00\x00",
		"asset.txt":                  dated,
	} {
		changes = append(changes, Change{Path: path, Data: []byte(text)})
	}
	s := locked(t, t.TempDir())
	indexed := func(f index.Filter) []index.Entry {
		entries, _, err := s.Select(f, 0)
		must(t, err)
		for i := range entries {
			entries[i].Stamp = 0 // which differs while a file is recent
		}
		return entries
	}

	must(t, s.Write(Writing{Changes: changes, Indexing: WhenAsked}))
	must(t, os.WriteFile(s.Abs("edited.md"), []byte(strings.Replace(dated, "Ports", "Hosts", 1)), 0o600))
	s.Absorb(t.Context())
	got := indexed(index.Filter{})

	must(t, s.Reset(t.Context()))
	must(t, s.Refresh(t.Context()))
	if want := indexed(index.Filter{}); len(want) != 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("indexed as written:\n%v\nand from the files:\n%v", got, want)
	}
}
