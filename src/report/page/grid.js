// One matrix's cases over any two of its parameters, or over a parameter and the lanes.

const MOST_ROWS = 100;
const MOST_COLUMNS = 40;
// No parameter can have these names.
const BY_LANE = "(lane)";
const BY_NOTHING = "(none)";

const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

/** For each matrix's name, its cases in all lanes and the values of its parameters. */
const grids = new Map();
for (const matrix of matrices) {
  if (!grids.has(matrix.name)) grids.set(matrix.name, { name: matrix.name, cases: [], values: new Map() });
  const grid = grids.get(matrix.name);
  grid.cases = grid.cases.concat(matrix.cases);
  for (const { name, values } of matrix.parameters) {
    grid.values.set(name, [...new Set([...(grid.values.get(name) ?? []), ...values])]);
  }
}

/** What is drawn: the names of the two sides, and the cells by their titles. */
let drawnSides = [];
let drawnCells = new Map();

/** Returns a value without its quotes, if the search reads it the same that way. */
const bare = (value) => value.replace(/^'([\w.+-]+)'$/, "$1");

/**
 * One side of the grid: its titles, and for each case the position among them. If there are too
 * many values, the last position takes the rest, and those with something wrong come first.
 */
function side(grid, name, most) {
  if (name === BY_NOTHING) return { name: "", titles: ["all"], of: () => 0 };
  if (name === BY_LANE) return { name: "lane", lanes, titles: lanes.map((lane) => lane.name), of: (entry) => entry.lane.at };
  let values = grid.values.get(name);
  let titles = values.map(bare);
  if (values.length > most) {
    const wrong = worstFirst(grid.cases).filter((entry) => OUTCOMES[entry.outcome].tone === "bad");
    const others = `${number(values.length - most + 1)} others`;
    values = [...new Set([...wrong.map((entry) => valueOf(entry, name)), ...values])].filter(Boolean).slice(0, most - 1);
    titles = [...values.map(bare), others];
  }
  const positions = new Map(values.map((value, position) => [value, position]));
  const terms = values.map((value) => `${name}=${bare(value)}`);
  return { name, titles, terms, of: (entry) => positions.get(valueOf(entry, name)) ?? titles.length - 1 };
}

function showCell() {
  const cell = drawnCells.get(view.cell);
  for (const { button } of drawnCells.values()) button.setAttribute("aria-pressed", button === cell?.button);
  if (!cell) return byId("cell").replaceChildren();
  const reasons = new Map();
  for (const { outcome, reason } of cell.entries) {
    if (outcome === NOT_RUN) reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
  }
  const lines = [...reasons].sort((a, b) => b[1] - a[1]).slice(0, 12)
    .map(([reason, count]) => element("li", {}, `${number(count)} not run: ${reason}`));
  const states = cell.search ? stateLinks(cell.entries, cell.lane, cell.search)
    : statesOf(cell.entries).map(([state, count]) => chip(state, count));
  byId("cell").replaceChildren(element("div", { class: "card" },
    element("h3", {}, element("code", {}, cell.title), cell.lane && ` on ${cell.lane.name}`),
    element("p", {}, ...states),
    element("ul", {}, ...lines),
    caseList(worstFirst(cell.entries), 5)));
}

/** `places` has each side with the cell's position on it. */
function gridCell(grid, places, entries) {
  if (entries.length === 0) return element("td");
  const byValue = places.filter(([one]) => one.terms);
  const lane = places.map(([one, at]) => one.lanes?.[at]).find(Boolean);
  const title = byValue.map(([one, at]) => one.terms[at] ?? `${one.titles[at]} of ${one.name}`).join(", ") || grid.name;
  const terms = byValue.map(([one, at]) => one.terms[at]);
  const search = terms.every(Boolean) && [`matrix:${asArgument(grid.name)}`, ...terms].join(" ");
  const key = lane ? `${title} on ${lane.name}` : title;

  const counts = tally(entries);
  const outcome = WORST_FIRST.find((candidate) => counts[candidate]);
  const { mark, tone } = OUTCOMES[outcome];
  const planned = entries.length - counts[NOT_RUN];
  const share = counts[outcome] < planned && planned > 0 ? `/${compact(planned)}` : "";
  const states = statesOf(entries);
  const [remark, marked] = ["new", "slower", "old", "flaky", "fixed"]
    .map((word) => [word, countMarked(entries, MARK[word])]).find(([, count]) => count > 0) ?? [];
  const label = `${key}: ${states.map(([{ word }, count]) => `${number(count)} ${word}`).join(", ")}`;
  const choose = () => {
    changeView({ cell: key });
    byId("cell").scrollIntoView({ block: "nearest" });
  };
  const button = element("button", { class: tone, tabindex: -1, title: label, "aria-label": label, click: choose },
    planned ? `${mark} ${compact(counts[outcome])}${share}` : mark, remark && element("small", {}, ` · ${compact(marked)} ${remark}`));
  const trouble = [remark === "new", counts[FAILED], tone === "bad"].reduce((sum, part) => sum * cases.length + Number(part), 0);
  drawnCells.set(key, { title, lane, search, entries, button, trouble });
  return element("td", {}, button);
}

