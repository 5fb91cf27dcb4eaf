// The results, as report/html.cpp wrote them, made into lanes, matrices and cases.

const data = JSON.parse(document.getElementById("data").textContent);
const lanes = data.lanes.map((lane, at) => ({ ...lane, ...data.summary.lanes[at], at }));
const hasLanes = lanes.length > 1;
const matrices = lanes.flatMap((lane) => lane.roster.matrices);

// In the order of `FinalVerdict` in results/history.h, and then one for the cases that were not planned.
const OUTCOMES = [
  { word: "passed", mark: "✓", tone: "good" },
  { word: "xfailed", mark: "≈", tone: "odd" },
  { word: "skipped", mark: "○", tone: "odd" },
  { word: "repeated", mark: "‼", tone: "bad" },
  { word: "missing", mark: "?", tone: "bad" },
  { word: "failed", mark: "✗", tone: "bad" },
  { word: "not run", mark: "–", tone: "idle" },
];
const MISSING = 4;
const FAILED = 5;
const NOT_RUN = 6;
const WORST_FIRST = [5, 4, 3, 0, 1, 2, 6];

// What else a case can be. Each has a bit of its `marks`.
const MARKS = [
  { word: "new", tone: "bad", meaning: "it is not known to have failed in the baseline" },
  { word: "old", tone: "odd", meaning: "it failed in the baseline too" },
  { word: "fixed", tone: "good", meaning: "it failed in the baseline" },
  { word: "flaky", tone: "odd", meaning: "it passed after failing on the same program" },
  { word: "slower", tone: "bad", meaning: "it took longer than the baseline allows" },
  { word: "reused", tone: "idle", meaning: "it did not run, because it had passed with the same key" },
  { word: "rerun", tone: "idle", meaning: "it ran more than once, and the last attempt counts" },
].map((mark, at) => ({ ...mark, bit: 1 << at }));
const MARK = Object.fromEntries(MARKS.map(({ word, bit }) => [word, bit]));

const rowOf = (entry, axis) => entry.matrix.numbers[entry.at + axis];

function nameOf(entry) {
  entry.name ??=
    entry.matrix.label + entry.matrix.axes.map((rows, axis) => rows[rowOf(entry, axis)]).join("");
  return entry.name;
}

/** Returns the case's value of the named parameter as an expression, or undefined. */
function valueOf(entry, name) {
  const parameter = entry.matrix?.parameterByName.get(name);
  return parameter?.values[rowOf(entry, parameter.axis)];
}

/** Returns what was recorded in words. With `isCut`, the page had no room for all of it. */
function textsOf(entry) {
  if (entry.outcome === NOT_RUN) return { note: entry.reason, output: "" };
  const [isCut, ...positions] = [data.textsOfCases[entry.lane.at][entry.position]].flat();
  const [note, output, command, folder, firstNote] = [0, 1, 2, 3, 4].map((at) => data.texts[positions[at] ?? 0]);
  return { isCut, note, output, command, folder, firstNote };
}

/** Fills in the lane's `cases`, and its `planned`, which are in the order of its `results`. */
function readCases(lane) {
  Object.assign(lane, { cases: [], planned: [] });
  const add = (matrix, at, place) => {
    const position = lane.planned.length;
    const [outcome, marks, tracks, began, seconds] = place < 0 ? [NOT_RUN, 0] : lane.results[position];
    const reason = place < 0 ? lane.roster.reasons[-place - 1] : undefined;
    const entry = { lane, matrix, at, position, outcome, marks, tracks, began, seconds, reason,
      shard: Math.max(place, 0), name: undefined };
    if (place >= 0) lane.planned.push(entry);
    lane.cases.push(entry);
    return entry;
  };
  for (const matrix of lane.roster.matrices) {
    const width = matrix.axes.length;
    const parameterByName = new Map(matrix.parameters.map((parameter) => [parameter.name, parameter]));
    Object.assign(matrix, { lane, parameterByName, numbers: matrix.cases, cases: [] });
    for (let at = 0; at < matrix.numbers.length; at += width + 1) {
      matrix.cases.push(add(matrix, at, matrix.numbers[at + width]));
    }
  }
  for (const name of lane.unplanned) add(undefined, 0, 0).name = name;
  return lane.cases;
}

const cases = lanes.flatMap(readCases);

/** Returns the lane's case of this name, or undefined. */
function caseIn(lane, name) {
  lane.byName ??= new Map(lane.cases.map((entry) => [nameOf(entry), entry]));
  return lane.byName.get(name);
}

function tally(entries) {
  const counts = OUTCOMES.map(() => 0);
  for (const entry of entries) counts[entry.outcome]++;
  return counts;
}

const countMarked = (entries, bit) => entries.reduce((count, entry) => count + (entry.marks & bit ? 1 : 0), 0);

/** Within one outcome, new failures come first, and then the other cases that have a mark. */
function worstFirst(entries) {
  const ranks = Array.from({ length: 3 * OUTCOMES.length }, () => []);
  for (const entry of entries) {
    const within = entry.marks & MARK.new ? 0 : entry.marks & ~MARK.reused ? 1 : 2;
    ranks[3 * WORST_FIRST.indexOf(entry.outcome) + within].push(entry);
  }
  return ranks.flat();
}
