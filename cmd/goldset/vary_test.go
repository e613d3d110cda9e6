package main

import (
	"fmt"
	"io"
	"os"
	"strings"
)

var _ = program("vary-model", varyModel)

// varyModel gives the lines of replies.txt in turn, and keeps its last prompt.
func varyModel() {
	prompt, _ := io.ReadAll(os.Stdin)
	_ = os.WriteFile("prompt.log", prompt, 0o644)
	replies, _ := os.ReadFile("replies.txt")
	first, rest, _ := strings.Cut(string(replies), "\n")
	_ = os.WriteFile("replies.txt", []byte(rest), 0o644)
	fmt.Println(first)
}
