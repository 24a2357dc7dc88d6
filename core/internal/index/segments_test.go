package index

import (
	"fmt"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

func segments(t *testing.T, x *Index) (n int) {
	t.Helper()
	check(t, x.db.each(`SELECT count(DISTINCT segid) FROM terms_idx`, func(row *sqlite3.Stmt) bool {
		n = row.ColumnInt(0)
		return false
	}))
	return n
}

func TestIndex_joinsSegments(t *testing.T) {
	x := mustOpen(t, t.TempDir())
	add := func(paths ...int) {
		for _, n := range paths {
			check(t, put(t.Context(), x, record(fmt.Sprint(n), "word")))
		}
	}
	add(1, 2, 3, 4)
	check(t, x.FinishJoins(t.Context(), 100))
	add(5)
	before := segments(t, x)
	check(t, x.Tidy(t.Context()))
	if after := segments(t, x); before != 2 || after != 1 {
		t.Errorf("%d segments were tidied into %d, want 2 and 1", before, after)
	}
	wantHolders(t, x, "word", "1", "2", "3", "4", "5")
}
