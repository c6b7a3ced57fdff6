// Shows one data folder: its link, and the dialog that says who can read and write it, and why.

const OPERATIONS = ["read", "write"];
const foldersByLabel = new Map(data.folders.map((folder) => [folder.label, folder]));

const grantsOf = (folder) => [...folder.read, ...folder.write];
const routeName = (route) => data.routes[route] ?? route;
const routeBadge = (route) => badge(routeName(route), `route.by-${route}`);
const principalName = (name, sought) => (sought.has(name) ? el("mark.sought", name) : name);

function folderLink(section, folder, ...content) {
  const href = addressOf(section, { folder: folder.label });
  return el("a.folder", { href, "aria-haspopup": "dialog", "aria-label": folder.label }, content);
}

function folderName(folder) {
  const parent = folder.label.slice(0, -folder.class.length);
  return folderLink("access", folder, el(`i.swatch.${folder.layer}`), breakable(parent), classBadge(folder.class));
}

function folderDialog(label) {
  const folder = foldersByLabel.get(label.replace(/\/+$/, ""));
  if (!folder) return null;
  const owner = ownerOf(folder);
  const sought = soughtPrincipals(accessTerms(setting("access.search"), setting("access.principal")));
  const row = ({ principal, by, reason, network }) => [
    el("b", link("access", { "access.principal": principal }, principalName(principal, sought))),
    routeBadge(by),
    [reason, network && el("small.caveat", network)],
  ];
  const grants = (operation) => el("div.grants", table(["Who", "Route", "Why"], folder[operation].map(row)));
  const content = [
    el(
      "p",
      classBadge(folder.class),
      folder.write_once_days && badge(`write-once for ${count(folder.write_once_days, "day")}`, "warn"),
      folder.delete_after_days &&
        badge(`${folder.holds_tables ? "rows and files" : "files"} kept for ${count(folder.delete_after_days, "day")}`),
      owner?.retired && badge("retired"),
      owner && ` Owned by ${owner.kind} ${owner.owner} (${owner.contact}).`,
      ` In container ${folder.container} of ${folder.account}.`,
      folder.lists.length > 0 && ` No row expires in its lists of people: ${folder.lists.join(", ")}.`,
      folder.datasets.length > 0 && ` Its owner's ${folder.class} datasets: ${folder.datasets.join(", ")}.`,
    ),
    OPERATIONS.map((operation) => [
      el("h3", `Can ${operation}`),
      folder[operation].length ? grants(operation) : nothing("Nobody."),
    ]),
    el("h3", "Access ACL"),
    el("pre", folder.acl.join("\n")),
  ];
  return { title: folder.label, content };
}
