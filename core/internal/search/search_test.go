package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/kioku/kioku/core/internal/index"
)

var samples = []index.Record{
	note("webhook", "Webhook retries use exponential backoff"),
	note("thread", "How we do it: each thread leaves breadcrumbs in the bakery log"),
	note("auth", "本番の認証はOAuth2で行う。鍵は毎月交換する"),
	note("server", "API と サーバー"),
	note("particles", "これはそのためのものです。"),
	note("chinese", "部署之前需要备份数据库"),
	note("korean", "배포 전에 데이터베이스를 백업합니다"),
	note("russian", "Кэш очищается перед развертыванием"),
	note("adjective", "Новый сервер"),
	note("greek", "Ρυθμίσεις διακομιστών"),
	note("arabic", "تحديث الخادم"),
	note("german", "Die Regierungskoalition plant neue Verbindungen zur Straße"),
	note("cafe", "Le café de Zoë"),
	note("camel", "Call getUserById first"),
	note("pgbouncer", "pgbouncer sits in front"),
	note("cpp", "Templates in C++ are slow to build, and the errors are long"),
	note("csharp", "C# and C"),
	note("percent", "100% coverage"),
	note("ticket", "Fixed under OPS-204 after a long and winding investigation"),
	note("ticket apart", "204 ops, ops 204"),
	note("dont", "We don't squash, whatever the size of the change"),
	note("don", "Don T"),
	note("vec", "Prefer std::vec to a list in the hot path"),
	note("vec apart", "vec std vec std"),
	note("version", "Pinned to v1.2.3 until the fix is out"),
	note("version apart", "3 2 v1 v1.3.2"),
	note("path", "The handler is in a/b.go beside the router"),
	note("path apart", "go b a"),
	note("quote", `It prints "open and then hangs for a minute`),
	note("open", "open open"),
	note("not", "Do NOT restart"),
	note("star", "SELECT * is banned"),
	note("flag", "Pass -v to see each request as it is sent"),
	note("v", "v v"),
	note("phrase", "The size of the connection pool is set in the deployment file"),
	note("phrase apart", "pool connection, pool of connection"),
	note("bought", "We bought a licence"),
	note("rocket", "Shipped 🚀"),
}

