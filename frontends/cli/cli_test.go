package cli

import (
	"context"
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kioku/kioku/core/api"
)

// A recorder is a service that keeps its requests, and gives one answer to all.
type recorder struct {
	ops      []string
	requests []api.Request
	result   string // JSON
	notice   string
	err      error
}

func (r *recorder) Do(ctx context.Context, op string, req api.Request, res any) error {
	r.ops, r.requests = append(r.ops, op), append(r.requests, req)
	if r.notice != "" {
		api.Emit(ctx, api.Event{Notice: r.notice})
	}
	if r.err != nil || r.result == "" {
		return r.err
	}
	return json.Unmarshal([]byte(r.result), res)
}

// An openPipe is the stdin of an agent that will never close it.
type openPipe struct{ t *testing.T }

func (p openPipe) Read([]byte) (int, error) {
	p.t.Error("stdin was read, which would have hung")
	return 0, io.EOF
}

func runWith(t *testing.T, svc api.Service, stdin io.Reader, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs strings.Builder
	cfg := Config{Name: "kioku", Version: "1.0", Service: svc, Stdin: stdin, Stdout: &out, Stderr: &errs}
	status = Run(t.Context(), cfg, args)
	return out.String(), errs.String(), status
}

func TestRun_Requests(t *testing.T) {
	origin := api.Origin{Actor: "kioku-cli/1.0"}
	note := api.NoteRequest{Origin: origin, Note: "n"}
	search := func(query string) api.SearchRequest { return api.SearchRequest{Origin: origin, Query: query} }
	for _, tt := range []struct {
		args string // separated by |
		want api.Request
	}{
		{"search|-v", search("-v")},
		{"search|--foo|--json", search("--foo")},
		{"search|rm|-rf|--no-preserve-root", search("rm -rf --no-preserve-root")},
		{"search|help", search("help")},
		{"search|-c", search("-c")},
		{"search|--|--full|-h", search("--full -h")},
		{"search|-1|-l|010", api.SearchRequest{Origin: origin, Query: "-1", Limit: 10}},
		{"search|x|--keyword-only|--source|shared|--scope|project|-c|plan", api.SearchRequest{
			Origin: origin, Query: "x", TagsOnly: true, Filter: api.Filter{Scope: api.Shared, Category: "plan"},
		}},
		{"--project|a,b|search|x", api.SearchRequest{Origin: api.Origin{Project: "a,b", Actor: origin.Actor}, Query: "x"}},
		{"search|--status|--full|--tag|a|--tags=b", api.SearchRequest{Origin: origin, Filter: api.Filter{Status: "--full", Tags: []string{"a", "b"}}}},
		{"list", api.ListRequest{Origin: origin, Limit: listPage}},
		{"list|--json", api.ListRequest{Origin: origin}},
		{"checkpoint|- one\n- two|--summary|-s", api.CheckpointRequest{Origin: origin, Content: "- one\n- two", Summary: "-s"}},
		{"checkpoint|-Wall is on now", api.CheckpointRequest{Origin: origin, Content: "-Wall is on now"}},
		{"add|-t|T|-b|--|-c|ops|--tags|a, b|--keywords|c|--source|chatgpt", api.SaveRequest{
			Origin: api.Origin{Actor: "chatgpt"}, Category: "ops",
			Fields: api.Fields{Title: new("T"), Content: new("--"), Tags: []string{"a", "b", "c"}},
		}},
		{"add|T|--content||--key||--ref|*.{js,ts}|--pin", api.SaveRequest{
			Origin: origin, Key: new(""),
			Fields: api.Fields{Title: new("T"), Content: new(""), Refs: []string{"*.{js,ts}"}, Pinned: new(true)},
		}},
		{"edit|n|--tags||--unpin|--version|v1", api.EditRequest{
			NoteRequest: note, Version: "v1", Fields: api.Fields{Tags: []string{}, Pinned: new(false)},
		}},
		{"edit|n|--touch", note},
		{"delete|n|-y", api.DeleteRequest{NoteRequest: note}},
		{"restore|n|--version|v1", api.RestoreRequest{NoteRequest: note, Version: "v1"}},
		{"command-log|-n|3", api.LogRequest{Origin: origin, Limit: 3}},
	} {
		t.Run(tt.args, func(t *testing.T) {
			var svc recorder
			_, stderr, status := runWith(t, &svc, openPipe{t}, strings.Split(tt.args, "|")...)
			if status != exitDone || !reflect.DeepEqual(svc.requests, []api.Request{tt.want}) {
				got, _ := json.Marshal(svc.requests)
				want, _ := json.Marshal(tt.want)
				t.Errorf("status %d %s\n got %s\nwant %s", status, stderr, got, want)
			}
		})
	}
}

