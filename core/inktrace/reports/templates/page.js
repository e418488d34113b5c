// The page is complete without this script, which adds the filter, the keys and the theme button.
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
for (const control of all("nav button, .filter")) control.hidden = false;

one("#theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
});

one(".filter").addEventListener("input", () => {
  const wanted = one("#filter").value.toLowerCase();
  const onlyFlagged = one("#only-flagged").checked;
  for (const entry of all("[data-name]")) {
    const { name, outcome } = entry.dataset;
    entry.hidden = !name.toLowerCase().includes(wanted) || (onlyFlagged && outcome !== "flagged");
  }
});

function reveal(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  (element.matches("details") ? element.firstElementChild : element).focus({ preventScroll: true });
  element.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("main a");
  if (link) setTimeout(reveal, 0, one(link.getAttribute("href")));
});

let current = document.body;
document.addEventListener("focusin", (event) => {
  if (event.target.closest("main")) current = event.target;
});

function step(forward) {
  const flags = all(".file:not([hidden]) .unit.flagged");
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  if (!forward) flags.reverse();
  const flag = flags.find((other) => current.compareDocumentPosition(other) & side) ?? flags[0];
  if (flag) reveal(flag);
}

one("#next")?.addEventListener("click", () => step(true));
one("#previous")?.addEventListener("click", () => step(false));
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("#filter")) return;
  if (event.key === "n" || event.key === "p") step(event.key === "n");
  if (event.key === "/") {
    event.preventDefault();
    one("#filter").focus();
  }
});
