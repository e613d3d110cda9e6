package leak

import "math/bits"

// movedWords is the length from which a passage counts out of its order.
const movedWords = 6

// present returns the words of a piece that may be anywhere in text: a quick upper
// bound on what align finds.
func present(piece []uint32, text []word) (words uint64) {
	var seen [32]uint64
	for i := range text {
		seen[text[i].hash>>6&31] |= 1 << (text[i].hash & 63)
	}
	for i, hash := range piece {
		words |= (seen[hash>>6&31] >> (hash & 63) & 1) << i
	}
	return words
}

// align returns the words of a piece that text has in order and close together,
// along with sentences that were moved or cut off by an insertion.
func align(piece []uint32, text []word) match {
	m, _ := bestPassage(piece, text, 0)
	for len(piece)-bits.OnesCount64(m.words) >= movedWords {
		more, score := bestPassage(piece, text, m.words)
		if score < movedWords*matchScore {
			break
		}
		m = match{words: m.words | more.words, line: min(m.line, more.line), added: m.added + more.added}
	}
	return m
}

// A word that is changed, added or dropped costs 1.
const matchScore = 2

// passage is an alignment that ends at some word of the piece and of the text.
type passage struct {
	words uint64
	score int16
	first int16 // its first word in the text
}

// bestPassage is Smith and Waterman's local alignment, over the words not yet
// taken. Each cell carries its matched words, so there is no tracing back.
func bestPassage(piece []uint32, text []word, taken uint64) (best match, score int16) {
	var row [pieceWords]passage
	for t := range text {
		var diagonal, left passage
		for i, hash := range piece {
			cell := diagonal
			if hash == text[t].hash && taken>>i&1 == 0 {
				if cell.score <= 0 {
					cell = passage{first: int16(t)}
				}
				cell.words |= 1 << i
				cell.score += matchScore + 1
			}
			if row[i].score > cell.score {
				cell = row[i]
			}
			if left.score > cell.score {
				cell = left
			}
			if cell.score--; cell.score > score {
				best, score = match{words: cell.words, line: text[cell.first].line}, cell.score
				best.added = int32(max(0, t-int(cell.first)-(i-bits.TrailingZeros64(cell.words))))
			}
			diagonal, row[i], left = row[i], cell, cell
		}
	}
	return best, score
}