/** At first the sides are the parameters of the matrix's main pattern, or one of them and the lanes. */
function chooseSides(grid, names) {
  const when = data.summary.patterns.find((pattern) => pattern.matrix === grid.name)?.when ?? "";
  const blamed = when.split(" and ").map((term) => term.match(/^\w*/)[0]).filter((name) => grid.values.has(name));
  const varying = [...blamed, ...grid.values.keys()].filter((name) => grid.values.get(name).length > 1);
  const axisOf = (name) => grid.cases[0].matrix.parameterByName.get(name)?.axis;
  const rows = names.includes(view.rows) ? view.rows : varying[0] ?? BY_NOTHING;
  const usual = [...(hasLanes ? [BY_LANE] : []), ...varying.filter((name) => axisOf(name) !== axisOf(rows))];
  return [rows, [view.columns, ...usual].find((name) => names.includes(name) && name !== rows) ?? BY_NOTHING];
}

/** Brings the worst cell into the grid's visible part, which on a phone has only a few. */
function scrollToWorstCell() {
  const box = byId("grid");
  const worst = drawnCells.get(view.cell) ?? [...drawnCells.values()].reduce((a, b) => (b.trouble > a.trouble ? b : a));
  const [outer, inner] = [box, worst.button].map((one) => one.getBoundingClientRect());
  box.scrollBy(Math.max(0, inner.right - outer.right + 4), Math.max(0, inner.bottom - outer.bottom + 20));
}

function drawGrid(byWeight) {
  const grid = grids.get(view.matrix) ?? byWeight[0];
  const names = [...grid.values.keys(), ...(hasLanes ? [BY_LANE] : []), BY_NOTHING];
  const [rowName, columnName] = chooseSides(grid, names);
  byId("matrix-choice").value = grid.name;
  fillChoices(byId("row-choice"), names.map((name) => [name]), rowName);
  fillChoices(byId("column-choice"), names.map((name) => [name]), columnName);

  const rows = side(grid, rowName, MOST_ROWS);
  const columns = side(grid, columnName, MOST_COLUMNS);
  const cells = rows.titles.map(() => columns.titles.map(() => []));
  for (const entry of grid.cases) cells[rows.of(entry)][columns.of(entry)].push(entry);
  const corner = [rows.name && `${rows.name}\u00a0↓`, columns.name && `${columns.name}\u00a0→`].join(" ");
  drawnSides = [rowName, columnName];
  drawnCells = new Map();
  byId("grid").replaceChildren(element("table", {},
    element("tr", {}, element("th", { class: "quiet" }, corner),
      ...columns.titles.map((title) => element("th", { scope: "col" }, unquoted(title) || title))),
    ...cells.map((line, row) => element("tr", {},
      element("th", { scope: "row" }, unquoted(rows.titles[row]) || rows.titles[row]),
      ...line.map((entries, column) => gridCell(grid, [[rows, row], [columns, column]], entries))))));
  byId("grid").querySelector("button")?.setAttribute("tabindex", 0);
  scrollToWorstCell();
}

/** The grid is one stop for the Tab key, and the arrow keys move within it. */
function moveInGrid(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const from = event.target.closest("td");
  if (!step || !from) return;
  event.preventDefault();
  const rows = from.closest("table").rows;
  for (let n = 1, cell = from; cell; n++) {
    cell = rows[from.parentNode.rowIndex + n * step[0]]?.cells[from.cellIndex + n * step[1]];
    const button = cell?.querySelector("button");
    if (!button) continue;
    event.target.tabIndex = -1;
    button.tabIndex = 0;
    return button.focus();
  }
}

/** Choosing for one side what the other has swaps the two. */
function chooseSide() {
  const [rows, columns] = ["row-choice", "column-choice"].map((id) => byId(id).value);
  const [oldRows, oldColumns] = drawnSides;
  const isSwap = rows === columns && rows !== BY_NOTHING;
  changeView({ rows: isSwap ? oldColumns : rows, columns: isSwap ? oldRows : columns, cell: "" });
}

function setUpGrid() {
  byId("matrix").hidden = grids.size === 0;
  if (grids.size === 0) return;
  for (const grid of grids.values()) grid.counts = tally(grid.cases);
  const weight = ({ counts, cases: own }) => counts[FAILED] * cases.length + own.length - counts[NOT_RUN];
  const byWeight = [...grids.values()].sort((a, b) => weight(b) - weight(a));
  fillChoices(byId("matrix-choice"), [...grids.values()].map(({ name, counts }) =>
    [name, name + (counts[FAILED] ? ` (✗ ${number(counts[FAILED])})` : "")]));
  byId("matrix-choice").addEventListener("change",
    (event) => changeView({ matrix: event.target.value, rows: "", columns: "", cell: "" }));
  for (const id of ["row-choice", "column-choice"]) byId(id).addEventListener("change", chooseSide);
  byId("grid").addEventListener("keydown", moveInGrid);
  byId("legend").append(...WORST_FIRST.map((outcome) => chip(OUTCOMES[outcome])),
    element("p", {}, "Choose a cell for its cases, and for why any did not run."));
  follow(["matrix", "rows", "columns"], () => drawGrid(byWeight));
  follow(["matrix", "rows", "columns", "cell"], showCell);
}
