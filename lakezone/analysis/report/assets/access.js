// Finds the data folders that a reader asks about, and says why when there are none.

/** Keeps the folders that fit every term. The operation and the route apply to the principals that the terms name. */
function findFolders(folders, chosen) {
  const terms = accessTerms(chosen.search, chosen.principal);
  const fits = (folder) => {
    const all = chosen.operation ? folder[chosen.operation] : grantsOf(folder);
    const grants = all.filter((grant) => !chosen.route || grant.by === chosen.route);
    const isGranted = ({ principals }) =>
      principals.size > 0 && grants.some(({ principal }) => principals.has(principal) || principal === ANYONE);
    const needsAGrant = chosen.operation || chosen.route;
    return (grants.length > 0 || !needsAGrant) && terms.every((term) => term.folders.has(folder) || isGranted(term));
  };
  const found = folders.filter(fits);
  return {
    found,
    view: chosen.view,
    sought: soughtPrincipals(terms),
    named: terms.filter((term) => term.exact).flatMap((term) => [...term.principals]),
    reading: terms.map(describeTerm).filter(Boolean).join(" ") || null,
    whyNone: found.length ? null : whyNoFolder(folders, terms, chosen),
  };
}

/** Tells words that match nothing apart from a principal that has no access. */
function whyNoFolder(folders, terms, { operation, route }) {
  const notAnAnswer = "This says nothing about who has access.";
  const unknown = terms.filter((term) => !term.principals.size && !term.folders.size).map(({ word }) => quoted(word));
  if (unknown.length)
    return `No folder, dataset or principal in this plan matches ${firstFew(unknown)}. ${notAnAnswer}`;

  const aboutFolders = terms.filter((term) => !term.principals.size);
  const asked = folders.filter((folder) => aboutFolders.every((term) => term.folders.has(folder)));
  if (!asked.length) return `No data folder matches all of these words and filters. ${notAnAnswer}`;
  const partial = terms.filter((term) => term.principals.size && !term.exact).map(({ word }) => quoted(word));
  if (partial.length) return `Nothing fits, but ${firstFew(partial)} is only part of a name. Choose a principal.`;
  if (route) return `No such access has ${routeName(route)} as its first route. Choose “Any route” to see the others.`;

  const named = terms.filter((term) => term.exact).map((term) => [...term.principals].join(" or "));
  return noAccess(asked.length, operation, named);
}

function noAccess(folderCount, operation, principals) {
  const folders =
    folderCount === 1
      ? "The one data folder that matches can't be"
      : `None of the ${number(folderCount)} data folders that match can be`;
  const action = { read: "read", write: "written" }[operation] ?? "read or written";
  const who = principals.length > 1 ? `each of ${principals.join(" and ")}` : (principals[0] ?? "anyone");
  return `${folders} ${action} by ${who}, as far as a plan can see.`;
}

function accessFilters(routes, views) {
  const byProperty = (key, allText) =>
    valueFilter(
      key,
      allText,
      distinct(data.folders.map((folder) => folder[key])),
      (folder, value) => folder[key] === value,
    );
  // An estate has many owners' identities, so they come last.
  const isOwner = ({ kind }) => kind === "integration" || kind === "product";
  const principals = data.principals.toSorted((left, right) => isOwner(left) - isOwner(right)).map(({ name }) => name);
  const operations = [
    ["", "Read or write"],
    ["read", "Read"],
    ["write", "Write"],
  ];
  return [
    valueFilter("principal", "Any principal", principals),
    byProperty("zone", "All zones"),
    byProperty("layer", "All layers"),
    byProperty("class", "Both classes"),
    { key: "operation", options: operations },
    { key: "route", options: [["", "Any route"], ...routes.map((id) => [id, routeName(id)])] },
    { key: "view", options: views, onlyDraws: true },
  ];
}

function accessSection() {
  if (!data.folders.length) return nothing("The plan has no data folder.");
  const grants = data.folders.flatMap(grantsOf);
  const routes = distinct(grants.map((grant) => grant.by)).sort();
  const onPhone = matchMedia("(max-width: 760px)").matches;
  const views = [
    ["matrix", "Matrix"],
    ["list", "List"],
  ];
  if (onPhone) views.reverse(); // the first is the default
  const draw = (shown, answer) => {
    const [view] = views.find(([id]) => id === answer.view) ?? views[0];
    return printing || view === "list" ? accessList(shown, answer) : matrix(shown, answer);
  };
  return [
    el(
      "p.legend",
      el("span.keys", el("b", "R"), " reads and ", el("b", "W"), " writes. Choose a folder for the reasons. "),
      "The first route that allows it: ",
      routes.map(routeBadge),
      grants.some((grant) => grant.network) && " * The network may be in the way.",
    ),
    pages({
      name: "access",
      items: data.folders,
      noun: "data folder",
      size: onPhone ? 8 : 20,
      alwaysSearch: true,
      hint: "Search folders, datasets and principals",
      filters: accessFilters(routes, views),
      find: findFolders,
      draw,
    }),
    callout("A plan can't see", data.unseen),
  ];
}
