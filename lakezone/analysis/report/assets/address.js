// Keeps what the reader has chosen in the address, as in `#access?access.principal=analysts&access.from=21`.
// Before the `?` is the place to scroll to. After it are the settings of the lists, the folds and the dialog.

let address = parseAddress(location.hash);

function parseAddress(hash) {
  const [place, ...query] = hash.slice(1).split("?");
  return { place, settings: new Map(new URLSearchParams(query.join("?"))) };
}

/** Writes an address. `settings` is an object or a Map. Paths keep their `:` and `/`, so that they stay readable. */
function addressOf(place, settings = {}) {
  const query = String(new URLSearchParams(settings)).replaceAll("%2F", "/").replaceAll("%3A", ":");
  return `#${place}${query && "?"}${query}`;
}

const setting = (key) => address.settings.get(key) ?? "";
const link = (place, settings, ...content) => el("a", { href: addressOf(place, settings) }, content);

/** Has `update` bring a node into line with the address, now and after each change. `name` makes the node a place. */
function followAddress(name, node, update) {
  node.dataset.place = name;
  node.update = update;
  update();
  return node;
}

function updatePage() {
  for (const node of document.querySelectorAll("[data-place]")) {
    if (node.isConnected) node.update(); // an earlier update may have replaced it
  }
}

/** Changes some settings without adding a step to the history. An empty value removes its setting. */
function changeSettings(place, changes) {
  address.place = place;
  for (const [key, value] of Object.entries(changes)) {
    if (value) address.settings.set(key, value);
    else address.settings.delete(key);
  }
  updatePage();
  history.replaceState(history.state, "", addressOf(place, address.settings));
}

/** Scrolls to the address's place, and lets the keyboard go on from there. */
function goToPlace() {
  const named = [...document.querySelectorAll("main [data-place]")].find(
    (node) => node.dataset.place === address.place,
  );
  const node = document.getElementById(address.place) ?? named;
  if (!node?.closest("main")) return;
  node.tabIndex = -1;
  node.focus({ preventScroll: true });
  node.scrollIntoView();
}

/**
 * Follows one of the page's links, as a new step in the history.
 * A link replaces all the settings of the lists that it names, and leaves the rest of the page as it is.
 */
function followLink(hash) {
  const target = parseAddress(hash);
  const listOf = (key) => key.replace(/\.\w+$/, "");
  const replaced = new Set([...DIALOG_KEYS, ...[...target.settings.keys()].map(listOf)]);
  const kept = [...address.settings].filter(([key]) => !replaced.has(listOf(key)));
  const opensDialog = DIALOG_KEYS.some((key) => target.settings.has(key));
  const place = opensDialog && dialog.open ? address.place : target.place;
  address = { place, settings: new Map([...kept, ...target.settings]) };
  // `dialogs` counts the steps back to the page itself.
  const dialogs = opensDialog ? history.state.dialogs + 1 : 0;
  history.pushState({ dialogs }, "", addressOf(place, address.settings));
  updatePage();
  if (!opensDialog) goToPlace();
}

/** Shows the address that was opened or typed, or that Back or Forward led to. */
function openAddress() {
  const { hash } = location;
  address = parseAddress(hash);
  if (history.state) return updatePage(); // it was shown before, so the browser knows where it was scrolled to

  // The page comes first and then any dialog, so that Back closes the dialog here too.
  const hasDialog = DIALOG_KEYS.filter((key) => address.settings.delete(key)).length > 0;
  history.replaceState({ dialogs: 0 }, "", hasDialog ? addressOf(address.place, address.settings) : undefined);
  updatePage();
  goToPlace();
  if (hasDialog) followLink(hash);
}

addEventListener("popstate", openAddress);
addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href^='#']");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  followLink(anchor.hash);
});
