// Answers from the help centre's articles, and says which it used.
import { readFile } from "node:fs/promises";

const articles = JSON.parse(await readFile("articles.json", "utf8"));

export async function answer(question) {
  const found = articles.filter(({ words }) => words.some((word) => question.toLowerCase().includes(word)));
  console.log(`found ${found.length} articles`);
  return {
    output: found[0]?.text ?? "I will pass this on to a person.",
    context: found.map(({ id, text }) => ({ id, text })),
  };
}
