package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kioku/kioku/core/api"
)

// A service answers every operation with one function.
type service func(req api.Request) (any, error)

func (s service) Do(_ context.Context, _ string, req api.Request, res any) error {
	v, err := s(req)
	if v != nil {
		reflect.ValueOf(res).Elem().Set(reflect.ValueOf(v))
	}
	return err
}

const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}` + "\n"

type response struct {
	ID     json.RawMessage
	Result json.RawMessage
	Error  struct{ Code int }
}

// exchange sends all of its input at once, and returns the responses by id.
func exchange(t *testing.T, svc api.Service, cfg Config, input string) map[string]response {
	t.Helper()
	var out strings.Builder
	if err := Serve(t.Context(), svc, cfg, strings.NewReader(hello+input), &out); err != nil {
		t.Fatal(err)
	}
	responses := map[string]response{}
	for line := range strings.Lines(out.String()) {
		var res response
		if err := json.Unmarshal([]byte(line), &res); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		responses[string(res.ID)] = res
	}
	return responses
}

func callLine(id int, tool, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":%q,"arguments":%s},"id":%d}`+"\n", tool, args, id)
}

func callTool(t *testing.T, svc api.Service, cfg Config, tool, args string) string {
	t.Helper()
	var res struct{ Content []struct{ Text string } }
	if err := json.Unmarshal(exchange(t, svc, cfg, callLine(1, tool, args))["1"].Result, &res); err != nil {
		t.Fatal(err)
	}
	return res.Content[0].Text
}

