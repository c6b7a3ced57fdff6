// Reads what a search of the access matrix means. Each word becomes a term, with its `principals` and `folders`.
// A whole name means only itself, so `analysts` is not `web-analysts`. Any other word may be part of a name.

// `product:revenue` also names `product:sales/revenue`, as it does in the config.
const principalSpellings = data.principals.map(({ name }) => {
  const lower = name.toLowerCase();
  return { name, spellings: [lower, lower.replace(/^(integration|product):[^/]+\//, "$1:")] };
});
const namesWithSpaces = principalSpellings
  .map(({ spellings }) => spellings[0])
  .filter((name) => /\s/.test(name))
  .sort((left, right) => right.length - left.length);
const ANYONE = data.principals.find(({ kind }) => kind === "anyone")?.name;

const principalsWhere = (test) =>
  new Set(principalSpellings.filter(({ spellings }) => spellings.some(test)).map(({ name }) => name));
const foldersWhere = (test) => new Set(data.folders.filter(test));

/** Returns the levels of a folder's path from the top down, each with the names that it goes by. */
function levelsOf(folder) {
  const path = folder.path.split("/").map((name) => [name]);
  const levels = [[folder.zone, folder.account], [folder.layer, folder.container], ...path, folder.datasets];
  return levels.map((names) => names.map((name) => name.toLowerCase()));
}

const folderLevels = new Map(data.folders.map((folder) => [folder, levelsOf(folder)]));

/** Splits a path, or an `abfss://` or `https://` address in the lake, into its names. */
function pathNames(word) {
  const path = word.replace(/^abfss?:\/\/([^@/]+)@([^./]+)[^/]*/, "$2/$1").replace(/^https:\/\/([^./]+)[^/]*/, "$1");
  return path.split(/[:/]/).filter(Boolean);
}

/**
 * Whether some names lead to a folder, through it, or to something in it. They may skip levels, as `crm/orders` does.
 * If `unfinished`, the last name need only begin a level's name.
 */
function isOnPath(folder, names, unfinished) {
  const levels = folderLevels.get(folder);
  const classLevel = levels.length - 2;
  let level = -1;
  for (const [position, name] of names.entries()) {
    if (level >= classLevel && names.slice(0, position).includes(folder.owner?.toLowerCase())) return true;
    const fits = (known) => (unfinished && position === names.length - 1 ? known.startsWith(name) : known === name);
    level = levels.findIndex((known, candidate) => candidate > level && known.some(fits));
    if (level < 0) return false;
  }
  return true;
}

function readWord(word) {
  const none = new Set();
  const names = pathNames(word);
  const onPath = foldersWhere((folder) => isOnPath(folder, names, false));
  const named = principalsWhere((spelling) => spelling === word);
  if (named.size) return { word, principals: named, folders: none, exact: true, alsoAFolder: onPath.size > 0 };
  if (onPath.size) return { word, principals: none, folders: onPath };

  const principals = principalsWhere((spelling) => spelling.includes(word));
  const holdsWord = (folder) => [folder.label, ...folder.datasets].some((name) => name.toLowerCase().includes(word));
  const unfinished = !/[:/]$/.test(word);
  return {
    word,
    principals,
    folders: foldersWhere((folder) => holdsWord(folder) || isOnPath(folder, names, unfinished)),
  };
}

/** Returns the terms of a search, and one more for the principal that is chosen beside it. */
function accessTerms(search, principal) {
  let rest = ` ${searchWords(search).join(" ")} `;
  const phrases = [];
  for (const name of namesWithSpaces) {
    if (rest.includes(` ${name} `)) phrases.push(name);
    rest = rest.replace(` ${name} `, " ");
  }
  const chosen = principal ? [{ principals: new Set([principal]), folders: new Set(), exact: true }] : [];
  return [...chosen, ...[...phrases, ...searchWords(rest)].map(readWord)];
}

/** Returns the principals to mark. What anyone in the tenant can do, each of them can. */
function soughtPrincipals(terms) {
  const names = terms.flatMap((term) => [...term.principals]);
  return new Set(names.length && ANYONE ? [...names, ANYONE] : names);
}

/** Says which principals a word was taken for, and how to ask for a folder of the same name. */
function describeTerm({ word, principals, folders, exact, alsoAFolder }) {
  if (!word || !principals.size) return "";
  const who = `${plural(principals.size, "principal")} ${firstFew([...principals])}`;
  if (!exact) return `${quoted(word)} is part of the ${who}${folders.size ? ", and of some folders' names" : ""}.`;
  const forFolders = alsoAFolder ? ` For the folders of that name, search for ${quoted(`${word}/`)}.` : "";
  return `${quoted(word)} is the ${who}.${forFolders}`;
}
