// Draws a page of data folders with who reaches them, as a matrix or as a list.

function matrixCell(folder, principal, sought) {
  const marks = OPERATIONS.map((operation) => {
    const grant = folder[operation].find((candidate) => candidate.principal === principal);
    if (!grant) return null;
    const description = `${operation}, by ${routeName(grant.by)}`;
    const title = `${principal} can ${description}: ${grant.reason}`;
    const attributes = { role: "img", "aria-label": description, title };
    return el(`span.mark.route.by-${grant.by}`, attributes, operation[0].toUpperCase(), grant.network && "*");
  });
  const tone = sought.has(principal) ? "sought" : "";
  const onclick = () => followLink(addressOf("access", { folder: folder.label }));
  return marks.some(Boolean) ? el(`td.granted.${tone}`, { onclick }, marks) : el(`td.${tone}`);
}

/**
 * Draws a row for each folder, and a column for each principal who reaches a folder on this page.
 * Owners' identities share one column for their own folders. One that the search names also has a column of its own.
 */
function matrix(folders, { sought, named }) {
  const nonOwnerGrants = folders.flatMap((folder) =>
    grantsOf(folder).filter((grant) => grant.principal !== ownerOf(folder)?.principal),
  );
  const byRole = new Set(nonOwnerGrants.filter((grant) => grant.by === "role").map((grant) => grant.principal));
  // Principals that match the search come first, and those who hold a role come last.
  const rank = (name) => {
    if (sought.has(name)) return 0;
    return byRole.has(name) ? 2 : 1;
  };
  const names = distinct([...named, ...nonOwnerGrants.map((grant) => grant.principal)])
    .sort()
    .sort((left, right) => rank(left) - rank(right));
  const heading = (name) => el(`th.${sought.has(name) ? "sought" : ""}`, { scope: "col" }, breakable(name));
  const row = (folder) =>
    el(
      "tr",
      el("th", { scope: "row" }, folderName(folder)),
      [ownerOf(folder)?.principal, ...names].map((name) => matrixCell(folder, name, sought)),
    );
  const head = el(
    "tr",
    ["Data folder", "Its owner's identity"].map((text) => el("th", { scope: "col" }, text)),
    names.map(heading),
  );
  const region = { tabindex: 0, role: "region", "aria-label": "Access matrix" };
  requestAnimationFrame(keepColumnNamesInSight);
  return el("div.card.scroll", region, el("table.matrix", el("thead", head), el("tbody", folders.map(row))));
}

/** Moves the column names down as the page scrolls. `position: sticky` can't, inside a box that scrolls sideways. */
function keepColumnNamesInSight() {
  const grid = document.querySelector(".matrix");
  if (!grid) return;
  const scrolledPast = document.querySelector("nav").getBoundingClientRect().bottom - grid.getBoundingClientRect().top;
  grid.tHead.style.translate = `0 ${Math.max(0, Math.min(scrolledPast, grid.tBodies[0].offsetHeight))}px`;
}

addEventListener("scroll", keepColumnNamesInSight);
addEventListener("resize", keepColumnNamesInSight);

function accessList(folders, { sought }) {
  const line = ({ principal, network, by }) =>
    el("div", principalName(principal, sought), network && "*", " ", routeBadge(by));
  const soughtFirst = (left, right) => sought.has(right.principal) - sought.has(left.principal);
  const lines = (grants) => (grants.length ? grants.toSorted(soughtFirst).map(line) : "Nobody");
  const row = (folder) => [folderName(folder), ...OPERATIONS.map((operation) => lines(folder[operation]))];
  return table(["Data folder", "Can read", "Can write"], folders.map(row));
}
