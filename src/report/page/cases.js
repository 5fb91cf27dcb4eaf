// Lists of cases, with a column for each lane.

function laneCell(entry) {
  if (!entry) return element("td", { class: "narrow" });
  const state = [chip(OUTCOMES[entry.outcome]), ...markChips(entry)];
  return hasLanes ? element("td", { class: "narrow", "data-lane": entry.lane.name }, caseLink(entry, ...state))
    : element("td", { class: "narrow" }, ...state);
}

function caseRow(entry) {
  const reason = entry.outcome === NOT_RUN && element("span", { class: "quiet" }, ` ${entry.reason}`);
  const name = element("td", { class: "case" }, caseLink(entry, element("span", { class: "name" }, nameOf(entry))), reason);
  const states = hasLanes ? lanes.map((lane) => laneCell(caseIn(lane, nameOf(entry)))) : [laneCell(entry)];
  return element("tr", {}, name, ...states,
    element("td", { class: "number" }, entry.seconds === undefined ? "" : duration(entry.seconds)));
}

/** Shows `step` names, and as many more on request, so that the page stays small. */
function caseList(entries, step) {
  const body = element("tbody");
  const more = element("button", { class: "button", click: () => grow()?.querySelector("a").focus() }, "Show more");
  const shown = new Set();
  let next = 0;
  function grow() {
    const rows = [];
    for (; next < entries.length; next++) {
      const name = nameOf(entries[next]);
      if (shown.has(name)) continue;
      if (rows.length === step) break;
      shown.add(name);
      rows.push(caseRow(entries[next]));
    }
    body.append(...rows);
    more.hidden = next === entries.length;
    return rows[0];
  }
  grow();
  const head = hasLanes && entries.length > 0 && element("thead", {}, element("tr", {},
    ...["Case", ...lanes.map((lane) => lane.name), ""].map((title) => element("th", { scope: "col" }, title))));
  return element("div", {},
    element("div", { class: "scrolls" }, element("table", { class: "list cases" }, head, body)), element("p", {}, more));
}

/** The search goes by names, so this offers the reasons and the output that have the same words. */
function otherSearches(among, search) {
  return ["reason", "output"].map((field) => {
    const other = `${field}:${asArgument(search.trim())}`;
    const count = /^[^:=]+$/.test(search.trim()) && findCases(among, other).length;
    return count > 0 && element("p", {}, link({ search: other }, [`The ${field} of ${countOf(count, "case")} has this text`]));
  });
}

function showFound() {
  const search = view.search ?? "";
  if (byId("search").value !== search) byId("search").value = search;
  fillChoices(byId("lane-choice"), [["", "any"], ...lanes.map(({ name }) => [name])], view.lane);
  fillChoices(byId("outcome-choice"), [["", "any"], ...[...OUTCOMES, ...MARKS].map(({ word }) => [word])], view.outcome);
  const inChosenLane = lanes.find(({ name }) => name === view.lane)?.cases ?? cases;
  const among = findCases(inChosenLane, byId("outcome-choice").value);
  const found = findCases(among, search);
  byId("found-count").textContent = `${countOf(found.length, "case")}${found.length === 0 ? `. ${doubtAbout(search)}` : ""}`;
  byId("found").replaceChildren(
    element("div", {}, ...(found.length === 0 ? otherSearches(among, search) : []), caseList(worstFirst(found), 25)));
}

function setUpCases() {
  const timed = cases.filter((entry) => entry.seconds !== undefined);
  byId("slowest").append(caseList(timed.sort((a, b) => b.seconds - a.seconds), 8));
  byId("lane-choice").parentNode.hidden = !hasLanes;
  for (const member of ["lane", "outcome"]) {
    byId(`${member}-choice`).addEventListener("change", (event) => changeView({ [member]: event.target.value }));
  }
  byId("search").addEventListener("input", (event) => changeView({ search: event.target.value }, Boolean(view.search)));
  follow(["search", "lane", "outcome"], showFound);
}
