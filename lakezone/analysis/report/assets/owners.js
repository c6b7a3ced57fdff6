// Lists each integration, product and workspace, with whom to ask about it.

// An integration and a product may have the same name.
const ownerKey = (kind, zone, name) => `${kind}:${zone}/${name}`;
const ownersByKey = new Map(data.owners.map((owner) => [ownerKey(owner.kind, owner.zone, owner.owner), owner]));
const ownerOf = (folder) => ownersByKey.get(ownerKey(folder.owner_kind, folder.zone, folder.owner));

/** Returns the names by which a search finds an owner: `product:sales/revenue` and `product:revenue`. */
const ownerWords = (owner) =>
  owner ? `${ownerKey(owner.kind, owner.zone, owner.owner)} ${owner.kind}:${owner.owner}` : "";

function ownersSection() {
  const foldersByOwner = grouped(data.folders, ownerOf);
  const foldersOf = (owner) => foldersByOwner.get(owner) ?? [];
  const datasetsOf = (owner) => distinct(foldersOf(owner).flatMap((folder) => folder.datasets));
  const row = (owner) => {
    const datasets = datasetsOf(owner).map((name) => flowLink(`${owner.zone}/${owner.owner}/${name}`, name));
    const access = [
      link("access", { "access.search": `${owner.zone}:data/${owner.owner}/` }, "Its folders"),
      owner.principal && link("access", { "access.principal": owner.principal }, "What it reaches"),
    ];
    return [
      [el("b", `${owner.zone}/${owner.owner}`), " ", owner.retired && badge("retired")],
      owner.kind,
      owner.contact,
      datasets.length ? joined(datasets) : "None",
      joined(access.filter(Boolean), " · "),
    ];
  };
  return pagedTable({
    name: "owners",
    items: data.owners,
    noun: "owner",
    size: 10,
    empty: "The plan has no integration, product or workspace.",
    text: (owner) => [ownerWords(owner), owner.contact, ...datasetsOf(owner)].join(" "),
    headings: ["Owner", "Kind", "Contact", "Datasets", "Access"],
    row,
  });
}
