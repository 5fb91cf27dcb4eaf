// The view: all that the reader has chosen. It lives in the page's address, after the `#`, so a link,
// a reload and the Back button all show the same. Controls only change the address.

let view = {};
const sections = [];

function addressOf(wanted) {
  return `#${new URLSearchParams(Object.entries(wanted).filter(([, value]) => value))}`;
}

/** Calls `draw` now and then whenever one of these members of the view has changed. */
function follow(members, draw) {
  sections.push({ members, draw });
}

function showView() {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  for (const section of sections) {
    const state = JSON.stringify(section.members.map((member) => view[member]));
    if (state !== section.state) section.draw();
    section.state = state;
  }
}

/** With `isSmallStep`, as for a typed letter, the Back button skips the view before. */
function changeView(changes, isSmallStep = false) {
  history[isSmallStep ? "replaceState" : "pushState"](null, "", addressOf({ ...view, ...changes }));
  showView();
}

/** Returns a link that changes the view, and then calls `after`. Its address works alone too. */
function link(changes, children, after) {
  const click = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    changeView(changes);
    after?.();
  };
  return element("a", { href: addressOf(changes), click }, ...children);
}

function goToSection(id) {
  byId(id).scrollIntoView();
  byId(id).querySelector("h2").focus({ preventScroll: true });
}

const caseLink = (entry, ...children) =>
  link({ case: nameOf(entry), in: hasLanes ? entry.lane.name : "" }, children);

const searchLink = (search, lane, ...children) =>
  link({ search, lane: hasLanes ? lane?.name : "", outcome: "" }, children, () => goToSection("cases"));

/** Returns a chip for each state of these cases, which leads to the search for it within `scope`. */
const stateLinks = (entries, lane, scope = "") =>
  statesOf(entries).map(([state, count]) => searchLink(`${scope} ${state.word}`.trim(), lane, chip(state, count)));
