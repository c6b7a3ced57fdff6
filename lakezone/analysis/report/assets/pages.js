// Searches each list and draws it a page at a time, so the document stays small however large the estate is.

/**
 * Creates a list with a search box, filters and a pager. The address holds them as `name.search` and so on.
 *
 * Each of `filters` has a `key` and `options`, which are pairs of a value and its text, and may have a
 * `keeps(item, value)`. One that `onlyDraws` leaves no item out.
 * A search keeps the items whose `text(item)` holds every word. A list can give its own `find(items, chosen)` instead,
 * which returns the items that it `found`, its `reading` of the search, and `whyNone`.
 * `draw(items, answer)` draws one page, given what `find` returned.
 */
function pages({ name, items, noun, size, draw, text, find = findByText(text), filters = [], hint, alwaysSearch }) {
  hint ??= `Search ${plural(2, noun)}`;
  const keys = ["search", ...filters.map(({ key }) => key)];
  const narrowingKeys = ["search", ...filters.filter(({ onlyDraws }) => !onlyDraws).map(({ key }) => key)];
  const change = (values) =>
    changeSettings(name, Object.fromEntries(Object.entries(values).map(([key, value]) => [`${name}.${key}`, value])));
  const oninput = (key) => (event) => change({ [key]: event.target.value, from: "" });

  const search = el("input", { type: "search", placeholder: hint, "aria-label": hint, oninput: oninput("search") });
  const selects = filters.map((filter) => el("select", { "aria-label": filter.key, oninput: oninput(filter.key) }));
  const clear = el("button", { onclick: clearFilters }, "Clear");
  const toolbar = el("div.toolbar", search, selects, clear);
  const body = el("div", { tabindex: -1 });
  const status = el("span", { role: "status" });
  const previous = el("button", { onclick: () => turnPage(-1) }, "Previous");
  const next = el("button", { onclick: () => turnPage(1) }, "Next");
  const footer = el("div.pager", status, previous, next);
  const root = el("div.pages", toolbar, body, footer);
  let drawn;
  let first = 0;
  let total = 0;

  function clearFilters() {
    change(Object.fromEntries([...narrowingKeys, "from"].map((key) => [key, ""])));
    (search.hidden ? body : search).focus({ preventScroll: true });
  }

  function turnPage(step) {
    const wanted = Math.max(0, first + step * size);
    if (wanted === first || wanted >= total) return;
    // The address holds a row and not a page, since a phone's pages are shorter.
    change({ from: wanted ? String(wanted + 1) : "" });
    body.focus({ preventScroll: true });
    root.scrollIntoView();
  }

  function update() {
    const chosen = Object.fromEntries([...keys, "from"].map((key) => [key, setting(`${name}.${key}`)]));
    const wanted = JSON.stringify([chosen, printing]);
    if (wanted === drawn) return;
    drawn = wanted;

    const narrowing = narrowingKeys.filter((key) => chosen[key].trim());
    if (search.value !== chosen.search) search.value = chosen.search;
    filters.forEach((filter, position) => showChoice(selects[position], filter, chosen[filter.key]));
    search.hidden = !(alwaysSearch || items.length > size || chosen.search || document.activeElement === search);
    clear.hidden = !narrowing.length;
    toolbar.hidden = [search, ...selects].every((control) => control.hidden);

    const answer = applyFilters(items, filters, find, chosen);
    total = answer.found.length;
    const from = Number.parseInt(chosen.from);
    first = !printing && from > 0 && from <= total ? from - 1 : 0;
    const shown = printing ? answer.found : answer.found.slice(first, first + size);
    fill(body, [
      narrowing.length > 0 && el("p.filtered.on-paper", describeFilters(noun, filters, narrowing, chosen)),
      answer.reading && el("p.reading", answer.reading),
      shown.length ? draw(shown, answer) : nothing(answer.whyNone ?? `No ${noun} matches.`),
    ]);
    showRange(shown.length);
  }

  function showRange(amount) {
    const range = amount < total ? `${number(first + 1)}–${number(first + amount)} of ` : "";
    const filteredFrom = total < items.length ? `, filtered from ${number(items.length)}` : "";
    status.textContent = range + count(total, noun) + filteredFrom;
    footer.hidden = !range && !filteredFrom;
    previous.hidden = next.hidden = !range;
    previous.disabled = first === 0;
    next.disabled = first + size >= total;
  }

  return followAddress(name, root, update);
}

function pagedTable({ headings, row, empty, ...list }) {
  if (!list.items.length) return nothing(empty);
  const text = (item) => JSON.stringify(Object.values(item));
  return pages({ size: 15, text, draw: (shown) => table(headings, shown.map(row)), ...list });
}
