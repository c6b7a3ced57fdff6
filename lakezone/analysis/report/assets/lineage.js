// Lists the columns of a flow, and where each column of a product comes from.

const UNNAMED_COLUMN = "*";

const columnsFold = (datasetId) => `columns:${datasetId}`;
const columnName = (name) => (name === UNNAMED_COLUMN ? "(columns that can't be named)" : el("code", name));
const flowLink = (datasetId, text = datasetId) =>
  link("flows", { "flows.search": datasetId, [columnsFold(datasetId)]: "open" }, text);

/** Returns the names of a dataset's columns and of those that they are made from, for a search. */
function columnWords({ columns }) {
  const ancestors = (column) => [...(column.sources ?? []), ...(column.origins ?? [])];
  const qualified = ({ dataset, column }) => `${dataset}.${column}`;
  return (columns ?? []).flatMap((column) => [column.name, ...ancestors(column).map(qualified)]);
}

/** Returns what a reader must know about a column, as pairs of a word and its tone. */
function columnMarks(column) {
  return [
    column.personal && ["personal", "bad"],
    column.treatment && column.treatment !== "keep" && [column.treatment, ""],
    column.traced === false && ["untraced", "warn"],
    column.origins?.some(({ how }) => how === "counted") && ["counted", ""],
    column.approved && ["approved", "warn"],
  ].filter(Boolean);
}

const columnBadges = (column) => columnMarks(column).map(([word, tone]) => badge(word, tone));

function columnsSummary(columns) {
  const marks = grouped(columns.flatMap(columnMarks), ([word]) => word);
  const tally = [...marks.values()].map((same) => badge(`${number(same.length)} ${same[0][0]}`, same[0][1]));
  return [columns.some(({ name }) => name === UNNAMED_COLUMN) ? "Columns" : count(columns.length, "column"), tally];
}

function sourceLine(source) {
  const isProduct = datasetsById.get(source.dataset)?.inputs.length > 0;
  return el(
    "div",
    `${source.how} from `,
    isProduct ? flowLink(source.dataset) : source.dataset,
    ".",
    columnName(source.column),
    " ",
    columnBadges(source),
  );
}

/** Lists each output column with its sources. Where an input is a product, it adds the integrations' columns too. */
function columnLineage(dataset, startsOpen) {
  if (!dataset.columns) return el("p", "This plan doesn't say where the columns come from. Plan again to trace them.");
  const isChained = dataset.inputs.some((id) => datasetsById.get(id).inputs.length);
  const lines = (column, sources) => [
    sources.map(sourceLine),
    column.traced
      ? !sources.length && "No input column, as with a count of rows"
      : el("small", "It may have sources that can't be traced"),
  ];
  const row = (column) => [
    [
      columnName(column.name),
      " ",
      columnBadges(column),
      column.approved && el("small", `Approved: ${column.approved}`),
    ],
    lines(column, column.sources),
    ...(isChained ? [lines(column, column.origins)] : []),
  ];
  const headings = ["Column", "Made from", ...(isChained ? ["At the source"] : [])];
  const build = () => table(headings, dataset.columns.map(row));
  return fold(columnsFold(dataset.id), columnsSummary(dataset.columns), build, startsOpen);
}

/** Lists the columns of an integration's dataset that has a contract, or of a general copy. */
function contractColumns({ id, columns }) {
  const row = (column) => [[columnName(column.name), " ", columnBadges(column)], column.type];
  return columns && fold(columnsFold(id), columnsSummary(columns), () => table(["Column", "Type"], columns.map(row)));
}
