// The top of the page: the verdict, the lanes, the objections, the patterns and what has changed.

const lostLanes = data.summary.missing_lanes;

function headline() {
  const { passed, objections } = data.summary;
  const counts = tally(cases);
  const planned = countOf(cases.length - counts[NOT_RUN], "case");
  if (passed && counts[FAILED]) return `✓ Passed with ${countOf(counts[FAILED], "old failure")} in ${planned}`;
  if (passed) return `✓ Passed: ${planned} planned, and none lost`;
  if (lanes.every((lane) => lane.passed) || !counts[FAILED]) return `✗ Failed: ${objections[0].message}`;
  const news = data.summary.baseline ? `, ${number(data.summary.baseline.new)} of them new` : "";
  const missing = counts[MISSING] ? `, and ${number(counts[MISSING])} missing` : "";
  const lost = lostLanes.length > 0 ? `; no results of ${lostLanes.join(", ")}` : "";
  return `✗ Failed: ${number(counts[FAILED])} of ${planned}${news}${missing}${lost}`;
}

function showVerdict() {
  const { passed, run, began, baseline, notes, retired } = data.summary;
  const reruns = lanes.filter((lane) => lane.rerun_shards.length > 0)
    .map((lane) => inLane(lane.name, `rerun: shard ${lane.rerun_shards.join(", ")}`));
  const facts = [
    run && `Run ${run}`,
    timeOf(began),
    ...(hasLanes ? [countOf(lanes.length, "lane")] : [lanes[0].name, lanes[0].facts]),
    ...reruns,
    baseline?.began && `baseline: ${baseline.run ?? "the run"} of ${timeOf(baseline.began)}`,
  ];
  document.title = headline();
  byId("verdict").append(
    element("div", { class: `banner ${passed ? "good" : "bad"}` },
      element("h1", {}, document.title), element("p", {}, facts.filter(Boolean).join(" · "))),
    element("p", {}, ...stateLinks(cases)),
    ...retired.map(({ lane, text }) => element("p", {}, `Retired: ${inLane(lane, text)}`)),
    ...notes.map((note) => element("p", {}, `Note: ${note}`)));
}

function showLanes() {
  if (!hasLanes && lostLanes.length === 0) return;
  const row = (title, cellOf) => element("tr", {},
    element("th", { scope: "row" }, title), ...lanes.map((lane) => element("td", {}, cellOf(lane))),
    ...lostLanes.map(() => element("td", {}, title === "verdict" && chip({ ...OUTCOMES[MISSING], word: "no results" }))));
  const counts = lanes.map((lane) => new Map(statesOf(lane.cases)));
  const stateRow = ([state]) => row(state.word, (lane) => {
    const count = counts[lane.at].get(state);
    return count && searchLink(state.word, lane, chip({ ...state, word: "" }, count));
  });
  const retiredIn = (lane) => data.summary.retired.filter((one) => one.lane === lane.name)
    .map(({ device, host }) => `GPU ${device.slice(0, 12)} of ${host}`).join(", ");
  byId("lanes").append(element("table", { class: "list" },
    element("thead", {}, element("tr", {}, element("th"),
      ...[...lanes.map(({ name }) => name), ...lostLanes].map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {},
      row("verdict", (lane) => chip(OUTCOMES[lane.passed ? 0 : FAILED])),
      ...statesOf(cases).map(stateRow),
      data.summary.retired.length > 0 && row("retired", retiredIn),
      row("run as", (lane) => element("small", { class: "quiet" }, lane.facts)))));
}

function objectionCard({ message, hint, lines, lane, cases: named }, at) {
  const SHOWN = 8;
  const item = (line, position) => element("li", { class: "name" },
    named.length > 0 ? caseLink(lanes[lane].planned[named[position]], line) : line);
  const rest = `and ${number((named.length || lines.length) - SHOWN)} more`;
  return element("div", { class: "card" },
    element("h3", {}, message),
    element("ul", {}, ...lines.slice(0, SHOWN).map(item)),
    lines.length > SHOWN && (named.length > 0
      ? element("p", {}, searchLink(`objection:${at + 1}`, lanes[lane], rest))
      : element("details", {}, element("summary", {}, "more"), element("ul", {}, ...lines.slice(SHOWN).map(item)))),
    element("p", { class: "quiet" }, hint));
}

function patternCard({ lanes: own, matrix, when, text, remarks, quickest, quickest_lane: quickestLane, command, narrow }) {
  const example = caseIn(lanes.find(({ name }) => name === quickestLane), quickest);
  const saying = textsOf(example).output.trim().split("\n").at(-1);
  const condition = when && text.endsWith(when) ? when : "";
  const search = [`matrix:${asArgument(matrix)}`, condition, "failed"].filter(Boolean).join(" ");
  return element("div", { class: "card" },
    element("h3", {}, `${matrix}: ${text.slice(0, text.length - condition.length)}`,
      condition && copyable("code", condition, "the condition")),
    element("p", {}, remarks.join(" · ")),
    element("p", {}, "Quickest: ", caseLink(example, element("span", { class: "name" }, inLane(quickestLane, quickest))),
      ...(example.matrix ? [" · ", searchLink(search, own.length === 1 ? example.lane : undefined, "list the failures")] : [])),
    saying && element("p", { class: "name" }, `“${saying.slice(0, 300)}”`),
    command && copyable("pre", command, "the command"),
    narrow && element("p", {}, "To find the cause: ", copyable("code", narrow, "the command that narrows it")));
}

function showPatterns() {
  const SHOWN = 5;
  const { patterns } = data.summary;
  if (patterns.length === 0) return;
  const unlisted = data.groups - patterns.length;
  const rest = element("details", {}, element("summary", {}, `${number(data.groups - SHOWN)} more`));
  rest.addEventListener("toggle", () => rest.append(...patterns.slice(SHOWN).map(patternCard),
    unlisted > 0 ? element("p", {}, searchLink("failed", undefined, `and ${countOf(unlisted, "more group")}`)) : ""), { once: true });
  byId("patterns").append(element("h2", {}, "What the failures have in common"),
    ...patterns.slice(0, SHOWN).map(patternCard), patterns.length > SHOWN ? rest : "");
}

function showChanges() {
  const titles = { new: "New failures", fixed: "Fixed", flaky: "Flaky, passed after failing" };
  for (const [word, title] of Object.entries(titles)) {
    const marked = cases.filter((entry) => entry.marks & MARK[word]);
    if (marked.length === 0) continue;
    byId("changes").append(
      element("div", { id: word }, element("h2", {}, `${title}: ${countOf(marked.length, "case")}`), caseList(marked, 5)));
  }
}
