package okf

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/kioku/kioku/core/api"
)

const handWritten = `---
# Who owns this
x-owner:   ops
version: 1.10
title: 'Old title' # shown in lists
description: >
  Two lines
  # of text

# About tags
tags:
- a # first
- no
generated:
    by: human:x
    x-tool: vim
    at: 2026-01-01T00:00:00Z
verified:
  - {by: 'human:x', at: 2026-01-02}
# The end
---
Body
`

func TestNew(t *testing.T) {
	at := date("2026-06-30T23:00:00.25+09:00")
	data, err := New([]Field{
		{"type", "first"},
		{"title", "C# and C++"},
		{"description", "Fixes PR #41: retry"},
		{"tags", []string{"no", "1.10", "a,b", "認証"}},
		{"resource", ""}, {"sources", []any{}}, {"status", nil}, {"stale_after", time.Time{}},
		{"generated", Stamp{"codex/1", at}},
		{"verified", []Stamp{{"human:x", at}}},
		{"x-refs", []any{[]Field{{"path", "a.go"}, {"none", ""}, {"lines", 3}, {"at", at}}}},
		{"x-json", map[string]any{"n": 5000.0, "on": true, "list": []any{nil, 7}}},
		{"type", "Agent Memory"},
	}, "Body")
	equal(t, err, nil)
	equal(t, string(data), `---
type: Agent Memory
title: C# and C++
description: "Fixes PR #41: retry"
tags: ["no", "1.10", "a,b", 認証]
generated: { by: codex/1, at: "2026-06-30T14:00:00.25Z" }
verified:
  - { by: "human:x", at: "2026-06-30T14:00:00.25Z" }
x-refs:
  - { path: a.go, lines: 3, at: "2026-06-30T14:00:00.25Z" }
x-json: { list: [null, 7], "n": 5000, "on": true }
---

Body
`)
}

func TestNew_Limits(t *testing.T) {
	var deep any = "x"
	for range 100 {
		deep = []any{deep}
	}
	for _, f := range []Field{{"a", strings.Repeat("x", api.MaxFrontmatter)}, {strings.Repeat("k", 2000), "x"}, {"a", deep}} {
		if _, err := New([]Field{f}, ""); !errors.Is(err, api.TooLarge) {
			t.Errorf("New: %v, want TooLarge", err)
		}
		if _, err := parse(note).Edit([]Field{f}, nil); !errors.Is(err, api.TooLarge) {
			t.Errorf("Edit: %v, want TooLarge", err)
		}
	}
}

