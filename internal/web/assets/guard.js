// Keeps a decision from being made unread or twice, and typed text from being dropped. It is loaded before the
// page, since the second click of a pair can come before anything else has run.
"use strict";

{
  const secondClick = 600; // ms; systems take up to 500 between clicks for a double click
  const longestWait = 10000; // ms for an answer, after which a form may be sent again
  let sentAt = 0; // from this page

  const isChanged = (control) => {
    if (control.type === "checkbox") return control.checked !== control.defaultChecked;
    if (control.matches("select")) return control.selectedIndex !== Math.max(0, [...control.options].findIndex((o) => o.defaultSelected));
    return control.value.trim() !== control.defaultValue.trim();
  };
  const isEdited = (part) => [...part.querySelectorAll("textarea, select, input")].some(isChanged);
  const isUnsaved = (part) => part.hasAttribute("data-unsaved") || isEdited(part);
  const unsavedParts = () => [...document.querySelectorAll("form[method=post], [data-unsaved]")].filter(isUnsaved);
  const justDecided = () => Date.now() - Number(sessionStorage.getItem("decided")) < secondClick;

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.method !== "post" || event.defaultPrevented) return;
    if (justDecided() || Date.now() - sentAt < longestWait) return event.preventDefault();
    // A form that sends the last one again drops only what has been typed since.
    const isDropped = (part) => part !== form && (!form.hasAttribute("data-resends") || isEdited(part));
    if (unsavedParts().some(isDropped) && !confirm("What you typed elsewhere on this page is not saved. Drop it?")) {
      return event.preventDefault();
    }
    sentAt = Date.now();
    sessionStorage.setItem("decided", sentAt);
  });

  // Whatever the next page has under the pointer, a link too, is not what the second click was meant for.
  document.addEventListener("click", (event) => {
    const again = event.detail > 1 && event.target.closest("button") !== null;
    if (again || (event.detail > 0 && justDecided())) event.preventDefault();
  }, true);

  addEventListener("pageshow", () => (sentAt = 0));
  addEventListener("beforeunload", (event) => {
    if (Date.now() - sentAt >= longestWait && unsavedParts().length > 0) event.preventDefault();
  });
  window.justDecided = justDecided;
}
