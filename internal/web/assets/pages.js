// Every page works without this script. It adds keys, growing lists and the live trial.
"use strict";

document.documentElement.classList.add("scripted");

// The link's secret has been exchanged for a cookie, and must not stay in the address bar. An address that stands
// for "whatever waits" gives way to that of the item, so that Back and reload show the same one.
const address = new URL(document.body.dataset.address ?? location.href, location.href);
address.searchParams.delete("key");
if (address.href !== location.href) history.replaceState(null, "", address);

document.querySelector(".actions .alert")?.scrollIntoView({ block: "center" });

const isField = (element) => element.matches("textarea, select, input");

function press(control) {
  if (isField(control)) return control.focus();
  control.click();
  if (control.matches("summary")) control.parentElement.querySelector("textarea")?.focus();
}

// A key that decides or leaves waits a moment. If other letters follow, the person is typing, and all of them go
// to the page's text box.
const pauseAfterKey = 350; // ms
let recent = "", waiting;

function takeLetter(event) {
  const letter = event.key;
  const control = document.querySelector(`[data-key="${CSS.escape(letter.toLowerCase())}"]:not([hidden])`);
  const choosing = document.querySelector(".asking") && /\d/.test(letter);
  if (letter === " " && !recent) return;
  // A key held down, or pressed twice, must not decide an item that nobody has read.
  if (event.repeat || (control && (letter === recent || justDecided()))) return event.preventDefault();
  clearTimeout(waiting);
  if (control && (!recent || choosing)) {
    event.preventDefault();
    const atOnce = isField(control) || control.matches("summary, [data-asks]");
    if (atOnce) press(control);
    recent = isField(document.activeElement) ? "" : letter;
    waiting = setTimeout(() => {
      recent = "";
      if (!atOnce) press(control);
    }, pauseAfterKey);
    return;
  }
  const box = [...document.querySelectorAll("textarea[data-key]")].filter((box) => box.checkVisibility()).find((box, _, all) => all.length === 1 || !box.value);
  if (box) {
    event.preventDefault();
    stopAsking();
    box.focus();
    box.value += recent + letter;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    recent = "";
  } else {
    recent += letter;
    waiting = setTimeout(() => (recent = ""), 2 * pauseAfterKey);
  }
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
  if (event.key === "Escape") stopAsking();
  if (event.key.length === 1) takeLetter(event);
});

for (const control of document.querySelectorAll("[data-key]")) {
  control.setAttribute("aria-keyshortcuts", control.dataset.key);
}

// "Fail" first asks which condition.
const asker = document.querySelector("[data-asks]");
const question = document.querySelector("#which");
const usualQuestion = question?.textContent;

function setAsking(asking) {
  asker.form.classList.toggle("asking", asking);
  question.textContent = asking ? "Which one does it break?" : usualQuestion;
  document.querySelector("#other").hidden = !asking;
  (asking ? document.querySelector(".breakable button") : asker).focus();
}

function stopAsking() {
  if (document.querySelector(".asking")) setAsking(false);
}

asker?.addEventListener("click", (event) => {
  event.preventDefault();
  if (!justDecided()) setAsking(true);
});

// The name of an action is chosen by a click, or typed.
document.addEventListener("click", ({ target }) => {
  if (!target.matches(".tools button")) return;
  const box = target.closest(".row").querySelector("textarea");
  box.value = target.textContent;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
});

// What is too long for its box can be scrolled by keys too.
for (const box of document.querySelectorAll(".input, .output, .facts, .message, .markdown pre, .markdown table")) {
  if (box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1) box.tabIndex = 0;
}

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
