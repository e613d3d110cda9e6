// Every page works without this script. It adds keys, growing lists and the live trial.
"use strict";

document.documentElement.classList.add("scripted");

// The link's secret has been exchanged for a cookie, and must not stay in the address bar.
const address = new URL(location.href);
if (address.searchParams.has("key")) {
  address.searchParams.delete("key");
  history.replaceState(null, "", address);
}

document.querySelector(".menu [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
document.querySelector(".actions .alert")?.scrollIntoView({ block: "center" });

const isField = (element) => element.matches("textarea, select, input");

function press(control) {
  if (isField(control)) return control.focus();
  control.click();
  if (control.matches("summary")) control.parentElement.querySelector("textarea")?.focus();
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.isComposing || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    // A form with several equal verdicts has no obvious button.
    const form = target.form ?? document.querySelector("#editor");
    const button = form?.querySelector("button.primary, button:only-of-type:not([data-key])");
    if (event.key === "Enter" && button) button.click();
    return;
  }
  if (isField(target)) {
    if (event.key === "Escape") target.blur();
    return;
  }
  // A key held down must not label answers that nobody has read.
  const control = !event.repeat && document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]:not([hidden])`);
  if (control) {
    event.preventDefault();
    press(control);
  }
});

for (const control of document.querySelectorAll("[data-key]")) {
  control.setAttribute("aria-keyshortcuts", control.dataset.key);
}

// A form is sent once, and words that were typed are not left behind unasked.
let sent = false;
const unsaved = () => [...document.querySelectorAll("form[method=post] textarea")].some((box) => box.value.trim() !== box.defaultValue.trim());
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post" || event.defaultPrevented) return;
  if (sent) event.preventDefault();
  sent = true;
  setTimeout(() => (sent = false), 10000);
});
addEventListener("pageshow", () => (sent = false));
addEventListener("beforeunload", (event) => {
  if (!sent && unsaved()) event.preventDefault();
});

// "Fail" first asks which condition.
document.querySelector("[data-asks]")?.addEventListener("click", (event) => {
  event.preventDefault();
  event.currentTarget.form.classList.add("asking");
  document.querySelector("#which").textContent = "Which one does it break?";
  document.querySelector("#other").hidden = false;
  document.querySelector(".breakable button").focus();
});

// Each list of conditions always ends in an empty row.
for (const list of document.querySelectorAll(".question")) {
  const blank = list.lastElementChild.cloneNode(true);
  blank.querySelector("textarea").placeholder = "Anything else?";
  list.addEventListener("input", () => {
    if (list.lastElementChild.querySelector("textarea").value.trim()) list.append(blank.cloneNode(true));
  });
}

const editor = document.querySelector("#editor");
if (editor) {
  const pauseInTyping = 350; // ms
  const shown = document.querySelector("#trial");
  let timer, latest = 0;

  const tryAnswer = async (judged) => {
    clearTimeout(timer);
    const mine = ++latest;
    const body = new URLSearchParams(new FormData(editor));
    if (judged) body.set("do", "try");
    shown.ariaBusy = "true";
    const response = await fetch("/try", { method: "POST", body }).catch(() => null);
    const piece = response?.ok ? await response.text() : "";
    if (mine !== latest) return;
    shown.innerHTML = piece; // escaped by the server, like any page
    shown.ariaBusy = "false";
    if (!response) shown.textContent = "The pages cannot be reached just now. Copy what you wrote before you leave.";
  };

  editor.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(tryAnswer, pauseInTyping, false);
  });
  editor.addEventListener("submit", (event) => {
    if (event.submitter?.value !== "try") return;
    event.preventDefault();
    tryAnswer(true);
  });
  if (!shown.firstElementChild) tryAnswer(false);
}
