package search

import (
	"slices"
	"sync"

	"github.com/kioku/kioku/core/internal/index"
)

// A scoreboard holds the BM25 scores of those notes of one part that have a term.
type scoreboard struct {
	tallies []tally
	// Notes are scored a block of IDs at a time, so that finding one's tally
	// takes a table that is small whatever the size of the store.
	first  int              // the block's first tally
	places [blockLen]uint16 // from first, counting from 1; 0 if it has none
}

const blockLen = 2048

type tally struct {
	id    index.ID
	score float32
	last  uint8 // the last term that it scored for, from 1
	found bool  // it has a major term in some sense
	terms uint8 // how many of them it has as they are
}

var scoreboards = sync.Pool{New: func() any { return new(scoreboard) }}

func (b *scoreboard) release() { scoreboards.Put(b) }

func (b *scoreboard) nextBlock() {
	b.first = len(b.tallies)
	clear(b.places[:])
}

// of returns the tally of a note in the current block.
func (b *scoreboard) of(id index.ID) *tally {
	place := &b.places[id%blockLen]
	if *place == 0 {
		b.tallies = append(b.tallies, tally{id: id})
		*place = uint16(len(b.tallies) - b.first)
	}
	return &b.tallies[b.first+int(*place)-1]
}

// A cursor is the postings of one sense of a term that are yet to be scored.
type cursor struct {
	postings     []index.Posting
	value        float32
	term         uint8 // from 1
	major, exact bool
}

// score scores the notes of one part.
func (s *search) score(part int) *scoreboard {
	var cursors []cursor
	total := 0
	for i, t := range s.terms {
		for n, sense := range t.senses {
			cursors = append(cursors, cursor{sense.lists[part], float32(sense.value * (saturation + 1)), uint8(i + 1), !t.minor, n == 0})
			total += len(sense.lists[part])
		}
	}
	p, b := s.parts[part], scoreboards.Get().(*scoreboard)
	b.tallies = slices.Grow(b.tallies[:0], min(total, p.IDs()))
	const base = saturation * (1 - lengthEffect)
	perWord := saturation * lengthEffect * float32(s.notes) / float32(max(s.length, 1))
	for end := index.ID(blockLen); total > 0; end += blockLen {
		b.nextBlock()
		for i, c := range cursors {
			n := 0
			for ; n < len(c.postings) && c.postings[n].ID() < end; n++ {
				id, frequency := c.postings[n].ID(), float32(c.postings[n].Frequency())
				note := b.of(id)
				if note.last == c.term {
					continue
				}
				note.last, note.found = c.term, note.found || c.major
				note.score += c.value * frequency / (frequency + base + perWord*float32(p.Length(id)))
				if c.major && c.exact {
					note.terms++
				}
			}
			cursors[i].postings, total = c.postings[n:], total-n
		}
	}
	return b
}