func TestServe_ToolList(t *testing.T) {
	for name, cfg := range map[string]Config{
		"memory":    {},
		"projects":  {Projects: []string{"/src/shop", "/src/blog", "/src/infrastructure"}},
		"knowledge": {Knowledge: true},
	} {
		responses := exchange(t, nil, cfg, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
		var greeting struct{ Instructions string }
		var list struct {
			Tools []struct {
				Name        string
				InputSchema struct{ Properties map[string]map[string]any }
			}
		}
		if json.Unmarshal(responses["0"].Result, &greeting) != nil || json.Unmarshal(responses["1"].Result, &list) != nil || len(list.Tools) < 7 {
			t.Fatalf("%s: %s", name, responses["1"].Result)
		}
		size := len(greeting.Instructions) + len(responses["1"].Result)
		t.Logf("%s: %d bytes", name, size)
		if size > 5000 {
			t.Errorf("%s: the tools and instructions take %d bytes", name, size)
		}
		for _, tool := range list.Tools {
			for param, schema := range tool.InputSchema.Properties {
				kind, one := schema["type"].(string)
				if !one || kind == "object" || (kind == "array") != (schema["items"] != nil) {
					t.Errorf("%s.%s is not flat: %v", tool.Name, param, schema)
				}
			}
		}
	}
}

func TestServe_Arguments(t *testing.T) {
	origin := api.Origin{Project: "/src/shop", Actor: "c/1"}
	for _, tt := range []struct {
		tool, args string
		want       api.Request
	}{
		{"memory_search", `{"tags":"[\"db\",\"perf\"]","limit":"5","stale":"true","since":null,"offset":""}`,
			api.SearchRequest{Origin: origin, Limit: 5, Filter: api.Filter{Tags: []string{"db", "perf"}, Stale: true}}},
		{"memory_search", `"{\"query\":404,\"limit\":5.0,\"tags\":\"a, b\",\"project_root\":\"Blog\"}"`,
			api.SearchRequest{Origin: api.Origin{Project: "/src/blog", Actor: "c/1"}, Query: "404", Limit: 5, Filter: api.Filter{Tags: []string{"a", "b"}}}},
		{"memory_store", `{"content":{"b":1.10,"a":[]},"tags":[1.10,"no"],"refs":"*.{js,ts}","key":"","sources":"[{\"resource\":\"r\"}]","runtime":"go"}`,
			api.SaveRequest{Origin: origin, Key: new(""), Fields: api.Fields{
				Content: new("{\n  \"b\": 1.10,\n  \"a\": []\n}"), Tags: []string{"1.10", "no"}, Refs: []string{"*.{js,ts}"},
				Extra: map[string]any{"runtime": "go", "sources": []any{map[string]any{"resource": "r"}}},
			}}},
		{"memory_update", `{"key":"k","content":"","title":"","append":"more","share":false,"project_root":"${workspaceFolder}"}`,
			api.EditRequest{NoteRequest: api.NoteRequest{Origin: origin, Note: "k"}, Append: "more"}},
		{"get_knowledge", `{"id":12}`, api.GetRequest{NoteRequest: api.NoteRequest{Origin: origin, Note: "12"}}},
		{"save_knowledge", `{"title":"T","content":"C","tags":"a,b","source_tool":"chatgpt"}`,
			api.SaveRequest{Origin: api.Origin{Project: "/src/shop", Actor: "chatgpt"}, Fields: api.Fields{Title: new("T"), Content: new("C"), Tags: []string{"a", "b"}}}},
	} {
		var got []api.Request
		svc := service(func(req api.Request) (any, error) { got = append(got, req); return nil, nil })
		cfg := Config{Projects: []string{"/src/shop", "/src/blog"}, Knowledge: strings.HasSuffix(tt.tool, "_knowledge")}
		reply := callTool(t, svc, cfg, tt.tool, tt.args)
		if !reflect.DeepEqual(got, []api.Request{tt.want}) {
			t.Errorf("%s: %s\n got %s\nwant %s", tt.args, reply, compact(got), compact(tt.want))
		}
	}
}

func TestServe_BadArguments(t *testing.T) {
	svc := service(func(req api.Request) (any, error) { t.Errorf("ran %+v", req); return nil, nil })
	for _, tt := range [][3]string{
		{"memory_store", `{"content":"c","allow_secrets":true}`, `no argument "allow_secrets"`},
		{"memory_store", `{"body":"c"}`, "it takes content, title"},
		{"memory_store", `{"title":"t"}`, "needs the argument content"},
		{"memory_search", `{"limit":"many"}`, "limit must be of type integer"},
		{"memory_search", `{"limit":1e99}`, "limit must be of type integer"},
		{"memory_search", `{"tags":[{}]}`, "tags must be of type array"},
		{"memory_search", `[1]`, "must be a JSON object"},
		{"memory_update", `{"key":"k"}`, "nothing to change"},
	} {
		if got := callTool(t, svc, Config{}, tt[0], tt[1]); !strings.HasPrefix(got, "error[invalid]: ") || !strings.Contains(got, tt[2]) {
			t.Errorf("%s: %s", tt[1], got)
		}
	}
}

func TestServe_UpdateSaysWhatWasDoneBeforeARefusal(t *testing.T) {
	svc := service(func(req api.Request) (any, error) {
		if r, ok := req.(api.SupersedeRequest); ok {
			return nil, api.Errorf(api.NotFound, "no %s for %s", r.By, r.Note)
		}
		return api.WriteResult{Note: api.Note{ID: "a1", Scope: api.Local, Key: "plan/k"}, Action: api.Updated, Project: "/p"}, nil
	})
	got := callTool(t, svc, Config{}, "memory_update", `{"key":"k","category":"plan","superseded_by":"new","share":"user"}`)
	if want := "error[not_found]: no new for local:plan/k\nDone before that:\nupdated local:plan/k | id a1 | project /p"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestServe_TenHitsFitTheirBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := func(most int) string {
		var s string
		for size := random.IntN(most + 1); len(s) < size-6; {
			s += []string{"word ", "認証", "\n1. "}[random.IntN(3)]
		}
		return s
	}
	for range 100 {
		var res api.SearchResult
		for range 10 {
			before := words(300)
			hit := api.Hit{Snippet: before + "MATCH" + words(300), Highlights: [][2]int{{len(before), len(before) + 5}}}
			hit.Note = api.Note{Scope: api.Shared, Key: words(api.MaxKey), Title: words(500), Status: "draft", Updated: time.Now()}
			hit.Stale = []api.Stale{{Reason: api.StaleCode, Detail: words(300)}}
			res.Hits = append(res.Hits, hit)
		}
		got := callTool(t, service(func(api.Request) (any, error) { return res, nil }), Config{}, "memory_search", `{}`)
		if len(got) > 3500 || strings.Count(got, "MATCH") != 10 || strings.Count(got, "stale (code)") != 10 || strings.Count(got, "\n") != 21 {
			t.Fatalf("%d bytes:\n%s", len(got), got)
		}
	}
}

func TestServe_PagesMakeUpTheNote(t *testing.T) {
	content := strings.Repeat("鍵は毎月交換する ``` 🎉", 2000)
	svc := service(func(api.Request) (any, error) { return api.Detail{Content: content}, nil })
	page := regexp.MustCompile("(?s)\n````\n(.*)\n````\nBytes \\d+-(\\d+) ")
	var whole string
	for offset := 0; offset < len(content); {
		got := callTool(t, svc, Config{}, "memory_retrieve", fmt.Sprintf(`{"key":"k","offset":%d}`, offset))
		m := page.FindStringSubmatch(got)
		if m == nil || len(got) > pageBytes+500 {
			t.Fatalf("offset %d: %d bytes: %.300s", offset, len(got), got)
		}
		whole += m[1]
		offset, _ = strconv.Atoi(m[2])
	}
	if whole != content {
		t.Errorf("the pages hold %d bytes of %d", len(whole), len(content))
	}
}

func TestServe_OutlivesBadInput(t *testing.T) {
	svc := service(func(req api.Request) (any, error) {
		if _, ok := req.(api.GetRequest); ok {
			panic("a fault")
		}
		return nil, nil
	})
	responses := exchange(t, svc, Config{}, "not json\n\r\n"+
		`{"id":1,"method":"ping"}`+"\n"+
		callLine(2, "memory_store", `{"content":"\"}`+strings.Repeat("x", maxLine+10_000)+`"}`)+
		callLine(3, "memory_store", `{"content":`+strings.Repeat("[", 50_000)+strings.Repeat("]", 50_000)+`}`)+
		callLine(4, "memory_retrieve", `{"key":"k"}`)+
		strings.TrimSpace(callLine(5, "memory_search", `{}`)))
	for id, code := range map[string]int{"null": -32700, "1": -32600, "2": -32600, "3": -32700} {
		if got := responses[id].Error.Code; got != code {
			t.Errorf("id %s: code %d, want %d", id, got, code)
		}
	}
	for id, want := range map[string]string{"4": "error[internal]", "5": "No notes match"} {
		if got := string(responses[id].Result); !strings.Contains(got, want) {
			t.Errorf("id %s: %s", id, got)
		}
	}
}

func TestServe_AnswersAllBeforeItEnds(t *testing.T) {
	input := `{"jsonrpc":"2.0","id":"listen","method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}` + "\n"
	for id := 1; id <= 200; id++ {
		input += callLine(id, "memory_search", `{}`)
	}
	responses := exchange(t, service(func(api.Request) (any, error) { return nil, nil }), Config{}, input)
	for id := 1; id <= 200; id++ {
		if got := responses[strconv.Itoa(id)]; !strings.Contains(string(got.Result), "No notes match") {
			t.Fatalf("id %d: %+v", id, got)
		}
	}
}

func TestServe_KeepsLargeIDsExact(t *testing.T) {
	const id = "9007199254740993" // the first integer that a float64 lacks
	if responses := exchange(t, nil, Config{}, `{"jsonrpc":"2.0","id":`+id+`,"method":"ping"}`); responses[id].Result == nil {
		t.Errorf("%+v", responses)
	}
}

func FuzzServe(f *testing.F) {
	f.Add(`{"content":"c","tags":"[1,null]","sources":"{}","pinned":"t"}`)
	f.Add(` "{\"content\": [ ] }" `)
	f.Add(`{"content":"c"`)
	f.Fuzz(func(t *testing.T, args string) {
		svc := service(func(api.Request) (any, error) { return nil, nil })
		responses := exchange(t, svc, Config{}, callLine(1, "memory_store", args)+callLine(987654321, "memory_search", `{}`))
		if strings.Contains(string(responses["1"].Result), "error[internal]") || responses["987654321"].Result == nil {
			t.Errorf("%+v", responses)
		}
	})
}

func TestAge(t *testing.T) {
	for ago, want := range map[time.Duration]string{-time.Hour: "just now", 5 * time.Minute: "5m ago", 3 * time.Hour: "3h ago", 50 * time.Hour: "2d ago"} {
		if got := age(time.Now().Add(-ago)); got != want {
			t.Errorf("%v: got %q, want %q", ago, got, want)
		}
	}
}
