// The search's language. A case must satisfy every term; docs/reports.md lists them.

const STRING = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const FLAT_TUPLE = String.raw`\((?:${STRING}|[^()'"])*\)`;
const VALUE = String.raw`${STRING}|\((?:${STRING}|${FLAT_TUPLE}|[^()'"])*\)`;
const TERM = new RegExp([
  String.raw`(?<field>output|reason|lane|matrix|shard|objection):(?<argument>${STRING}|\S+)`,
  String.raw`(?<name>\w+)(?:\[(?<item>\d+)\])?(?:\s*%\s*(?<modulus>\d+))?` +
    String.raw`(?:\s*(?<operator>[=!<>]=|[=<>])\s*|\s+in\s*(?=\())(?<value>${VALUE}|[^\s,/]+)(?=[\s,]|$)`,
  String.raw`(?<quoted>${STRING})`,
  String.raw`not run|\S+`,
].join("|"), "g");

const parameterNames = new Set(matrices.flatMap((matrix) => [...matrix.parameterByName.keys()]));

const unquoted = (text) => (/^(['"]).*\1$/s.test(text) ? text.slice(1, -1).replace(/\\(.)/gs, "$1") : text);
const asArgument = (text) => (/^[^\s'"]+$/.test(text) ? text : `"${text.replace(/["\\]/g, "\\$&")}"`);
const itemsOf = (tuple) => tuple.slice(1, -1).match(new RegExp(String.raw`${VALUE}|[^\s,]+`, "g")) ?? [];

/** Returns a value as a case's name spells it: without quotes, and a tuple as 128x256. */
const spelling = (value) => (value.startsWith("(") ? itemsOf(value).map(spelling).join("x") : unquoted(value));

const isSame = (a, b) => a === b || (a.trim() !== "" && b.trim() !== "" && Number(a) === Number(b));

function conditionTest({ name, item, modulus, operator, value }) {
  const wanted = operator ? [spelling(value)] : itemsOf(value).map(spelling);
  const holds = (source) => {
    const whole = item === undefined ? source : itemsOf(source)[item];
    if (whole === undefined) return false;
    const own = modulus ? String(((whole % modulus) + Number(modulus)) % modulus) : spelling(whole);
    const [left, right] = [Number(own), Number(wanted[0])];
    const order = { "<": left < right, "<=": left <= right, ">": left > right, ">=": left >= right };
    return order[operator] ?? wanted.some((one) => isSame(one, own)) !== (operator === "!=");
  };
  const known = new Map([[undefined, false]]);
  // A name can spell a value otherwise than an expression does, as `row_major` for 'row major'.
  const part = operator === "=" && item === undefined && `/${name}=${value}/`;
  return (entry) => {
    const source = valueOf(entry, name);
    if (!known.has(source)) known.set(source, holds(source) || (part && `${nameOf(entry)}/`.includes(part)));
    return known.get(source);
  };
}

function fieldTest(field, argument) {
  const word = argument.toLowerCase();
  if (field === "matrix") return (entry) => entry.matrix?.name === argument;
  if (field === "lane") return (entry) => `${entry.lane.name} `.toLowerCase().startsWith(`${word} `);
  if (field === "shard") return (entry) => entry.shard === Number(argument);
  if (field === "objection") {
    const objection = data.summary.objections[argument - 1];
    const named = new Set(objection?.cases?.map((position) => lanes[objection.lane].planned[position]));
    return (entry) => named.has(entry);
  }
  const known = new Map();
  return (entry) => {
    const text = textsOf(entry)[field === "output" ? "output" : "note"];
    if (!known.has(text)) known.set(text, text.toLowerCase().includes(word));
    return known.get(text);
  };
}

/** Returns the test for an outcome's or a mark's word, or undefined. */
function stateTest(word) {
  const outcome = OUTCOMES.findIndex((one) => one.word === word);
  if (outcome >= 0) return (entry) => entry.outcome === outcome;
  return Object.hasOwn(MARK, word) ? (entry) => entry.marks & MARK[word] : undefined;
}

function nameTest(text) {
  const spellings = [text, spelling(text)].filter(Boolean).map((one) => one.toLowerCase());
  return (entry) => {
    const name = nameOf(entry).toLowerCase();
    return spellings.some((one) => name.includes(one));
  };
}

function termTest({ 0: text, groups }) {
  if (groups.field) return fieldTest(groups.field, unquoted(groups.argument));
  if (parameterNames.has(groups.name)) return conditionTest(groups);
  if (groups.quoted) return nameTest(unquoted(text));
  return stateTest(text.toLowerCase()) ?? nameTest(text);
}

/** Returns the lane that a search names as the page does, by `B200: ...` or `... on B200`, and the rest. */
function splitOffLane(search) {
  for (const lane of hasLanes ? lanes : []) {
    if (search.startsWith(`${lane.name}: `)) return [lane, search.slice(lane.name.length + 2)];
    if (search.endsWith(` on ${lane.name}`)) return [lane, search.slice(0, -lane.name.length - 4)];
  }
  return [undefined, search];
}

// `true` is the condition of all cases.
const termsOf = (search) =>
  (search === "true" ? [] : [...search.matchAll(TERM)].filter(([text]) => text !== "and" && text !== ","));

/** Returns those of the cases that the search finds. A whole name may have spaces and quotes. */
function findCases(entries, search) {
  const [lane, rest] = splitOffLane(search.trim());
  const among = lane ? entries.filter((entry) => entry.lane === lane) : entries;
  if (/[/\s]/.test(rest) && lanes.some((one) => caseIn(one, rest))) return among.filter((entry) => nameOf(entry) === rest);
  return termsOf(rest).map(termTest).reduce((found, test) => found.filter(test), among);
}

/** Says why a search has found nothing, if a part of it was not read as its writer may have meant. */
function doubtAbout(search) {
  for (const { 0: text, groups } of termsOf(splitOffLane(search.trim())[1])) {
    if (/^(or|not|is|[<>=!]=?)$/.test(text)) return `The search cannot read “${text}” here. It takes simple terms, which must all hold.`;
    if (groups.name && !parameterNames.has(groups.name)) return `No matrix has a parameter “${groups.name}”.`;
    if (lanes.some(({ name }) => name === text)) return `To search one lane, write lane:${text}.`;
  }
  return "";
}