func TestRun_WrongUsage(t *testing.T) {
	for args, want := range map[string]string{
		"serch x":               "did you mean search?",
		"--bogus":               "before the command",
		"help bogus":            "bogus",
		"list --limt 3":         "did you mean --limit?",
		"list --limit many":     "many",
		"list --limit":          "needs an argument",
		"list extra":            "takes no arguments",
		"get":                   "get needs NOTE",
		"supersede a":           "supersede needs NEW",
		"add":                   "needs a TITLE",
		"add two words":         "put quotes around",
		"edit n":                "needs a change",
		"edit n --pin --unpin":  "not both",
		"export":                "needs a folder",
		"mcp --tools something": "memory or knowledge",
	} {
		t.Run(args, func(t *testing.T) {
			var svc recorder
			stdout, stderr, status := runWith(t, &svc, openPipe{t}, strings.Fields(args)...)
			if status != exitUsage || stdout != "" || !strings.Contains(stderr, want) || svc.ops != nil {
				t.Errorf("status %d, operations %v\nstdout: %s\nstderr: %s", status, svc.ops, stdout, stderr)
			}
		})
	}
}

func TestRun_UsageErrorAsJSON(t *testing.T) {
	_, stderr, status := runWith(t, &recorder{}, openPipe{t}, "list", "--bogus", "--json")
	var got api.Error
	if err := json.Unmarshal([]byte(stderr), &got); err != nil || got.Code != api.Invalid || status != exitUsage {
		t.Errorf("status %d, %v: %s", status, err, stderr)
	}
}

func TestRun_NoticesDoNotSpoilAnErrorInJSON(t *testing.T) {
	svc := recorder{notice: "a.md is unreadable", err: api.Errorf(api.NotFound, "no note")}
	_, stderr, _ := runWith(t, &svc, openPipe{t}, "get", "n", "--json")
	if want := `{"code":"not_found","message":"no note","notices":["a.md is unreadable"]}` + "\n"; stderr != want {
		t.Errorf("got %swant %s", stderr, want)
	}
	svc.err = nil
	if _, stderr, _ = runWith(t, &svc, openPipe{t}, "get", "n", "--json"); stderr != "a.md is unreadable\n" {
		t.Errorf("after a success: %q", stderr)
	}
}

