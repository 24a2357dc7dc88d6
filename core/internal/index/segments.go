package index

import (
	"context"
	"fmt"
)

// Each commit adds a segment to the FTS5 tables, and a search seeks a term in
// every one. FTS5 joins them a little at a time, and meanwhile a search of many
// terms can take twice as long. Joining changes nothing that the index shows.

// Tidy joins all the segments of a small index.
func (x *Index) Tidy(ctx context.Context) error {
	const small = 2000 // records, which take about 20 ms
	if x.state.Files > small {
		return nil
	}
	return x.command(ctx, "optimize", 0)
}

// FinishJoins goes on with the joins that are due, at most until it has written n pages.
func (x *Index) FinishJoins(ctx context.Context, n int) error { return x.command(ctx, "merge", n) }

// command gives both tables one of FTS5's commands.
func (x *Index) command(ctx context.Context, name string, arg int) error {
	end, err := x.begin(ctx, `BEGIN IMMEDIATE`)
	if err != nil {
		return err
	}
	defer end()
	for _, table := range []string{"terms", "vocabulary"} {
		if err := x.db.exec(fmt.Sprintf(`INSERT INTO %[1]s(%[1]s, rank) VALUES (?, ?)`, table), name, arg); err != nil {
			return err
		}
	}
	return x.db.exec(`COMMIT`)
}
