// The dialog with one case's details.

const shellWord = (text) => (/^[\w/=.,+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function detailsOf(entry) {
  const { isCut, note, output, command, folder, firstNote } = textsOf(entry);
  const track = data.tracks[entry.tracks?.[0]];
  const start = data.starts[track?.start];
  const facts = [
    entry.seconds !== undefined && duration(entry.seconds),
    hasLanes ? entry.lane.name : track?.model,
    entry.shard && `shard ${entry.shard}/${entry.lane.shards}`,
    start?.host,
  ];
  const titled = (title, part) => [element("p", { class: "quiet" }, title), part];
  const block = (title, text) => (text ? titled(title, element("pre", {}, text)) : []);
  const line = command || (isCut && `gpu-sharding run ${shellWord(nameOf(entry))}`);
  const others = lanes.filter((lane) => lane !== entry.lane).map((lane) => caseIn(lane, nameOf(entry))).filter(Boolean);
  return [
    element("p", {}, chip(OUTCOMES[entry.outcome]), facts.filter(Boolean).join(" · ")),
    ...MARKS.filter(({ bit }) => entry.marks & bit).map((mark) => element("p", {}, chip(mark), mark.meaning)),
    ...block("Why", note || (entry.outcome === MISSING ? "It was planned, and its shard has recorded no result for it." : "")),
    ...block("It failed first", firstNote),
    ...(line ? titled("To reproduce", copyable("pre", line, "the command")) : []),
    ...block("Its folder", folder),
    others.length > 0 && element("p", {}, "In the other lanes: ", ...others.map((other) =>
      caseLink(other, chip({ ...OUTCOMES[other.outcome], word: inLane(other.lane.name, OUTCOMES[other.outcome].word) })))),
    ...block(entry.marks & MARK.flaky ? "Output of the first failure" : "Output", output),
    isCut && element("p", { class: "quiet" },
      `The page has no room for all that was recorded of this case. It is in ${start?.path ?? "the results"}.`),
  ];
}

function showDetails() {
  const dialog = byId("details");
  if (!view.case) return dialog.close();
  const among = lanes.filter((lane) => !hasLanes || !view.in || lane.name === view.in);
  const [entry] = worstFirst(among.map((lane) => caseIn(lane, view.case)).filter(Boolean));
  const close = element("button", { class: "button", click: () => dialog.close() }, "Close");
  dialog.replaceChildren(
    element("header", {}, element("h3", { id: "details-name" }, view.case), close),
    element("div", {}, ...(entry ? detailsOf(entry) : [`This report has no such case${view.in ? ` in ${view.in}` : ""}.`])));
  if (!dialog.open) dialog.showModal();
  close.focus();
}

function setUpDetails() {
  byId("details").addEventListener("close", () => {
    if (view.case && !byId("details").open) changeView({ case: "", in: "" });
  });
  follow(["case", "in"], showDetails);
}
