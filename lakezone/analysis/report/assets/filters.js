// Narrows a list by its search and its drop-down filters.

const searchWords = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
const optionText = (filter, value) => filter.options.find(([known]) => known === value)?.[1];

/** Makes a filter whose options are plain values. */
function valueFilter(key, allText, values, keeps) {
  return { key, options: [["", allText], ...values.map((value) => [value, value])], keeps };
}

/** Makes a search that keeps the items whose text holds every word. A path's last slash doesn't count. */
function findByText(text) {
  const texts = new Map();
  const textOf = (item) => texts.get(item) ?? texts.set(item, text(item).toLowerCase()).get(item);
  return (items, { search }) => {
    const words = searchWords(search).map((word) => word.replace(/\/+$/, ""));
    return { found: items.filter((item) => words.every((word) => textOf(item).includes(word))) };
  };
}

/** Answers with the items that pass. A link from another report may hold a value that this one lacks. */
function applyFilters(items, filters, find, chosen) {
  const active = filters.filter((filter) => chosen[filter.key] && !filter.onlyDraws);
  const unknown = active.find((filter) => !optionText(filter, chosen[filter.key]));
  if (unknown) {
    return { found: [], whyNone: `This list has no ${unknown.key} ${quoted(chosen[unknown.key])} to filter by.` };
  }
  const passes = (item) => active.every(({ key, keeps }) => !keeps || keeps(item, chosen[key]));
  return find(items.filter(passes), chosen);
}

/** Selects a value in a filter's drop-down list. It adds an option for one that the filter doesn't offer. */
function showChoice(select, filter, value) {
  const option = ([optionValue, text]) => el("option", { value: optionValue }, text);
  if (!select.length) fill(select, filter.options.map(option));
  select.hidden = !value && !filter.onlyDraws && filter.options.length <= 2; // "all" and one value are no choice
  select.value = value;
  if (select.selectedIndex >= 0) return;
  if (filter.onlyDraws) {
    select.selectedIndex = 0;
  } else {
    select.append(option([value, value]));
    select.value = value;
  }
}

function describeFilters(noun, filters, keys, chosen) {
  const describe = (key) => {
    const filter = filters.find((candidate) => candidate.key === key);
    return `${key} ${quoted((filter && optionText(filter, chosen[key])) ?? chosen[key].trim())}`;
  };
  return `The ${plural(2, noun)} are filtered by ${keys.map(describe).join(", ")}.`;
}
