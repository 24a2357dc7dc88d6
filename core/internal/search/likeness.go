package search

import "slices"

const (
	// minLikeness is the share of their terms that near-duplicates have in common.
	minLikeness = 0.55
	// A rewording may raise maxDoubts. A note that keeps sameWording of the other's
	// word order may raise none: its differences were made on purpose.
	maxDoubts   = 2
	sameWording = 0.55
	// A body that keeps this much, under a title that names something else, is boilerplate.
	boilerplate = 0.75
)

// likeness returns about Dice's coefficient of the terms of a new and an old
// note, or zero if they are too unlike or are about different things.
func likeness(fresh, old profile) float64 {
	added, lost := fresh.without(old), old.without(fresh)
	all := len(fresh.topics) + len(old.topics)
	share := float64(all-len(added)-len(lost)) / float64(all+1) // the one discounts notes of a few words
	if share < minLikeness {
		return 0
	}
	n := doubts(fresh, added, lost)
	if n > maxDoubts {
		return 0
	}
	kept := wording(fresh.words, old.words)
	if n > 0 && kept >= sameWording || kept >= boilerplate && namesAnother(fresh, old) && namesAnother(old, fresh) {
		return 0
	}
	return share
}

// doubts weighs the signs that a new note is about something else, in what it
// adds to an old one and what it lacks of it. Notes made from one template share
// most of their words, but each has its own subject, names and themes. A
// rewording changes plain words, and may leave things out.
func doubts(fresh profile, added, lost []topic) int {
	if len(lost) == 0 {
		return 0 // it is the old note, and more
	}
	newNames := count(added, func(t topic) bool { return t.Name && t.inBody > 0 })
	lostNames := count(lost, func(t topic) bool { return t.Name && t.inBody > 0 && t.inTitle })
	n := 2*(newNames+lostNames) + count(added, topic.isTheme)
	if subjects := count(added, topic.isSubject); subjects > 0 && count(lost, topic.isSubject) > 0 {
		if n += 2; 2*subjects >= count(fresh.topics, topic.isSubject) {
			n++
		}
	}
	return n
}

func count(topics []topic, is func(topic) bool) (n int) {
	for _, t := range topics {
		if is(t) {
			n++
		}
	}
	return n
}

// namesAnother reports whether p's title has a name that other's title lacks.
func namesAnother(p, other profile) bool {
	return slices.ContainsFunc(p.topics, func(t topic) bool {
		place, ok := other.places[t.Text]
		return t.inTitle && t.Name && (!ok || !other.topics[place].inTitle)
	})
}

// wording returns the share of one text's pairs of neighbouring words that the
// other has too, for the text that has fewer.
func wording(a, b []string) float64 {
	pairs := func(words []string) map[[2]string]bool {
		set := map[[2]string]bool{}
		for i := 1; i < len(words); i++ {
			set[[2]string(words[i-1:])] = true
		}
		return set
	}
	inA, inB, shared := pairs(a), pairs(b), 0
	for pair := range inA {
		if inB[pair] {
			shared++
		}
	}
	if fewer := min(len(inA), len(inB)); fewer > 0 {
		return float64(shared) / float64(fewer)
	}
	return 1
}
