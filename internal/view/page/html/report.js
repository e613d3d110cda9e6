"use strict";
for (const filter of document.querySelectorAll(".report .filter")) {
  const section = filter.parentElement;
  const search = filter.querySelector("input");
  const menus = [...filter.querySelectorAll("select")];
  const more = section.querySelector(".more");
  const cases = [...section.querySelectorAll(".case")].map((element) => ({ element, text: element.textContent.toLowerCase() }));

  filter.hidden = false;
  filter.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = menus.filter((menu) => menu.value);
    const active = words.length + chosen.length > 0;
    let shown = 0;
    for (const { element, text } of cases) {
      element.hidden = !words.every((word) => text.includes(word)) || chosen.some((menu) => element.dataset[menu.dataset.key] !== menu.value);
      if (!element.hidden) shown++;
    }
    section.classList.toggle("filtered", active);
    if (more) more.open = active;
    filter.querySelector("output").value = active ? `${shown} of ${cases.length} match` : "";
  });
}
