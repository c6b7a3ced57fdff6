// Draws a flow for each product's dataset and each general copy, and one for each dataset that no product reads.

const datasetsById = new Map(data.datasets.map((dataset) => [dataset.id, dataset]));
const FEW_DATASETS = 10; // with no more than this, the products' columns start unfolded
const COPY_VERDICTS = {
  safe_harbor: ["Safe Harbor's list", "warn"],
  pseudonymised: ["only pseudonymised", "warn"],
  neither: ["may identify people", "bad"],
};

function datasetBox(layer, dataset, ...lines) {
  const name = [dataset.owner, dataset.name].filter(Boolean).join("/") + (dataset.copy_of ? ":general" : "");
  const zone = data.zones.length > 1 ? `${dataset.zone}:` : "";
  return box(
    `step.${layer}`,
    [name, " ", classBadge(dataset.class)],
    [zone + layer, ...lines].filter(Boolean).join(" · "),
  );
}

/** Names the lists of people that a dataset follows. */
function listLines({ erase, suppress = [] }) {
  return [...(erase ? [`erases ${erase.list}`] : []), ...suppress.map((use) => `without ${use.list}`)];
}

function sourceBox({ sources }) {
  if (!sources.length) return box("step.absent", "No source declared");
  const title = sources.map(({ type }) => sourceTitle(type)).join(" + ");
  const places = sources.map(({ url, store }) => [url?.replace(/^\w+:\/\//, ""), store].filter(Boolean).join("/"));
  return box("step", title, ...places);
}

/** Draws an integration's dataset: its source, where it lands, and its validated copy if it has a contract. */
function arrivalLane(dataset) {
  const landing = data.source_types[dataset.sources[0]?.type]?.layer ?? "raw";
  const checks = dataset.personal.length ? `personal: ${dataset.personal.join(", ")}` : "by contract";
  return el(
    "div.lane",
    sourceBox(dataset),
    datasetBox(landing, dataset, !dataset.name && "no dataset declared"),
    dataset.contract && datasetBox("enriched", dataset, checks, ...listLines(dataset)),
  );
}

/** Draws an input that another product makes. It has a flow of its own, so here its origins are only named. */
function productLane(dataset) {
  const origins = firstFew(dataset.origins);
  return el("div.lane", box("step.absent.wide", "Made from", origins), datasetBox("curated", dataset));
}

/** Draws a general copy, with what can be claimed of it. Its sensitive table has a flow of its own. */
function copyLane(dataset) {
  const copy = datasetBox("enriched", dataset, ...listLines(dataset));
  const { verdict } = data.copies.find((judged) => judged.copy === dataset.id);
  const [words, tone] = COPY_VERDICTS[verdict];
  copy.append(el(`a.badge.${tone}`, { href: addressOf("deidentified", { "copies.search": dataset.id }) }, words));
  return el("div.lane", box("step.absent.wide", "General copy of", dataset.copy_of), copy);
}

function lane(dataset) {
  if (dataset.copy_of) return copyLane(dataset);
  if (!dataset.retired) return dataset.inputs.length ? productLane(dataset) : arrivalLane(dataset);
  return el("div.lane", box("step.absent.wide", "Its owner is retired"), datasetBox(dataset.layer, dataset));
}

function flow(dataset) {
  if (!dataset.inputs.length) return el("div.flow", el("div.lanes", lane(dataset)), contractColumns(dataset));
  const product = datasetBox("curated", dataset, dataset.engine === "spark" ? "Spark" : "DuckDB", ...listLines(dataset));
  if (dataset.deidentified) {
    const claim = addressOf("deidentified", { "deidentified.search": dataset.id });
    product.append(el("a.badge.warn", { href: claim }, "de-identified"));
  }
  return el(
    "div.flow",
    el(
      "div.lanes.feeding",
      dataset.inputs.map((id) => lane(datasetsById.get(id))),
    ),
    el("div.made", product, dataset.warehouse && box("step", "Warehouse", `${dataset.owner}.${dataset.name}`)),
    columnLineage(dataset, data.datasets.length <= FEW_DATASETS),
  );
}

/** Returns the text by which a search finds a flow. */
function flowText(dataset) {
  const upstream = [dataset.id, ...dataset.inputs, ...dataset.origins].map((id) => datasetsById.get(id));
  const sources = upstream
    .flatMap((step) => step.sources ?? [])
    .map((source) => [sourceTitle(source.type), source.url, source.store]);
  const names = upstream.map((step) => {
    const kind = step.inputs.length ? "product" : "integration";
    return [step.id, step.class, ...listLines(step), ownerWords({ kind, zone: step.zone, owner: step.owner })];
  });
  return [names, sources, columnWords(dataset)].flat(2).join(" ");
}

function flowsSection() {
  const read = new Set(data.datasets.flatMap((dataset) => dataset.inputs));
  const made = data.datasets.filter((dataset) => dataset.inputs.length);
  const unread = data.datasets.filter(({ id, inputs, copy_of }) => !inputs.length && (copy_of || !read.has(id)));
  if (!data.datasets.length) return nothing("The plan has no integration, and no product with a dataset.");
  const stages = () =>
    el(
      "div.stages",
      ["Source", "Landed", "Input", "Product", "Served"].map((name) => el("h4", name)),
    );
  const draw = (shown) => el("div.card.flows", stages(), shown.map(flow));
  return pages({
    name: "flows",
    items: [...made, ...unread],
    noun: "flow",
    size: 8,
    alwaysSearch: true,
    hint: "Search flows and columns",
    text: flowText,
    draw,
  });
}