func TestFind(t *testing.T) {
	s := newStore(t, samples...)
	for first, queries := range map[string][]string{
		"webhook":   {"how do we handle failed webhook retry", "WEBHOOK", "expnoential"},
		"auth":      {"認証", "鍵", "OAuth2", "oauth", "認証 交換", "認証の方式は？", "鍵の管理", "は毎"},
		"server":    {"ＡＰＩ", "ｻｰﾊﾞｰ", "サーハ\u3099ー"},
		"particles": {"ための"},
		"chinese":   {"备份", "库", "如何备份数据库？"},
		"korean":    {"백업", "데이터베이스", "포"},
		"russian":   {"кэш", "развертывание"},
		"adjective": {"нового", "новыи\u0306"},
		"greek":     {"διακομιστής"},
		"arabic":    {"للخادم"},
		"german":    {"STRASSE", "Welche Koalition gibt es?", "Was ist die Verbindung?"},
		"cafe":      {"cafe", "ZOE", "cafe\u0301"},
		"camel":     {"user id", "get_user_by_id", "UserBy", "getuserbyid"},
		"pgbouncer": {"bouncer", "pgboun*", "pgbuoncer", "pgbouncr", "gbpouncer front", "gb"},
		"cpp":       {"C++", "c++ errors"},
		"csharp":    {"C#"},
		"percent":   {"%", "0%"},
		"ticket":    {"OPS-204"},
		"dont":      {"don't", "don’t"},
		"vec":       {"std::vec"},
		"version":   {"v1.2.3"},
		"path":      {"a/b.go"},
		"quote":     {`"open`},
		"not":       {"NOT"},
		"star":      {"*"},
		"flag":      {"-v"},
		"phrase":    {`"connection pool"`, "connection pool", `"connection  pool" pools`},
		"bought":    {"what did we buy"},
		"rocket":    {"🚀"},
	} {
		for _, query := range queries {
			if got := paths(s.find(query)); len(got) == 0 || got[0] != first {
				t.Errorf("%q found %q, want %q first", query, got, first)
			}
		}
	}
	for query, want := range map[string][]string{
		"how do we bake bread": nil,
		"天気はどうですか":             nil,
		" \t":                  nil,
		"%":                    {"percent"},
		"_":                    nil,
	} {
		if got := paths(s.find(query)); !slices.Equal(got, want) {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}

func TestFind_fields(t *testing.T) {
	with := func(path string, text index.Text) index.Record {
		text.Body += " and some more words"
		return index.Record{Path: path, Updated: epoch, Text: text}
	}
	s := newStore(t,
		with("a body", index.Text{Body: "kafka"}),
		with("b tag", index.Text{Tags: []string{"kafka"}}),
		with("c title", index.Text{Title: "Kafka"}),
		with("d description", index.Text{Description: "On Zookeeper"}),
	)
	if got, want := paths(s.find("kafka")), []string{"c title", "b tag", "a body"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if hits := s.find("keeper"); len(hits) != 1 || hits[0].Snippet != "On Zookeeper" {
		t.Errorf("got %+v, want the description", hits)
	}
}

// crowd returns n notes with the same body.
func crowd(n int, body string) (records []index.Record) {
	for i := range n {
		records = append(records, note(fmt.Sprintf("crowd/%04d", n-i), body))
	}
	return records
}

func TestFind_filtersBeforeTheLimit(t *testing.T) {
	wanted := note("wanted", "A long note that only once mentions the deploy, in passing")
	wanted.Class.Category = "ops"
	source := newStore(t, append(crowd(500, "deploy deploy"), wanted)...).source()
	source.Filter.Class = func(c index.Class) bool { return c.Category == "ops" }
	for _, query := range []string{"deploy", "eplo", "e"} {
		if got := paths(find(t, Query{Text: query, Limit: 3}, source)); !slices.Equal(got, []string{"wanted"}) {
			t.Errorf("%q found %q", query, got)
		}
	}
}

func TestFind_literalBeatsACrowd(t *testing.T) {
	filler := strings.Repeat(" and other words", 50)
	for query, apart := range map[string]string{
		"std::vec": "vec std", "-v": "v", "C++": "c + c", "v1.2.3": "v1.3.2", `"connection pool"`: "pool connection",
		"UserBy": "user",
	} {
		body := "x" + strings.ReplaceAll(query, "UserBy", "getUserById") + filler
		s := newStore(t, append(crowd(100, apart), note("wanted", strings.ReplaceAll(body[1:], `"`, "")))...)
		if got := paths(s.find(query)); got[0] != "wanted" {
			t.Errorf("%q found %q", query, got)
		}
	}
}

func TestFind_amongEquals(t *testing.T) {
	newer, retired := note("z newer", "deploy"), note("retired", "deploy")
	newer.Updated = epoch.Add(time.Hour)
	retired.Updated, retired.Class.Status = epoch.Add(2*time.Hour), "deprecated"
	s := newStore(t, append(crowd(300, "deploy"), newer, retired)...)
	weight := func(c index.Class) float64 { return map[string]float64{"": 1, "deprecated": 0.5}[c.Status] }
	for _, query := range []string{"deploy", "ep"} {
		got := paths(find(t, Query{Text: query, Limit: 3, Weight: weight}, s.source()))
		if want := []string{"z newer", "crowd/0001", "crowd/0002"}; !slices.Equal(got, want) {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}

func TestFind_sourcesAreOneCollection(t *testing.T) {
	small, large := samples[:3], slices.Concat(crowd(blockLen+200, "the webhook log"), samples[3:])
	apart := []Source{newStore(t).source(), newStore(t, small...).source(), newStore(t, large...).source()}
	together := newStore(t, slices.Concat(small, large)...)
	for _, query := range []string{"webhook backoff", "bakery log", "認証 api"} {
		got, want := find(t, Query{Text: query, Limit: 10}, apart...), together.find(query)
		if !slices.EqualFunc(got, want, func(a, b Hit) bool { return a.Entry == b.Entry && a.Score == b.Score }) {
			t.Errorf("%q found %q, want %q with the same scores", query, paths(got), paths(want))
		}
		if got[0].Source != 1 && got[1].Source != 1 {
			t.Errorf("%q: the small source's note is not at the top", query)
		}
	}
}

func TestFind_replacesNotesThatAreLeftOut(t *testing.T) {
	s := newStore(t, crowd(100, "deploy")...)
	for i := range 95 {
		delete(s.texts, fmt.Sprintf("crowd/%04d", i+1))
	}
	if got := paths(s.find("deploy")); len(got) != 5 || got[0] != "crowd/0096" {
		t.Errorf("found %q", got)
	}
}

func TestFind_snippet(t *testing.T) {
	filler := strings.Repeat("Nothing to see here.\n", 40)
	kana := strings.Repeat("なにもありません。", 40)
	for _, c := range []struct{ body, query, want string }{
		{"Use\n\n  pnpm \x1b[0m here", "pnpm", "Use <pnpm> [0m here"},
		{filler + "A retry. " + filler + "Webhook retries back off. " + filler, "webhook retry", "here. <Webhook> <retries> back off."},
		{filler + "ＡＰＩ Straße " + filler, "strasse api", "<ＡＰＩ> <Straße>"},
		{kana + "認証はｻｰﾊﾞｰで行う" + kana, "サーバー", "認証は<ｻｰﾊﾞｰ>で"},
		{strings.Repeat("Lorem ipsum dolor. ", 200) + "Zebra. " + filler, "zebra lorem ipsum", "<ipsum> dolor. <Zebra>"},
		{filler + "It is pgbouncer", "bounc", "It is pg<bounc>er"},
		{filler + "100% sure " + filler, "%", "100<%> sure"},
		{"A catalog. " + filler + "The log", "log", "The <log>"},
		{filler + "pgbouncer " + filler, "pgbuoncer", "<pgbouncer>"},
	} {
		hit := newStore(t, note("a", c.body)).find(c.query)[0]
		marked := hit.Snippet
		for _, r := range slices.Backward(hit.Highlights) {
			marked = marked[:r[0]] + "<" + marked[r[0]:r[1]] + ">" + marked[r[1]:]
		}
		if !strings.Contains(marked, c.want) || len(hit.Snippet) > snippetSize || !utf8.ValidString(marked) {
			t.Errorf("%q: got %q, want %q within %d bytes", c.query, marked, c.want, snippetSize)
		}
	}
}

func TestFind_largeInput(t *testing.T) {
	var words strings.Builder
	for i := 0; words.Len() < 8<<10; i++ {
		fmt.Fprintf(&words, "w%dx ", i)
	}
	blob := strings.Repeat("a", 1<<20)
	s := newStore(t, note("big", strings.Repeat("a ", 1<<19)+blob+"needle "+words.String()), note("small", "a"))
	for _, query := range []string{words.String(), blob[:8<<10], "aneedle", strings.Repeat("a ", 4<<10)} {
		if hits := s.find(query); len(hits) == 0 || hits[0].Entry.Path != "big" {
			t.Errorf("%.20q found %q", query, paths(hits))
		}
	}
}

func TestFind_canceled(t *testing.T) {
	s := newStore(t, samples...)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, []Source{s.source()}, Query{Text: "webhook", Limit: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if len(s.find("webhook")) != 1 {
		t.Error("the index does not work afterwards")
	}
}

func TestFind_synonyms(t *testing.T) {
	s := newStore(t, note("same", "Delete the folder"), note("other", "Remove the directory"), note("none", "Keep the file"))
	if got, want := paths(s.find("deleting folders")), []string{"same", "other"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, query := range []string{"folder", `"delete the folder"`} {
		if got := paths(s.find(query)); !slices.Equal(got, []string{"same"}) {
			t.Errorf("%q found %q", query, got)
		}
	}
}

func TestFind_dates(t *testing.T) {
	tokyo := time.FixedZone("JST", 9*60*60)
	s := newStore(t)
	for _, day := range []string{"2026-10-05", "2026-10-20", "2027-01-01", "2027-01-02"} {
		r := note(day, "deploy 配備")
		r.Updated, _ = time.ParseInLocation(time.DateOnly, day, tokyo)
		s.put(r)
	}
	for query, want := range map[string]string{
		"deploy":                       "2027-01-02",
		"what did we deploy yesterday": "2027-01-01",
		"昨日の配備":                        "2027-01-01",
		"deploy in October 2026":       "2026-10-20",
		"deploy on 5 October, 2026":    "2026-10-05",
		"deploy Oct 5, 2026":           "2026-10-05",
		"deploy 2026-10-05":            "2026-10-05",
		"2026年10月5日の配備":                "2026-10-05",
	} {
		if got := paths(find(t, Query{Text: query, Limit: 1, Now: epoch.In(tokyo)}, s.source())); got[0] != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}
