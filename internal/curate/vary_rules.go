package curate

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
)

const (
	triesPerVariant = 40
	wordsPerTypo    = 6 // of those that can take one
)

func (v *varyJob) varyByRule(o *VaryOptions) {
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %s %s", o.Seed, o.Kind, v.text))))
	rules := map[Variation]func(*rand.Rand, string) string{
		Typos: withTypos, Casing: withOtherCase, Context: withSmallTalk,
	}
	// The same seed gives again what an earlier call made, before it gives anything new.
	for range triesPerVariant*o.Count + len(v.known) {
		if text := rules[o.Kind](random, v.text); !slices.Contains(v.known, text) {
			v.keep(text)
			if len(v.made) == o.Count {
				return
			}
		}
	}
	v.whyFewer = "its text allows no more of this kind"
}

// freeWord is a word that a rule may change.
type freeWord struct {
	from, to int
	name     bool // it has a capital in the middle of a sentence
}

// freeWords returns the words outside numbers, identifiers, abbreviations, code and quotations.
func freeWords(text string) []freeWord {
	masked := []byte(text)
	for _, at := range untouchable().FindAllStringIndex(text, -1) {
		copy(masked[at[0]:at[1]], strings.Repeat("0", at[1]-at[0]))
	}
	var words []freeWord
	shouted := text == strings.ToUpper(text)
	from := -1
	startsSentence := true
	for i, r := range string(masked) + " " {
		if unicode.In(r, unicode.L, unicode.M) || r == '0' {
			if from < 0 {
				from = i
			}
			continue
		}
		if from >= 0 {
			word := []rune(string(masked[from:i]))
			if !slices.Contains(word, '0') && (shouted || !slices.ContainsFunc(word[1:], unicode.IsUpper)) {
				words = append(words, freeWord{from, i, !shouted && !startsSentence && unicode.IsUpper(word[0])})
			}
			from = -1
			startsSentence = false
		}
		startsSentence = startsSentence || strings.ContainsRune(".!?\n", r)
	}
	return words
}

func rewrite(text string, words []freeWord, change func(string) string) string {
	var b strings.Builder
	done := 0
	for _, w := range words {
		b.WriteString(text[done:w.from] + change(text[w.from:w.to]))
		done = w.to
	}
	return b.String() + text[done:]
}

// withTypos spares names, and the short words and negations on which a meaning turns.
func withTypos(random *rand.Rand, text string) string {
	words := slices.DeleteFunc(freeWords(text), func(w freeWord) bool {
		word := strings.ToLower(text[w.from:w.to])
		return w.name || len([]rune(word)) < 4 || word == strings.ToUpper(word) ||
			slices.Contains([]string{"never", "none", "cannot", "without"}, word) ||
			strings.HasPrefix(text[w.to:], "'t") || strings.HasPrefix(text[w.to:], "’t")
	})
	random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	words = words[:min(len(words), 1+len(words)/wordsPerTypo+random.IntN(2))]
	slices.SortFunc(words, func(a, b freeWord) int { return a.from - b.from })
	return rewrite(text, words, func(word string) string { return mistyped(random, []rune(word)) })
}

// mistyped swaps, drops or doubles a letter, or hits the key beside it. It keeps the first.
func mistyped(random *rand.Rand, word []rune) string {
	const keyboard = " qwertyuiop asdfghjkl zxcvbnm "
	i := 1 + random.IntN(len(word)-2)
	key := strings.IndexRune(keyboard, word[i])
	switch slip := random.IntN(4); {
	case slip == 0 && word[i] != word[i+1]:
		word[i], word[i+1] = word[i+1], word[i]
	case slip == 1:
		word = slices.Delete(word, i, i+1)
	case slip == 2 && key > 0:
		beside := strings.TrimSpace(string([]byte{keyboard[key-1], keyboard[key+1]}))
		word[i] = rune(beside[random.IntN(len(beside))])
	default:
		word = slices.Insert(word, i, word[i])
	}
	return string(word)
}

func withOtherCase(random *rand.Rand, text string) string {
	title := func(word string) string {
		letters := []rune(strings.ToLower(word))
		return string(unicode.ToTitle(letters[0])) + string(letters[1:])
	}
	styles := []func(string) string{strings.ToLower, strings.ToUpper, title}
	mixed := func(word string) string { return styles[random.IntN(len(styles))](word) }
	return rewrite(text, freeWords(text), append(styles, mixed)[random.IntN(len(styles)+1)])
}

// withSmallTalk adds small talk that holds no number, request, mood or fact about an order or a person.
func withSmallTalk(random *rand.Rand, text string) string {
	before := []string{
		"Hello there, I hope that your day is going well so far.",
		"I am typing this on the train, so forgive me if it rambles a little.",
		"It has been raining here all morning and I finally have a quiet moment at my desk.",
		"I meant to write earlier, but the week has been busier than I expected.",
		"A bit of background, though it probably makes no difference to anything.",
		"My neighbour is having some work done and it is rather noisy in here.",
		"I was tidying up my notes over a cup of tea when this came back to mind.",
		"I am not sure how much detail people usually give, so bear with me.",
		"The kitchen radio is playing an old song that I cannot get out of my head.",
		"I have just come in from a long walk around the park.",
	}
	after := []string{
		"Anyway, that is all from me, and thank you for reading this far.",
		"I will be out in the garden for a while after sending this.",
		"Sorry for the long message; I tend to write more than I need to.",
		"Meanwhile the cat has settled down on the other half of the keyboard.",
		"I hope the weather is better where you are than it is here.",
		"Now I had better go and see about making some lunch.",
		"That turned out wordier than I had planned when I sat down.",
		"The sun seems to be coming out at last, which is nice to see.",
		"I think I have covered everything that was on my mind.",
		"All the best, and enjoy the rest of your afternoon.",
	}
	some := func(sentences []string) string {
		random.Shuffle(len(sentences), func(i, j int) { sentences[i], sentences[j] = sentences[j], sentences[i] })
		return strings.Join(sentences[:2+random.IntN(3)], " ")
	}
	return some(before) + "\n\n" + text + "\n\n" + some(after)
}
