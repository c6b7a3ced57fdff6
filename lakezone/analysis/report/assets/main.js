// Fills each section of page.html.

function overview() {
  const tile = (section, amount, noun, tone = "") =>
    el(`a.card.tile.${tone}`, { href: `#${section}` }, el("b", number(amount)), " ", el("span", plural(amount, noun)));
  const warningTile = (section, { length }, noun) => tile(section, length, noun, length ? "warn" : "");
  return el(
    "div.tiles",
    tile("zones", data.resource_count, "resource"),
    tile("owners", data.owners.length, "owner"),
    tile("access", data.folders.length, "data folder"),
    tile("findings", data.findings.length, "open finding", data.findings.length ? "bad" : ALL_CLEAR),
    warningTile(data.warnings.length ? "warnings" : "findings", data.warnings, "warning"),
    warningTile("findings", data.excused, "excused finding"),
    warningTile("deidentified", data.deidentifications, "de-identification"),
    data.copies.length > 0 && warningTile("deidentified", data.copies, "general copy"),
    warningTile("write-once", data.write_once, "write-once policy"),
  );
}

const SECTIONS = {
  overview,
  zones: zonesSection,
  owners: ownersSection,
  flows: flowsSection,
  access: accessSection,
  folders: foldersSection,
  findings: findingsSection,
  controls: controlsSection,
  deidentified: deidentifiedSection,
  "write-once": writeOnceSection,
  cost: costSection,
};

for (const [id, build] of Object.entries(SECTIONS)) {
  const section = document.getElementById(id);
  fill(section, [...section.children, build()]);
}
setUpDialog(
  new Map([
    ["folder", folderDialog],
    ["rule", ruleDialog],
    ["control", controlDialog],
  ]),
);

// The links to the sections wrap in a narrow window, and whatever scrolls or sticks must clear them.
const nav = document.querySelector("nav");
const measureNav = () => document.documentElement.style.setProperty("--nav-height", `${nav.offsetHeight}px`);
measureNav();
addEventListener("resize", measureNav);

openAddress();
