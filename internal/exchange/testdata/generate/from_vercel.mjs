// Spans of Vercel's AI SDK: from_vercel.mjs FOLDER NAME, where FOLDER has the packages installed.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const [folder, name] = process.argv.slice(2);
const require = createRequire(folder + "/");
const { generateText } = require("ai");
const { createOpenAI } = require("@ai-sdk/openai");
const { OTLPTraceExporter } = require("@opentelemetry/exporter-trace-otlp-http");
const { BatchSpanProcessor, NodeTracerProvider } = require("@opentelemetry/sdk-trace-node");

const loopback = process.env.LOOPBACK;
const exporter = new OTLPTraceExporter({ url: loopback + "/v1/traces" });
const provider = new NodeTracerProvider({
  resource: require("@opentelemetry/resources").resourceFromAttributes({ "service.name": "shop" }),
  spanProcessors: [new BatchSpanProcessor(exporter)],
});
provider.register();

const model = createOpenAI({ baseURL: loopback + "/v1" }).chat("loopback");
const image = { type: "image", image: "data:image/gif;base64,R0lGODlhAQABAAAAACw=" };
const requests = [
  { system: "You work in a shop.", messages: [{ role: "user", content: "When does the café open?" }] },
  {
    messages: [
      { role: "user", content: "I bought a heater." },
      { role: "assistant", content: "How can I help?" },
      { role: "user", content: 'It\'s broken; can I "return" it,\nplease?' },
    ],
  },
  { prompt: [{ role: "user", content: [{ type: "text", text: "What is this?" }, image] }] },
  { system: "You work in a shop.", prompt: "Do you ship to Mars?" },
];
for (const request of requests) {
  await generateText({ model, ...request, experimental_telemetry: { isEnabled: true } });
}
await provider.shutdown();
const sent = await (await fetch(loopback + "/received/v1/traces")).json();
writeFileSync(name + ".otlp.jsonl", sent.map((envelope) => JSON.stringify(envelope) + "\n").join(""));
