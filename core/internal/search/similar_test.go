package search

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kioku/kioku/core/internal/index"
)

func (s *store) similar(text index.Text) []Hit {
	s.tb.Helper()
	hits, err := Similar(s.tb.Context(), []Source{s.source()}, text)
	if err != nil {
		s.tb.Fatal(err)
	}
	return hits
}

func readTable(t *testing.T, path string) (rows [][]string) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line[0] != '#' {
			rows = append(rows, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
		}
	}
	return rows
}

func TestSimilar(t *testing.T) {
	s := newStore(t, samples...)
	tags := []string{"backend", "operations", "conventions"}
	for _, row := range readTable(t, "testdata/pairs.tsv") {
		s.put(index.Record{Path: "first", Text: index.Text{Title: row[1], Tags: tags, Body: row[2]}})
		hits := s.similar(index.Text{Title: row[3], Tags: tags, Body: row[4]})
		if want := map[string][]string{"same": {"first"}}[row[0]]; !slices.Equal(paths(hits), want) {
			t.Errorf("%q: got %+v", row, hits)
		}
	}
}

func TestSimilar_returnsTheClosestThatPass(t *testing.T) {
	const text = "Use pnpm workspaces, not npm"
	exact, hidden := note("exact", text), note("filtered", text)
	hidden.Class.Status = "deprecated"
	source := newStore(t, append(crowd(300, text+" scripts"), exact, hidden)...).source()
	source.Filter.Class = func(c index.Class) bool { return c.Status == "" }
	hits, err := Similar(t.Context(), []Source{source}, index.Text{Body: text})
	if want := []string{"exact", "crowd/0001", "crowd/0002"}; err != nil || !slices.Equal(paths(hits), want) {
		t.Errorf("got %q, %v; want %q", paths(hits), err, want)
	}
}

func TestSimilar_longNotes(t *testing.T) {
	text := strings.Repeat("retry the webhook with backoff ", index.MaxLength)
	if got := paths(newStore(t, note("long", text)).similar(index.Text{Body: text + "again"})); !slices.Equal(got, []string{"long"}) {
		t.Errorf("got %q", got)
	}
}

var (
	notesFile    = flag.String("notes", "", "a `file` of notes, as compressed JSON Lines, to measure on")
	rewordedFile = flag.String("reworded", "", "a `file` of reworded notes: id, title and body between tabs")
)

// TestSimilarRates stores 10,000 notes, and then tries the reworded copies, and
// 10,000 other notes that played no part in choosing the rules.
func TestSimilarRates(t *testing.T) {
	if *notesFile == "" || *rewordedFile == "" {
		t.Skip("needs -notes and -reworded")
	}
	rows := readRows(t, *notesFile, 70000)
	s := newStore(t, records(rows[:10000])...)
	type rates struct{ copies, caught, others, flagged int }
	var all [2]rates
	of := func(text string) *rates {
		if strings.ContainsAny(text, "のはをに") {
			return &all[1]
		}
		return &all[0]
	}
	for _, row := range readTable(t, *rewordedFile) {
		r := of(row[2])
		if r.copies++; slices.Contains(paths(s.similar(index.Text{Title: row[1], Body: row[2]})), row[0]) {
			r.caught++
		} else {
			t.Log("missed", row[:2])
		}
	}
	for _, row := range rows[60000:] {
		r := of(row.Text)
		r.others++
		if hits := s.similar(row.record().Text); len(hits) > 0 {
			r.flagged++
			t.Logf("flagged at %.2f: %s %q for %s %q", hits[0].Score, row.ID, row.Title, hits[0].Entry.Path, hits[0].Entry.Title)
		}
	}
	t.Logf("English %+v, Japanese %+v", all[0], all[1])
	if 10*(all[0].caught+all[1].caught) < 9*(all[0].copies+all[1].copies) {
		t.Error("fewer than 90% of the copies were caught")
	}
}

func TestKeywords(t *testing.T) {
	s := newStore(t, crowd(50, "The service reads a value from the table and returns the result")...)
	for _, c := range []struct {
		text      index.Text
		want, not []string
	}{
		{
			index.Text{Title: "Webhook retries", Body: "The service reads a value from the table, and doesn't use the result. " +
				"It retries each webhook with exponential backoff up to MAX_ATTEMPTS in C++ (commit 9fceb02d0ae5), " +
				"then Kafka gets the payload. See https://example.com/runbook"},
			[]string{"webhook", "retries", "backoff", "max_attempts", "kafka"},
			[]string{"the", "use", "doesn", "retry", "example", "runbook", "9fceb02d0ae5", "value"},
		},
		{index.Text{Title: "C++ and C#"}, []string{"c++", "c#"}, []string{"and", "c"}},
		{
			index.Text{Title: "本番の認証", Body: "認証サーバーはOAuth2で行う。必要な場合は署名鍵を交換する"},
			[]string{"認証", "本番", "サーバー", "oauth2", "署名鍵", "交換"},
			[]string{"場合", "必要", "行"},
		},
	} {
		got, err := Keywords(t.Context(), []Source{s.source()}, c.text)
		has := func(word string) bool { return slices.Contains(got, word) }
		lacks := func(word string) bool { return !has(word) }
		if err != nil || len(got) > maxKeywords || slices.ContainsFunc(c.want, lacks) || slices.ContainsFunc(c.not, has) {
			t.Errorf("got %q, %v; want %q and none of %q", got, err, c.want, c.not)
		}
	}
}
