// Small parts that every section uses. Text reaches the page only through `element`.

function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else made.setAttribute(name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const countOf = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const inLane = (name, text) => (hasLanes ? `${name}: ${text}` : text);
const timeOf = (seconds) => `${new Date(Math.min(seconds, 1e11) * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;

function duration(seconds) {
  if (seconds < 1) return `${Number((seconds * 1000).toPrecision(3))} ms`;
  if (seconds < 120) return `${Number(seconds.toPrecision(3))} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Takes one of `OUTCOMES` or of `MARKS`. */
function chip({ word, mark, tone, meaning }, count) {
  const text = [mark, count === undefined ? "" : number(count), word].filter(Boolean).join(" ");
  return element("span", { class: `chip ${tone}`, ...(meaning && { title: meaning }) }, text);
}

const markChips = (entry) => MARKS.filter(({ bit }) => entry.marks & bit).map((mark) => chip(mark));

/** Returns each outcome and mark that some of these cases have, with how many do. */
function statesOf(entries) {
  const counts = tally(entries);
  return [
    ...WORST_FIRST.map((outcome) => [OUTCOMES[outcome], counts[outcome]]),
    ...MARKS.map((mark) => [mark, countMarked(entries, mark.bit)]),
  ].filter(([, count]) => count > 0);
}

/** Each choice is a value and its text. The first is taken if none has the value `chosen`. */
function fillChoices(select, choices, chosen) {
  select.replaceChildren(...choices.map(([value, text]) => element("option", { value }, text ?? value)));
  select.selectedIndex = Math.max(0, choices.findIndex(([value]) => value === chosen));
}

/** Shows text that is meant for pasting. Focusing it selects it, and its button copies it. */
function copyable(tag, text, what) {
  const select = () => getSelection().selectAllChildren(shown);
  const shown = element(tag, { tabindex: 0, focus: () => shown.matches(":focus-visible") && select() }, text);
  // The newer clipboard interface is missing on pages that come by plain HTTP, as artifacts often do.
  const copy = () => {
    select();
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  };
  const button = element("button", {
    class: "button copy", "aria-label": `Copy ${what}`, click: copy, blur: () => (button.textContent = "Copy"),
  }, "Copy");
  return element(tag === "pre" ? "div" : "span", { class: "copyable" }, shown, button);
}
