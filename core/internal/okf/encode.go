package okf

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kioku/kioku/core/api"
)

// A Field is a key of the frontmatter and the value to give it.
//
// Nil, an empty string, an empty list or map, and a zero time or [Stamp] remove
// the key. Times are written in UTC, as precisely as they are given. A list of
// fields is a mapping in that order. Other types are written as their JSON is.
type Field struct {
	Key   string
	Value any
}

// New returns a file that holds fields, in order, and body. Of two fields with
// one key, the later gives the value. [Parse] reads body back byte for byte.
func New(fields []Field, body string) ([]byte, error) {
	root, err := withFields(nil, fields)
	if err != nil {
		return nil, err
	}
	out := append(make([]byte, 0, 512+len(body)), delimiter+"\n"...)
	for key, value := range entries(root) {
		out = appendEntry(out, "", key.Value, value, "")
	}
	if size := len(out) - len(delimiter+"\n"); size > api.MaxFrontmatter {
		return nil, errTooLarge(size)
	}
	out = append(out, delimiter+"\n"...)
	if body != "" {
		out = append(append(append(out, '\n'), body...), '\n')
	}
	return out, nil
}

func errTooLarge(size int) error {
	return api.Errorf(api.TooLarge, "%s; move long text to the content", tooLarge(size))
}

// withFields returns a copy of a mapping, which may be nil, with fields set.
func withFields(old *yaml.Node, fields []Field) (*yaml.Node, error) {
	m := &yaml.Node{Kind: yaml.MappingNode, Content: make([]*yaml.Node, 0, 2*len(fields))}
	for key, value := range entries(old) {
		m.Content = append(m.Content, key, value)
	}
	for _, f := range fields {
		was := lookup(m, f.Key)
		value, err := toNode(f.Value, 1)
		if stamp, ok := f.Value.(Stamp); ok && stamp != (Stamp{}) && is(was, yaml.MappingNode) {
			value, err = withFields(was, stamp.fields()) // keeps the unknown keys beside by and at
		}
		if err == nil {
			err = checkKey(f.Key)
		}
		if err != nil {
			return nil, err
		}
		if listOfOne := is(value, yaml.SequenceNode) && was != nil && same(sequence(was), value); !listOfOne && !same(was, value) {
			set(m, f.Key, value)
		}
	}
	return m, nil
}

// set gives a key of a mapping a value, or removes the key for an absent one.
func set(m *yaml.Node, key string, value *yaml.Node) {
	for i := 0; i < len(m.Content); i += 2 {
		if m.Content[i].Value != key {
			continue
		}
		if m.Content[i+1] = value; absent(value) {
			m.Content = slices.Delete(m.Content, i, i+2)
		}
		return
	}
	m.Content = append(m.Content, str(key), value)
}

// checkKey keeps a key, once quoted, within the 1024 characters that YAML allows.
func checkKey(key string) error {
	if len(key) > api.MaxKey {
		return api.Errorf(api.TooLarge, "a field's name is over the limit of %d bytes; use a shorter one", api.MaxKey)
	}
	if !utf8.ValidString(key) {
		return api.Errorf(api.Invalid, "a field's name is not valid UTF-8; rename it")
	}
	return nil
}

// checkInnerKey is [checkKey] for a key within a value. That may be a file's
// path, so it can be as long as YAML allows.
func checkInnerKey(key string) error {
	const fits = 1000
	if utf8.ValidString(key) && len(appendString(nil, key, true)) <= fits {
		return nil
	}
	return checkKey(key)
}

func (s Stamp) fields() []Field { return []Field{{"by", s.By}, {"at", s.At}} }

func str(s string) *yaml.Node { return tagged(tagString, strings.ToValidUTF8(s, "\uFFFD")) }

func tagged(tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}

