const form = document.querySelector("form");
const examples = [...document.querySelectorAll("article")];
const bars = [...document.querySelectorAll(".bar")];
const selects = [...document.querySelectorAll("select")];

function filter() {
  const words = form.elements.search.value.toLowerCase();
  for (const example of examples) {
    const chosen = selects.every(({ name, value }) => !value || example.dataset[name] === value);
    example.hidden = !(chosen && example.textContent.toLowerCase().includes(words));
  }
  for (const bar of bars) {
    bar.setAttribute("aria-pressed", form.elements[bar.dataset.facet].value === bar.value);
  }
  form.querySelector("output").textContent = examples.filter((example) => !example.hidden).length;
}

for (const select of selects) {
  const charted = bars.filter((bar) => bar.dataset.facet === select.name).map((bar) => bar.value);
  const values = new Set([...charted, ...examples.map((example) => example.dataset[select.name])]);
  select.append(...[...values].filter(Boolean).map((value) => new Option(value, value)));
}
for (const bar of bars) {
  bar.addEventListener("click", () => {
    const select = form.elements[bar.dataset.facet];
    select.value = select.value === bar.value ? "" : bar.value;
    filter();
  });
}
form?.addEventListener("input", filter);
form?.addEventListener("reset", () => setTimeout(filter));
form?.addEventListener("submit", (event) => event.preventDefault());
