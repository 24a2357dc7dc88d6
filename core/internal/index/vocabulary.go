package index

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/ncruces/go-sqlite3"
)

// The vocabulary is every distinct word that the index has seen, for finding
// parts of words and misspelt words. It is far smaller than the text, and grows
// ever more slowly. Words stay when their records go.
//
// Each row holds about blockSize bytes of words, with a space on both sides of
// each. The table "known" has their hashes.
const blockSize = 400

// maxKnownWords bounds the hashes that are remembered to spare a look-up.
const maxKnownWords = 1 << 18

func (tx *Tx) addWords(words string) {
	x := tx.x
	if x.knownWords == nil || len(x.knownWords) > maxKnownWords {
		x.knownWords = map[uint64]struct{}{}
	}
	for word := range strings.SplitSeq(words, " ") {
		hash := xxhash.Sum64String(word)
		if _, ok := x.knownWords[hash]; !ok && word != "" {
			x.knownWords[hash] = struct{}{}
			tx.words[hash] = strings.Clone(word)
		}
	}
}

// storeWords adds those of the transaction's words that are new.
func (tx *Tx) storeWords() error {
	db := tx.x.db
	var fresh []string
	for _, hash := range slices.Sorted(maps.Keys(tx.words)) {
		if err := db.exec(`INSERT OR IGNORE INTO known VALUES (?)`, int64(hash)); err != nil {
			return err
		}
		if db.Changes() > 0 {
			fresh = append(fresh, tx.words[hash])
		}
	}
	clear(tx.words)
	slices.Sort(fresh) // neighbours share trigrams
	block := []byte{' '}
	for i, word := range fresh {
		if block = append(append(block, word...), ' '); len(block) < blockSize && i < len(fresh)-1 {
			continue
		}
		if err := db.exec(`INSERT INTO vocabulary VALUES (?)`, string(block)); err != nil {
			return err
		}
		block = block[:1]
	}
	return nil
}

// Words calls yield, for as long as it returns true, with the folded words that
// contain part. A space at the start or end of part stands for that of the word;
// otherwise it has only letters and digits. The words come in no fixed order,
// and include some that no record has any more.
func (v *View) Words(part string, yield func(word string) bool) error {
	if tx := v.x.tx; tx != nil {
		if err := tx.storeWords(); err != nil {
			return err
		}
	}
	scan := func(row *sqlite3.Stmt) bool { return scanBlock(row.ColumnText(0), part, yield) }
	if utf8.RuneCountInString(part) < 3 {
		return v.x.db.each(`SELECT words FROM vocabulary WHERE words LIKE ?`, scan, "%"+part+"%")
	}
	return v.x.db.each(`SELECT words FROM vocabulary WHERE vocabulary MATCH ?`, scan, trigramQuery(part))
}

// trigramQuery asks for a few trigrams from all over part. More would cost more
// than scanning the blocks that they rule out.
func trigramQuery(part string) string {
	runes := []rune(part)
	last := len(runes) - 3
	var query strings.Builder
	for i, step := 0, max(2, last/4); i < last+step; i += step {
		at := min(i, last)
		query.WriteString(`"` + string(runes[at:at+3]) + `" `)
	}
	return query.String()
}

func scanBlock(block, part string, yield func(string) bool) bool {
	for {
		at := strings.Index(block, part)
		if at < 0 {
			return true
		}
		if part[0] == ' ' {
			at++
		}
		start := strings.LastIndexByte(block[:at], ' ') + 1
		word, _, _ := strings.Cut(block[start:], " ")
		if !yield(word) {
			return false
		}
		block = block[start+len(word):]
	}
}