func TestNew_ReadsBack(t *testing.T) {
	pieces := []string{"a", "no", "Null", "1.10", "0x1F", "2026-01-01", " ", "\t", "\n", "\r\n", "---", "...", ": ", " #", "- ", "?", ",", "[", "}",
		"&", "*", "!", "|", ">", "'", `"`, `\`, "%", "@", "~", "<<", "=", "\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\u3000", bom, "鍵", "🔑"}
	r := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range 1 + r.IntN(4) {
			s += pieces[r.IntN(len(pieces))]
		}
		return s
	}
	for range 3000 {
		want := map[string]any{"title": text(), "tags": []any{text(), text()}, "x": map[string]any{text(): text()}}
		body := text()
		data, err := New([]Field{{"title", want["title"]}, {"tags", want["tags"]}, {"x", want["x"]}}, body)
		equal(t, err, nil)
		equal(t, Parse(data).Fields(), want)
		equal(t, Parse(data).Body, body)
	}
}

func TestDoc_Edit(t *testing.T) {
	at := date("2026-02-01")
	for name, tt := range map[string]struct {
		fields   []Field
		body     *string
		old, new string // the only text that changes
	}{
		"the same values": {fields: []Field{{"version", "1.10"}, {"tags", []string{"a", "no"}}, {"verified", []Stamp{{"human:x", date("2026-01-02")}}}, {"absent", nil}}, body: new("Body")},
		"the body":        {body: new("New\nbody"), old: "Body\n", new: "\nNew\nbody\n"},
		"no body":         {body: new(""), old: "Body\n"},
		"a scalar":        {fields: []Field{{"title", "New"}}, old: "'Old title'", new: "New"},
		"a long scalar":   {fields: []Field{{"description", "One"}}, old: ">\n  Two lines\n  # of text", new: "One"},
		"a new key":       {fields: []Field{{"status", Draft}}, old: "# The end", new: "status: draft\n# The end"},
		"a removed key":   {fields: []Field{{"tags", []string{}}}, old: "tags:\n- a # first\n- no\n"},
		"a list's item":   {fields: []Field{{"tags", []string{"a", "yes"}}}, old: "- no", new: `- "yes"`},
		"a first item":    {fields: []Field{{"tags", []string{"z", "a", "no"}}}, old: "- a #", new: "- z\n- a #"},
		"a stamp":         {fields: []Field{{"generated", Stamp{"human:x", at}}}, old: "2026-01-01T00:00:00Z", new: `"2026-02-01T00:00:00Z"`},
		"a verification": {
			fields: []Field{parse(handWritten).AppendTo("verified", Stamp{"codex/1", at})},
			old:    "# The end", new: "  - { by: codex/1, at: \"2026-02-01T00:00:00Z\" }\n# The end",
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := strings.Replace(handWritten, tt.old, tt.new, 1)
			for from, to := range map[string]string{handWritten: want, bom + crlf(handWritten): bom + crlf(want)} {
				got, err := parse(from).Edit(tt.fields, tt.body)
				equal(t, err, nil)
				equal(t, string(got), to)
			}
		})
	}
}

func TestDoc_Edit_Shapes(t *testing.T) {
	title := []Field{{"title", "T"}}
	for _, tt := range []struct {
		text   string
		fields []Field
		body   *string
		want   string
	}{
		{"", title, nil, "---\ntitle: T\n---\n"},
		{bom + "# H\r\ntext", title, nil, bom + "---\r\ntitle: T\r\n---\r\n\r\n# H\r\ntext"},
		{"old\n", nil, new("new"), "new\n"},
		{"old\n", nil, new("---\na: b\n---"), "---\n---\n\n---\na: b\n---\n"},
		{"---\n# only\n---", title, new("B"), "---\n# only\ntitle: T\n---\n\nB\n"},
		{"---\n{\"a\": 1.10}\n---\n", title, nil, "---\na: 1.10\ntitle: T\n---\n"},
		{"---\n  a: b\n---\n", title, nil, "---\n  a: b\n  title: T\n---\n"},
		{"---\na: |+\n  b\n\n---\n", title, nil, "---\na: |+\n  b\n\ntitle: T\n---\n"},
		{"---\ntitle:\n---\n", title, nil, "---\ntitle: T\n---\n"},
		{"---\ntags: a\n---\n", []Field{{"tags", []string{"a"}}}, nil, "---\ntags: a\n---\n"},
		{"---\na: b\n---\n", nil, new("x\r\ny"), "---\na: b\n---\n\nx\r\ny\n"},
	} {
		got, err := parse(tt.text).Edit(tt.fields, tt.body)
		equal(t, err, nil)
		equal(t, string(got), tt.want)
	}
}

func TestDoc_AppendTo_BareMapping(t *testing.T) {
	d := front("verified:\n  by: human:x\n  at: 2026-01-01\n  x-note: 1.10")
	got, err := d.Edit([]Field{d.AppendTo("verified", Stamp{"a/1", date("2026-02-01")})}, nil)
	equal(t, err, nil)
	equal(t, Parse(got).Verified, append(d.Verified, Stamp{"a/1", date("2026-02-01")}))
	equal(t, strings.Contains(string(got), "x-note: 1.10"), true)
}

func TestDoc_Edit_Refuses(t *testing.T) {
	for _, text := range []string{`title: "a "b" c"`, "title: &t a\ncopy: *t"} {
		if _, err := front(text).Edit([]Field{{"title", "b"}}, nil); !errors.Is(err, api.Damaged) {
			t.Errorf("Edit of %q: %v, want Damaged", text, err)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	d := parse(note)
	fields := []Field{{"type", d.Type}, {"title", d.Title}, {"tags", d.Tags}, {"generated", d.Generated}, {"x-kioku-id", "0a1b2c3d4e5f"}}
	body := strings.Repeat("A line of the body.\n", 40)
	for b.Loop() {
		if _, err := New(fields, body); err != nil {
			b.Fatal(err)
		}
	}
}
