package note

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/cite"
	"github.com/kioku/kioku/core/internal/okf"
)

func TestRefsValue_readsBack(t *testing.T) {
	refs := []cite.Ref{
		{Path: "no"},
		{Path: "a, b.go", Lines: "10-40", Hash: "001234", Copies: 2, Above: "1e5", Below: "abc"},
		{Path: "src/**", Files: map[string]string{"src/#1: é.go": "007", strings.Repeat("deep/", 100) + "a.go": "def"}},
	}
	data, err := okf.New([]okf.Field{{Key: FieldRefs, Value: RefsValue(refs)}}, "")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(refs, Parse(api.Local, "a.md", data, bundle.Info{}).Refs); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	want := `  - { path: "no" }
  - { path: "a, b.go", lines: "10-40", hash: "001234", copies: 2, above: "1e5", below: abc }
`
	if !strings.Contains(string(data), want) {
		t.Errorf("got\n%s\nwant it to have\n%s", data, want)
	}
}
