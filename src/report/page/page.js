// The verdict and the patterns, and then the rest.

function objectionCard({ message, items, hint }) {
  const shown = items.slice(0, 8).map((item) => element("li", { class: "name" }, item));
  if (items.length > 8) shown.push(element("li", {}, `and ${number(items.length - 8)} more`));
  return element("div", { class: "card" },
    element("h3", {}, message), element("ul", {}, ...shown), element("p", { class: "quiet" }, hint));
}

function showVerdict() {
  const { passed, run, objections, notes, retired, rerun_shards: reruns } = data.summary;
  const counts = tally(cases);
  const planned = countOf(cases.length - counts[NOT_RUN], "case");
  const again = cases.filter((entry) => entry.earlier).length;
  const facts = [
    run && `Run ${run}`,
    new Date(data.starts[0].began * 1000).toISOString().slice(0, 16).replace("T", " ") + " UTC",
    ...lanes.flatMap(({ name, filters, shards, plan, wrappers }) => [
      name,
      filters,
      countOf(shards, "shard"),
      plan && `plan ${plan}`,
      ...wrappers.map((wrapper) => `under the wrapper ${wrapper}`),
    ]),
    reruns.length && `rerun: shard ${reruns.join(", ")}`,
    again && `${countOf(again, "case")} ran again`,
  ];
  const missing = counts[MISSING] ? `, and ${number(counts[MISSING])} missing` : "";
  const title = passed ? `✓ Passed: ${planned} planned, and none lost`
    : `✗ Failed: ${counts[FAILED] ? `${number(counts[FAILED])} of ${planned}${missing}` : objections[0].message}`;
  document.title = title;
  byId("verdict").append(
    element("div", { class: `banner ${passed ? "good" : "bad"}` },
      element("h1", {}, title), element("p", {}, facts.filter(Boolean).join(" · "))),
    element("p", {}, ...chips(counts)),
    ...retired.map(({ lane, text }) => element("p", {}, `Retired: ${inLane(lane, text)}`)),
    ...notes.map((note) => element("p", {}, `Note: ${note}`)),
    ...objections.filter(({ kind }) => kind !== "failed").map(objectionCard));
}

function showFlaky() {
  const flaky = cases.filter((entry) => entry.flaky);
  if (flaky.length === 0) return;
  byId("flaky").append(
    element("h2", {}, `Flaky: ${countOf(flaky.length, "case")} passed after failing`), caseList(flaky, 8));
}

function showPatterns() {
  const failed = new Map(cases.filter((entry) => entry.outcome === FAILED)
    .map((entry) => [inLane(entry.lane.name, nameOf(entry)), entry]));
  const cards = data.summary.patterns.map(({ lane, matrix, when, text, remarks, quickest, command, narrow }) => {
    const condition = when && text.endsWith(when) ? when : "";
    return element("div", { class: "card" },
      element("h3", {}, `${inLane(lane, matrix)}: ${text.slice(0, text.length - condition.length)}`, element("code", {}, condition)),
      ...remarks.map((remark) => element("p", {}, remark)),
      element("p", {}, "Quickest: ", caseLink(failed.get(inLane(lane, quickest)))),
      element("pre", {}, command),
      ...(narrow ? [element("p", {}, "To find the cause: ", element("code", {}, narrow))] : []));
  });
  if (cards.length === 0) return;
  byId("patterns").append(element("h2", {}, "What the failures have in common"), ...cards.slice(0, 5));
  if (cards.length > 5) {
    byId("patterns").append(
      element("details", {}, element("summary", {}, `${cards.length - 5} more`), ...cards.slice(5)));
  }
}

showVerdict();
showPatterns();
showFlaky();
setUpGrid();
setUpTimeline();
setUpCases();
