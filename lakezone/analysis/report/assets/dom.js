// Builds the page's elements. Data enters only as text nodes and attribute values, and is never parsed as markup.

const data = JSON.parse(document.getElementById("data").textContent);

/**
 * Creates an element, as in `el("td.number", {colspan: 2}, "text", [more])`.
 * The attributes are optional, and one whose name starts with `on` is an event listener.
 */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** Replaces a node's children. Nested lists are flattened, and null, undefined and false are left out. */
function fill(node, children) {
  node.replaceChildren();
  for (const child of [children].flat(Infinity)) {
    if (child != null && child !== false) node.append(child);
  }
  return node;
}

const number = (value) => value.toLocaleString("en");
const plural = (amount, noun) => (amount === 1 ? noun : noun.replace(/([^aeiou])y$/, "$1ie") + "s");
const count = (amount, noun) => `${number(amount)} ${plural(amount, noun)}`;
const distinct = (values) => [...new Set(values)];
const badge = (text, tone = "") => el(`span.badge.${tone}`, text);
const classBadge = (name) => name && badge(name, name);
/** Lets a path break after its separators, and adds nothing to what is copied. */
const breakable = (path) => path.split(/(?<=[:/])/).map((part) => [part, el("wbr")]);
const nothing = (...content) => el("p.nothing", content);
const quoted = (text) => `“${text}”`;
const joined = (items, separator = ", ") => items.map((item, position) => [position > 0 && separator, item]);

/** Names the first few of some names, and counts the rest. */
function firstFew(names, limit = 4) {
  const more = names.length - limit;
  return names.slice(0, limit).join(", ") + (more > 0 ? ` and ${number(more)} more` : "");
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Creates a table. On a phone each row becomes a card, and each cell shows its heading. */
function table(headings, rows) {
  const cell = (content, column) => el("td", { "data-heading": headings[column] }, el("div", content));
  return el(
    "table.list",
    el(
      "thead",
      el(
        "tr",
        headings.map((heading) => el("th", { scope: "col" }, heading)),
      ),
    ),
    el(
      "tbody",
      rows.map((row) => el("tr", row.map(cell))),
    ),
  );
}

/** Creates a notice with a heading and a list. */
function callout(heading, items) {
  const list = items.map((item) => el("li", item));
  return el("aside.callout", el("strong", heading), list.length > 0 && el("ul", list));
}
