// The search's language. A case must satisfy every term; docs/reports.md lists them.

const STRING = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const FLAT_TUPLE = String.raw`\((?:${STRING}|[^()'"])*\)`;
const VALUE = String.raw`${STRING}|\((?:${STRING}|${FLAT_TUPLE}|[^()'"])*\)`;
const TERM = new RegExp([
  String.raw`(?<field>output|reason|matrix|shard|objection):(?<argument>${STRING}|\S+)`,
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

function conditionTest({ name, item, modulus, operator, value }) {
  const wanted = operator ? [spelling(value)] : itemsOf(value).map(spelling);
  const holds = (source) => {
    const whole = item === undefined ? source : itemsOf(source)[item];
    if (whole === undefined) return false;
    const own = modulus ? String(((whole % modulus) + Number(modulus)) % modulus) : spelling(whole);
    const [left, right] = [Number(own), Number(wanted[0])];
    const order = { "<": left < right, "<=": left <= right, ">": left > right, ">=": left >= right };
    return order[operator] ?? wanted.includes(own) !== (operator === "!=");
  };
  const known = new Map([[undefined, false]]);
  return (entry) => {
    const source = valueOf(entry, name);
    if (!known.has(source)) known.set(source, holds(source));
    return known.get(source);
  };
}

function fieldTest(field, argument) {
  const word = argument.toLowerCase();
  if (field === "matrix") return (entry) => entry.matrix?.name === argument;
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

/** Returns those of the cases that the search finds. */
function findCases(entries, search) {
  // A whole name is found even if it has spaces or quotes, and `true` is the condition of all cases.
  const whole = search.trim();
  if (/[/\s]/.test(whole) && lanes.some((lane) => caseIn(lane, whole))) {
    return entries.filter((entry) => nameOf(entry) === whole);
  }
  const terms = whole === "true" ? [] : [...whole.matchAll(TERM)].filter(([text]) => text !== "and" && text !== ",");
  return terms.map(termTest).reduce((found, test) => found.filter(test), entries);
}
