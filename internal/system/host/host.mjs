// Calls a user's JavaScript function for goldset. link.go describes the messages.
import { spawn } from "node:child_process";
import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { isAbsolute, relative, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const largestMessage = 32 << 20; // bytes; a longer line would end the calls of others too

const [text, isChild] = process.argv.splice(2);
const settings = JSON.parse(text);
if (isChild) {
  await serve();
} else {
  startChild();
}

// Node cannot move its own descriptors. So a second process gets the messages on 3 and 4, and has
// the log for its stdout, which is then also where its own children print.
function startChild() {
  const args = [...process.execArgv, ...typeScriptLoader(), process.argv[1], text, "child"];
  const child = spawn(process.execPath, args, { stdio: ["ignore", 2, 2, 0, 1] });
  child.on("exit", (code, signal) => (signal ? process.kill(process.pid, signal) : process.exit(code)));
}

function typeScriptLoader() {
  if (!/\.[cm]?tsx?$/.test(settings.module)) {
    return [];
  }
  try {
    return ["--import", pathToFileURL(createRequire(settings.module).resolve("tsx")).href];
  } catch {
    return []; // a recent Node needs none
  }
}

async function serve() {
  const calls = new Socket({ fd: 3, writable: false });
  const replies = new Socket({ fd: 4, readable: false });
  const findOutsider = settings.checkout ? await watchImports() : () => "";
  const send = (number, message) => {
    const outside = findOutsider();
    replies.write(encode(number, outside ? { outside } : message));
  };
  replies.write("\n"); // in case something has printed half a line at start-up

  let target;
  try {
    target = await load();
  } catch (error) {
    send(0, { error: describe(error) });
    return;
  }
  let shared = target.isAsync;
  send(0, { ready: true, shared });
  const share = () => {
    if (!shared) {
      shared = true;
      send(0, { shared });
    }
  };
  for await (const line of linesOf(calls)) {
    const space = line.indexOf(" ");
    const { fields } = JSON.parse(line.slice(space));
    call(target, fields, share).then((outcome) => send(line.slice(0, space), outcome));
  }
  process.exit(); // whatever timers and connections the function has left open
}

// linesOf splits at \n alone. Node's readline also splits at U+2028, which JSON may hold.
async function* linesOf(stream) {
  let rest = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    yield* lines;
  }
}

async function load() {
  const module = await import(pathToFileURL(settings.module).href);
  const names = settings.name.split(".");
  // The exports of a CommonJS module may be only under default.
  let value = names[0] in module ? module : module.default;
  let owner;
  for (const name of names) {
    owner = value;
    value = value?.[name];
  }
  if (value?.__esModule && settings.name === "default") {
    value = value.default;
  }
  if (typeof value !== "function") {
    throw `it exports no function ${settings.name}, only: ${Object.keys(module).join(", ") || "nothing"}`;
  }
  const isAsync = value.constructor.name.startsWith("Async");
  return { run: value.bind(owner), isAsync, choose: argumentsFor(value) };
}

// argumentsFor returns a function that gives what the first parameter asks for by its name or its pattern.
function argumentsFor(target) {
  if (settings.takes !== "request") {
    return (fields) => [fields];
  }
  const source = Function.prototype.toString.call(target).replace(/\/\*[^]*?\*\/|\/\/.*/g, "");
  const [, bare, first] = source.match(/^(?:async\s+)?([\w$]+)\s*=>|\(\s*(\{[^}]*|[\w$]*)/) ?? [];
  const parameter = bare ?? first ?? "";
  const picked = parameter.match(/[{,]\s*(input|messages)\b/)?.[1];
  return (request) => {
    const wantsRequest = parameter === "request" || (picked && request.input?.[picked] === undefined);
    const value = wantsRequest ? request : parameter === "messages" ? request.messages : request.input;
    return target.length > 1 ? [value, request] : [value];
  };
}

async function call(target, fields, share) {
  const outcome = {};
  if (fields.trial_dir) { // such a call has the process to itself
    process.env.GOLDSET_TRIAL_DIR = fields.trial_dir;
  }
  try {
    let value = target.run(...target.choose(fields));
    if (value?.then || value?.[Symbol.asyncIterator]) {
      share();
      value = await value;
    }
    if (value?.[Symbol.asyncIterator] || (value?.next && value[Symbol.iterator])) {
      outcome.pieces = [];
      for await (const piece of value) {
        outcome.pieces.push(piece);
      }
    } else {
      outcome.value = value ?? null;
    }
  } catch (error) {
    outcome.error = describe(error);
  }
  return outcome;
}

// describe returns the error and its stack, less the frames of this file and of Node.
function describe(error) {
  if (!error?.stack) {
    return typeof error === "string" ? error : `it threw ${JSON.stringify(error)}`;
  }
  const own = (line) => /^\s+at /.test(line) && (line.includes(import.meta.url) || line.includes("node:"));
  const stack = error.stack.split("\n").filter((line) => !own(line)).join("\n");
  const cause = error.cause?.message ? `\ncaused by ${error.cause}` : "";
  return `${String(error).split("\n")[0]}\n${stack}${cause}`;
}

function encode(number, message) {
  let text;
  try {
    text = JSON.stringify(message, plain);
  } catch (error) {
    const advice = "return text, or a reply as an object";
    text = JSON.stringify({ error: `what the function returned cannot be read (${error.message}); ${advice}` });
  }
  if (Buffer.byteLength(text) >= largestMessage - 100) {
    text = JSON.stringify({ error: `the reply is over the limit of ${largestMessage >> 20} MiB` });
  }
  return `${number} ${text}\n`;
}

// plain gives the objects of frameworks the fields that they have in Python.
function plain(key, converted) {
  const value = this[key];
  if (value?.lc_kwargs && value._getType) { // a LangChain message
    const type = value.tool_call_chunks ? "AIMessageChunk" : value._getType();
    return { ...value, type, lc_kwargs: undefined };
  }
  if (value?.newItems && "finalOutput" in value) { // a result of the OpenAI Agents SDK
    const { inputTokens, outputTokens } = value.runContext.usage;
    const usage = { input_tokens: inputTokens, output_tokens: outputTokens };
    const output = value.newItems.map((item) => item.rawItem);
    return { object: "response", output, final_output: value.finalOutput, usage };
  }
  if (value instanceof Promise || value instanceof Response || value instanceof Error) {
    throw new Error(`it holds a ${value.constructor.name}`);
  }
  if (value instanceof Map) {
    return Object.fromEntries(value);
  }
  if (value instanceof Set) {
    return [...value];
  }
  return typeof value === "bigint" ? String(value) : converted;
}

// watchImports returns a function that names a file which an old checkout has loaded from today's code, or "".
// Only the debugger hears of both ES and CommonJS modules.
async function watchImports() {
  const below = (folder, file) => {
    const path = relative(folder, file);
    return !isAbsolute(path) && path.split(sep)[0] !== "..";
  };
  const checkout = realpathSync(settings.checkout);
  const workTree = realpathSync(settings.work_tree);
  const entry = realpathSync(settings.module);
  let outsider = below(checkout, entry) ? "" : entry;
  const session = new (await import("node:inspector")).Session();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { url } }) => {
    const file = url.startsWith("file:") && url !== import.meta.url ? fileURLToPath(url) : url;
    const installed = file.split(sep).includes("node_modules");
    if (isAbsolute(file) && below(workTree, file) && !below(checkout, file) && !installed) {
      outsider ||= file;
    }
  });
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });
  return () => outsider;
}