func sequence(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

// toNode converts a field's value. The YAML library's encoder is many times
// slower, and would add 200 KB to the WASI module.
func toNode(value any, depth int) (*yaml.Node, error) {
	if depth > maxDepth/2 {
		return nil, api.Errorf(api.TooLarge, "a field nests past the limit of %d levels; flatten it", maxDepth/2)
	}
	switch v := value.(type) {
	case nil:
		return tagged(tagNull, ""), nil
	case *yaml.Node:
		return v, nil
	case string:
		return str(v), nil
	case Status:
		return str(string(v)), nil
	case bool:
		return tagged(tagBool, strconv.FormatBool(v)), nil
	case int64:
		return tagged(tagInt, strconv.FormatInt(v, 10)), nil
	case json.Number:
		return tagged(tagFloat, v.String()), nil
	case float64:
		if finite(v) {
			return tagged(tagFloat, formatFloat(v)), nil
		}
	case time.Time:
		if v.IsZero() {
			return toNode(nil, depth)
		}
		n := tagged(tagTime, v.UTC().Format(time.RFC3339Nano))
		n.Style = yaml.DoubleQuotedStyle
		return n, nil
	case Stamp:
		return withFields(nil, v.fields())
	case []Field:
		return withFields(nil, v)
	case []string:
		return toSequence(v, depth)
	case []Stamp:
		return toSequence(v, depth)
	case []any:
		return toSequence(v, depth)
	case map[string]any:
		return toMapping(v, depth)
	}
	return viaJSON(value, depth)
}

func viaJSON(value any, depth int) (*yaml.Node, error) {
	data, err := json.Marshal(value)
	if err == nil {
		dec := json.NewDecoder(bytes.NewReader(data))
		dec.UseNumber()
		value = nil
		err = dec.Decode(&value)
	}
	if err != nil {
		return nil, api.Errorf(api.Invalid, "a field's value cannot be written: %v; use text, numbers, lists and maps", err)
	}
	return toNode(value, depth)
}

func toSequence[T any](list []T, depth int) (n *yaml.Node, err error) {
	n = sequence(make([]*yaml.Node, len(list))...)
	for i, item := range list {
		if n.Content[i], err = toNode(item, depth+1); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func toMapping(m map[string]any, depth int) (*yaml.Node, error) {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if err := checkInnerKey(key); err != nil {
			return nil, err
		}
		value, err := toNode(m[key], depth+1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, str(key), value)
	}
	return n, nil
}

// appendEntry writes a key and its value on one line or, for a list of
// collections, with a line for each item, so that later changes diff well.
func appendEntry(out []byte, indent, key string, value *yaml.Node, comment string) []byte {
	out = append(appendString(append(out, indent...), key, false), ':')
	value = resolve(value)
	long := value.Kind == yaml.SequenceNode &&
		slices.ContainsFunc(value.Content, func(n *yaml.Node) bool { return !is(n, yaml.ScalarNode) })
	if !long {
		out = appendFlow(append(out, ' '), value, false)
	}
	if comment != "" {
		out = append(append(out, ' '), comment...)
	}
	out = append(out, '\n')
	if long {
		for _, item := range value.Content {
			out = appendItem(out, indent+"  ", item)
		}
	}
	return out
}

func appendItem(out []byte, indent string, item *yaml.Node) []byte {
	out = append(append(out, indent...), "- "...)
	return append(appendFlow(out, item, false), '\n')
}

// appendFlow writes n on one line. nested says that it stands within brackets.
func appendFlow(out []byte, n *yaml.Node, nested bool) []byte {
	switch n = resolve(n); {
	case n.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for i, item := range n.Content {
			if i > 0 {
				out = append(out, ", "...)
			}
			out = appendFlow(out, item, true)
		}
		return append(out, ']')
	case n.Kind == yaml.MappingNode:
		lead := "{ "
		for key, value := range entries(n) {
			out = appendFlow(append(out, lead...), key, true)
			out = appendFlow(append(out, ": "...), value, true)
			lead = ", "
		}
		if len(n.Content) == 0 {
			return append(out, "{}"...)
		}
		return append(out, " }"...)
	case n.Tag == tagNull:
		return append(out, "null"...)
	case n.Style == 0 && (n.Tag == tagBool || n.Tag == tagInt || n.Tag == tagFloat):
		return append(out, n.Value...)
	}
	return appendString(out, n.Value, nested)
}

// appendString writes s so that YAML 1.1 and 1.2 both read it as that string.
// Go's escapes are a subset of YAML's.
func appendString(out []byte, s string, nested bool) []byte {
	if plain(s, nested) {
		return append(out, s...)
	}
	return strconv.AppendQuoteToGraphic(out, s)
}

// plain reports whether s is sure to be read as itself without quotes.
func plain(s string, nested bool) bool {
	if first, _ := utf8.DecodeRuneInString(s); !unicode.IsLetter(first) && first != '/' {
		return false
	}
	if last := s[len(s)-1]; last == ' ' || last == ':' {
		return false
	}
	if len(s) <= len("false") {
		switch strings.ToLower(s) {
		case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
			return false
		}
	}
	for i, r := range s {
		switch r {
		case ':':
			if nested || s[i+1] == ' ' {
				return false
			}
		case '#':
			if s[i-1] == ' ' {
				return false
			}
		case ',', '[', ']', '{', '}', '?':
			if nested {
				return false
			}
		default:
			if !strconv.IsGraphic(r) {
				return false
			}
		}
	}
	return true
}
