// When each device of each shard was busy. Every row counts from its own start of CTest.

function busySeconds(entries) {
  let busy = 0;
  let reached = 0;
  for (const { began, seconds } of entries.sort((a, b) => a.began - b.began)) {
    busy += Math.max(0, began + seconds - Math.max(began, reached));
    reached = Math.max(reached, began + seconds);
  }
  return busy;
}

/** A failure is taller than the rest, so that colour is not all that tells it. */
function drawTrack(canvas, entries, span) {
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  canvas.height = 18;
  const context = canvas.getContext("2d");
  for (const [failed, colour, top] of [[false, "--busy", 5], [true, "--bad", 0]]) {
    context.fillStyle = getComputedStyle(canvas).getPropertyValue(colour);
    for (const { outcome, began, seconds } of entries) {
      if ((outcome === FAILED) !== failed) continue;
      const length = (seconds / span) * width;
      const drawn = length > 4 ? length - 1 : Math.max(length, failed ? 1 : 0.2);
      context.fillRect((began / span) * width, top, drawn, 18 - 2 * top);
    }
  }
}

const DEVICE_WORDS = { host: "no GPU", any: "a GPU" };

/** A row for each device of the start. Its GPUs are idle only until its own last case has ended. */
function rowsOfStart(start, title) {
  const first = (text) => element("td", { class: "narrow" }, text);
  if (start.tracks.length === 0) {
    const why = start.replaced ? "a rerun has replaced it" : "no case that counts ran";
    return [element("tr", {}, first(title), element("td", { class: "quiet", colspan: 4 }, why))];
  }
  start.tracks.sort((a, b) => a.device.localeCompare(b.device, "en", { numeric: true }));
  return start.tracks.map((track, at) => {
    const idle = track.device === "host" ? "–" : `${Math.round(100 - (100 * busySeconds(track.entries)) / start.span)}%`;
    track.canvas = element("canvas", { role: "img", "aria-label": `${countOf(track.entries.length, "case")} in ${duration(start.span)}` });
    return element("tr", {},
      first(at === 0 ? title : ""),
      element("td", { class: "narrow", title: track.model ?? "" },
        Object.hasOwn(DEVICE_WORDS, track.device) ? DEVICE_WORDS[track.device] : `GPU ${track.device.slice(0, 12)}`),
      element("td", {}, track.canvas),
      element("td", { class: "number" }, number(track.entries.length)),
      element("td", { class: "number" }, idle));
  });
}

function rowsOfLane(lane, starts) {
  const MOST_MISSING = 50;
  const parts = starts.map((start) => {
    const shards = start.rerun ? "rerun" : `shard ${start.shards.slice(0, 8).join(",")}${start.shards.length > 8 ? ",…" : ""}/${lane.shards}`;
    return [start.rerun ? Infinity : start.shards[0], rowsOfStart(start, `${shards} · ${start.host}`)];
  });
  const started = new Set(starts.flatMap((start) => (start.rerun ? [] : start.shards)));
  for (let shard = 1; shard <= lane.shards && parts.length < starts.length + MOST_MISSING; shard++) {
    if (started.has(shard)) continue;
    parts.push([shard, [element("tr", {},
      element("td", { class: "narrow" }, `shard ${shard}/${lane.shards}`),
      element("td", { colspan: 4 }, searchLink(`shard:${shard}`, lane, chip(OUTCOMES[MISSING])), "it has no results"))]]);
  }
  const head = hasLanes ? [element("tr", {}, element("th", { class: "lane", colspan: 5, scope: "rowgroup" }, lane.name))] : [];
  return [...head, ...parts.sort((a, b) => a[0] - b[0]).flatMap(([, rows]) => rows)];
}

function setUpTimeline() {
  const starts = data.starts.map((start) => ({ ...start, tracks: [], span: 0.001 }));
  const tracks = data.tracks.map((track) => ({ ...track, entries: [] }));
  for (const track of tracks) starts[track.start].tracks.push(track);
  for (const { outcome, tracks: own, began, seconds = 0 } of cases) {
    for (const at of own ?? []) {
      const start = starts[tracks[at].start];
      tracks[at].entries.push({ outcome, began, seconds });
      start.span = Math.max(start.span, began + seconds);
    }
  }
  const span = starts.reduce((longest, start) => Math.max(longest, start.span), 0);
  const titles = ["Shard", "Device", `0 to ${duration(span)}`, "Cases", "Idle"];
  byId("timeline").append(element("div", { class: "scrolls" }, element("table", { class: "list" },
    element("tr", {}, ...titles.map((title) => element("th", { scope: "col" }, title))),
    ...lanes.flatMap((lane) => rowsOfLane(lane, starts.filter((start) => start.lane === lane.at))))));
  const draw = () => tracks.forEach((track) => drawTrack(track.canvas, track.entries, span));
  addEventListener("resize", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  draw();
}
