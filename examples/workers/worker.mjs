import { createInterface } from "node:readline";

async function answer(request) { // call your model or framework here
  return { output: "You said: " + request.messages.at(-1).content };
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await answer(JSON.parse(line)).catch((error) => ({ error: String(error) }));
  console.log(JSON.stringify(reply));
}