func TestRun_Stdin(t *testing.T) {
	for name, input := range map[string]string{
		"UTF-8":           "鍵\r\n",
		"UTF-8 with mark": "\uFEFF鍵\r\n",
		"UTF-16":          "\xff\xfe\x75\x93\r\x00\n\x00",
	} {
		var svc recorder
		runWith(t, &svc, strings.NewReader(input), "add", "T")
		if got := *svc.requests[0].(api.SaveRequest).Content; got != "鍵\r\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}

	var svc recorder
	_, stderr, status := runWith(t, &svc, endless{}, "checkpoint")
	if status != exitFailed || !strings.Contains(stderr, "4 MiB") || svc.ops != nil {
		t.Errorf("endless input: status %d, operations %v: %s", status, svc.ops, stderr)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestRun_PurgeNeedsConsent(t *testing.T) {
	svc := recorder{result: `{"notes":[{"key":"a"}],"scope":"local"}`}
	_, stderr, status := runWith(t, &svc, openPipe{t}, "purge", "--all")
	if status != exitFailed || !strings.Contains(stderr, "--yes") || len(svc.requests) != 1 || !svc.requests[0].(api.PurgeRequest).DryRun {
		t.Errorf("status %d, requests %+v: %s", status, svc.requests, stderr)
	}
}

// Every string of every result holds escapes, and so do a notice and an error.
func TestRun_NoEscapeGetsOut(t *testing.T) {
	const evil = "a\x1b]0;b\x07\u009b2J\x7f\rc"
	for args, result := range map[string]any{
		"get n": api.Detail{}, "search q": api.SearchResult{}, "list": api.ListResult{}, "resume": api.ResumeResult{},
		"history n": api.HistoryResult{}, "tags": api.CountResult{}, "stats": api.StatsResult{}, "log": api.LogResult{},
		"delete n": api.WriteResult{}, "share n": api.ShareResult{}, "purge --dry-run": api.PurgeResult{},
		"import p": api.ImportResult{}, "export p": api.ExportResult{}, "validate": api.ValidateResult{},
		"template c": api.TemplateResult{}, "init": api.Locations{},
	} {
		data, err := json.Marshal(filledWith(reflect.TypeOf(result), evil).Interface())
		if err != nil {
			t.Fatal(err)
		}
		failure := filledWith(reflect.TypeFor[*api.Error](), evil).Interface().(error)
		for _, svc := range []recorder{{result: string(data), notice: evil}, {err: failure}} {
			for _, format := range []string{"--json=false", "--json"} {
				stdout, stderr, _ := runWith(t, &svc, openPipe{t}, append(strings.Fields(args), format)...)
				if out := stdout + stderr; strings.ContainsAny(out, "\x1b\x07\u009b\x7f\r") || !strings.Contains(out, "]0;b") {
					t.Errorf("%s %s printed %q", args, format, out)
				}
			}
		}
	}
}

// filledWith returns a value in which every string is s and every collection has one item.
func filledWith(t reflect.Type, s string) reflect.Value {
	v := reflect.New(t).Elem()
	switch t.Kind() {
	case reflect.String:
		v.SetString(s)
	case reflect.Interface:
		v.Set(reflect.ValueOf([]any{s}))
	case reflect.Pointer:
		v.Set(filledWith(t.Elem(), s).Addr())
	case reflect.Slice:
		v.Set(reflect.Append(v, filledWith(t.Elem(), s)))
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(filledWith(t.Key(), s), filledWith(t.Elem(), s))
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				value.Set(filledWith(field.Type, s))
			}
		}
	}
	return v
}

func TestRun_EveryCommandHasHelpWithExamples(t *testing.T) {
	for _, cmd := range Command(Config{Name: "kioku"}).VisibleCommands() {
		stdout, stderr, status := runWith(t, &recorder{}, openPipe{t}, cmd.Name, "some-argument", "--help")
		if status != exitDone || !strings.Contains(stdout, "Examples:\n  ") || !strings.Contains(stdout, "--json") {
			t.Errorf("%s: status %d\n%s%s", cmd.Name, status, stdout, stderr)
		}
		if before, _, _ := runWith(t, &recorder{}, openPipe{t}, "--help", cmd.Name); !strings.Contains(before, cmd.Usage) || strings.Count(before, "\n  --") < len(cmd.VisibleFlags()) {
			t.Errorf("--help before %s leaves out flags:\n%s", cmd.Name, before)
		}
		if flag := findFlag("-c", cmd); flag != nil && flag.Names()[0] != "category" {
			t.Errorf("%s: -c is not --category", cmd.Name)
		}
	}
}

// A run leaves out the flags that it is not given, so those must have no effect.
func TestCommand_FlagsHaveNoDefaults(t *testing.T) {
	for _, cmd := range Command(Config{Name: "kioku"}).Commands {
		for _, flag := range cmd.Flags {
			for _, field := range []string{"Value", "Sources", "Required"} {
				if !reflect.ValueOf(flag).Elem().FieldByName(field).IsZero() {
					t.Errorf("%s --%s has a %s", cmd.Name, flag.Names()[0], field)
				}
			}
		}
	}
}

func TestAgentIn(t *testing.T) {
	for environ, want := range map[string]string{
		"CLAUDECODE=1": "claude-code",
		"HOME=/h CODEX_SANDBOX_NETWORK_DISABLED=1": "codex",
		"CURSOR_AGENT=1": "cursor",
		"CODEX_HOME=/h CURSOR_API_KEY=k OPENCODE=": "",
	} {
		if got := agentIn(strings.Fields(environ)); got != want {
			t.Errorf("%s: got %q, want %q", environ, got, want)
		}
	}
}

// Whatever the words, a search runs, and those that are no flag are its query.
func FuzzSearchArguments(f *testing.F) {
	for _, seed := range []string{"-v", "--foo=1", "- x", "-", "---", `"open`, " --full", "-é", "--limit"} {
		f.Add(seed, "word")
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		root := Command(Config{})
		words := []string{first, second}
		if slices.ContainsFunc(words, func(w string) bool {
			return findFlag(w, root, root.Command("search")) != nil || slices.Contains([]string{"--", "-h", "--help", "--generate-shell-completion"}, w)
		}) {
			t.Skip()
		}
		var svc recorder
		_, stderr, status := runWith(t, &svc, openPipe{t}, "search", first, second)
		if status != exitDone || svc.requests[0].(api.SearchRequest).Query != first+" "+second {
			t.Errorf("status %d, requests %+v: %s", status, svc.requests, stderr)
		}
	})
}
