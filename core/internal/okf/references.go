package okf

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/kioku/kioku/core/internal/order"
)

// references are what a Markdown body refers to outside its code, in order.
type references struct {
	links, footnotes []Link
	offset           int // in the body, of the piece that is being parsed
}

var referencesKey = parser.NewContextKey()

var markdown = sync.OnceValue(func() parser.Parser {
	const beforeLinks = 199
	return parser.New(parser.WithInlineParsers(util.Prioritized[parser.InlineParser](bracketParser{}, beforeLinks)))
})

func findReferences(body string) (r references) {
	for offset, piece := range pieces(body) {
		if !slices.ContainsFunc([]string{"](", "]:", "[[", "[^"}, func(sign string) bool { return strings.Contains(piece, sign) }) {
			continue
		}
		r.offset = offset
		ctx := parser.NewContext()
		ctx.Set(referencesKey, &r)
		_ = ast.Walk(markdown().ParseStringSource(piece, parser.WithContext(ctx)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if dest, ok := destination(n, piece); ok && entering && !dest.IsOwned() && isLocal(piece[dest.Index().Start:dest.Index().Stop]) {
				r.links = append(r.links, Link{Start: offset + dest.Index().Start, End: offset + dest.Index().Stop})
			}
			return ast.WalkContinue, nil
		})
	}
	r.links, r.footnotes = located(body, r.links), located(body, r.footnotes)
	return r
}

// destination returns where a node leads, if the node itself spells that out.
func destination(n ast.Node, source string) (dest text.SingleLineValue, ok bool) {
	switch n := n.(type) {
	case *ast.Link:
		return n.Destination, n.Reference == nil
	case *ast.Image:
		return n.Destination, n.Reference == nil
	case *ast.LinkReferenceDefinition:
		return n.Destination, !strings.HasPrefix(source[max(n.Pos(), 0):], "[^") // a footnote of one word
	}
	return dest, false
}

// located sorts links that have only their range, and gives them the rest.
func located(body string, links []Link) []Link {
	order.Sort(links, func(a, b Link) int { return a.Start - b.Start })
	line, counted := 1, 0
	for i, link := range links {
		line += strings.Count(body[counted:link.Start], "\n")
		links[i].Dest, links[i].Line, counted = body[link.Start:link.End], line, link.Start
	}
	return links
}

// pieces divides a long body, and yields each piece with its offset. On some
// input the parser's time and memory grow faster than the text does, so it is
// given little at once. A piece ends between two blocks where that is possible.
func pieces(body string) iter.Seq2[int, string] {
	const enough, most = 8 << 10, 32 << 10
	return func(yield func(int, string) bool) {
		start := 0
		if len(body) > enough {
			afterBlank := false
			for l := range lines(body) {
				size, end := l.start-start, l.start+len(l.text)
				if size > 0 && (end-start > most || size > enough && afterBlank && l.text != "" && l.text[0] > ' ') {
					if !yield(start, body[start:l.start]) {
						return
					}
					start = l.start
				}
				if l.fenced && start == l.start { // a piece must not begin inside a code block
					start = min(end+1, len(body))
				}
				for ; end-start > most; start += most {
					if !yield(start, body[start:start+most]) {
						return
					}
				}
				afterBlank = l.text == "" && !l.fenced
			}
		}
		yield(start, body[start:])
	}
}

// A bracketParser records the two kinds of reference that CommonMark lacks:
// Obsidian's [[wiki links]] and [^footnotes].
type bracketParser struct{}

func (bracketParser) Trigger() []byte { return []byte{'!', '['} }

func (bracketParser) Parse(_ ast.Node, block text.Reader, ctx parser.Context) ast.Node {
	const longest = 512
	line, at := block.PeekLine()
	rest := bytes.TrimPrefix(line, []byte("!"))
	if len(rest) < 2 || rest[0] != '[' || rest[1] != '[' && rest[1] != '^' {
		return nil
	}
	r := ctx.Get(referencesKey).(*references)
	skipped := len(line) - len(rest) + 2
	label, after, closed := bytes.Cut(rest[2:min(len(rest), longest)], []byte("]"))
	link := Link{Start: r.offset + at.Start + skipped, Wiki: rest[1] == '['}
	switch {
	case !closed || len(label) == 0 || label[0] == ' ' || bytes.ContainsRune(label, '['): // a shell's [[ test ]] has the space
		return nil
	case !link.Wiki && !bytes.ContainsRune(label, ' '):
		link.End = link.Start + len(label)
		r.footnotes = append(r.footnotes, link)
		block.Advance(skipped + len(label) + 1)
	case link.Wiki && bytes.HasPrefix(after, []byte("]")) && !bytes.HasPrefix(after, []byte("](")):
		block.Advance(skipped + len(label) + 2)
		if i := bytes.IndexAny(label, `#|\`); i >= 0 {
			label = label[:i]
		}
		if link.End = link.Start + len(bytes.TrimSpace(label)); link.End > link.Start {
			r.links = append(r.links, link)
		}
	default:
		return nil
	}
	return parser.Nil
}
