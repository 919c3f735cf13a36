"use strict";
const table = document.getElementById("results");
const body = table.tBodies[0];
const rows = [...body.rows];
const [filter, show, shown] = ["filter", "show", "shown"].map((id) => document.getElementById(id));
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

// As the search does: no case or accents, and Arabic and Persian spellings of one letter alike.
function folded(text) {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f\u064b-\u065f]/g, "").toLowerCase();
  return plain.replace(/\u064a/g, "\u06cc").replace(/\u0643/g, "\u06a9").replace(/\u200c/g, " ");
}

const texts = new Map();
function textOf(row) {
  if (!texts.has(row)) texts.set(row, folded([...row.cells].map((cell) => cell.textContent).join(" ")));
  return texts.get(row);
}

function applyFilter() {
  const words = folded(filter.value).split(/\s+/).filter(Boolean);
  let count = 0;
  for (const row of rows) {
    const fits = (!show.value || row.classList.contains(show.value)) && words.every((word) => textOf(row).includes(word));
    row.hidden = !fits;
    count += fits;
  }
  // It is printed too, so that a filtered page never passes for the whole.
  const by = [show.value && show.selectedOptions[0].text, filter.value.trim()].filter(Boolean).join(", ");
  shown.textContent = `${count} of ${rows.length} documents` + (by ? `: ${by}` : "");
}

function sortBy(header) {
  const isNumber = header.classList.contains("number");
  const now = header.getAttribute("aria-sort");
  const descending = now ? now === "ascending" : isNumber;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const keyed = rows.map((row) => [row.cells[header.cellIndex].textContent.trim(), row]);
  const compare = isNumber ? (a, b) => a - b : collator.compare;
  // Empty cells come last either way.
  keyed.sort(([a], [b]) => (a === "") - (b === "") || (descending ? compare(b, a) : compare(a, b)));
  // Taking rows out one at a time is slow in a long table.
  body.replaceChildren();
  const sorted = document.createDocumentFragment();
  for (const [, row] of keyed) sorted.append(row);
  body.append(sorted);
}

for (const header of table.tHead.rows[0].cells) header.addEventListener("click", () => sortBy(header));
filter.addEventListener("input", applyFilter);
show.addEventListener("change", applyFilter);
applyFilter();
