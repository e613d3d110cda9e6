"use strict";
// A search ignores letter case, accents and quotation marks.
const fold = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\p{Quotation_Mark}]/gu, "");
for (const filter of document.querySelectorAll(".report .filter")) {
  const section = filter.parentElement;
  const search = filter.querySelector("input");
  const menus = [...filter.querySelectorAll("select")];
  const more = section.querySelector(".more");
  const cases = [...section.querySelectorAll(".case")].map((element) => ({ element, text: fold(element.textContent) }));

  filter.hidden = false;
  const apply = () => {
    const words = fold(search.value).split(/\s+/).filter(Boolean);
    const chosen = menus.filter((menu) => menu.value);
    const active = words.length + chosen.length > 0;
    let shown = 0;
    for (const { element, text } of cases) {
      const fits = ({ dataset: { key }, value }) => element.dataset[key] === value || (key === "standing" && element.dataset.also === value);
      element.hidden = !words.every((word) => text.includes(word)) || !chosen.every(fits);
      if (!element.hidden) shown++;
    }
    section.classList.toggle("filtered", active);
    if (more) more.open = active;
    filter.querySelector("output").value = active ? `${shown} of ${cases.length} match` : "";
  };
  filter.addEventListener("input", apply);
  // After Back, the browser fills in the controls again, some only once the page is shown, and sends no event.
  addEventListener("pageshow", () => setTimeout(() => [search, ...menus].some((control) => control.value) && apply()));
}
