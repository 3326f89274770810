// The table of terms, its filters, and its export.

const PAGE = 100;
const EXPORTED = [
  "rank", "word", "score", "count", "users", "background_per_million", "ratio", "standard", "known", "kind", "head",
  "expansion", "subgroup", "first_step", "arrival", "origin", "peak_step", "trend", "trend_low", "trend_high", "course", "label",
];
const CHANGES = {
  rising: ["Rising", (term) => term.course === "rising"],
  new: ["Newly arrived", (term) => term.origin === "new"],
  peaked: ["Peaked", (term) => term.course === "peaked"],
  fading: ["Fading", (term) => term.course === "fading"],
};
const groupName = (group) => [group.number, group.terms.slice(0, 3).join(", ")].filter(Boolean).join(": ");
// A hidden count is still a use.
const usedIn = (part) => Object.fromEntries(data.parts[part].names.map((name, at) => [name, [name, (term) => term[part][at] !== 0]]));

// For each filter, its title, and for each of its values a text and a test.
const FILTERS = {
  kind: ["Kind", Object.fromEntries(Object.entries(data.kinds).map(([kind, text]) => [kind, [`${kind}: ${text}`, (term) => term.kind === kind]]))],
  change: ["Change", steps.length > 1 ? CHANGES : {}],
  subgroup: ["Most used in sub-group", Object.fromEntries(data.subgroups.map((group) =>
    [group.number, [groupName(group), (term) => term.subgroup === group.number]]))],
  step: ["Used in", usedIn("steps")],
  status: ["Status", {
    nonstandard: ["Non-standard", (term) => !term.standard],
    standard: ["Standard", (term) => term.standard],
    new: ["Not in your lists of known terms", (term) => !term.known],
    known: ["Already known", (term) => term.known],
    ...(terms.some((term) => term.label) && {
      accepted: ["Accepted", (term) => term.label && term.label !== "no"],
      unlabelled: ["No label yet", (term) => !term.label],
    }),
  }],
};
const NO_FILTERS = Object.fromEntries(Object.keys(FILTERS).map((name) => [name, ""]));

const formsOf = new Map();
for (const { head, word } of terms) formsOf.set(head, [...(formsOf.get(head) ?? []), word]);
const relatives = (term) => [...new Set([term.head, ...(formsOf.get(term.head) ?? [])])].filter((word) => word !== term.word);

// Uses per million words at each step. Hidden counts stay as they are.
const ratesOverTime = (term) => term.steps.map((count, at) => {
  const tokens = data.parts.steps.tokens[at];
  return count > 0 ? (1e6 * count) / tokens : tokens === 0 ? null : count;
});

function timesChanged(log) {
  if (log == null) return "";
  const times = 2 ** Math.abs(log);
  const text = times < 10 ? times.toFixed(1) : number(Number(times.toPrecision(2)));
  return (log < 0 && text !== "1.0" ? "÷" : "×") + text;
}

const COLUMNS = [
  { title: "Term", key: "word", ascending: true, className: "pinned", cell: (term) => termLink(term.word) },
  { title: "Rank", key: "rank", ascending: true, cell: (term) => number(term.rank) },
  { title: "Kind", key: "kind", ascending: true, className: "text", cell: (term) => [tag(term.kind), " ", term.label && tag(term.label)] },
  { title: "Family", className: "text note", cell: (term) => cut(relatives(term).join(", "), 24) },
  { title: "Uses", key: "count", cell: (term) => number(term.count) },
  { title: "Users", key: "users", cell: (term) => number(term.users) },
  { title: "Over-use", key: "ratio", hint: "Its rate here, over its rate in ordinary language", cell: (term) => `×${rounded(term.ratio)}` },
  data.subgroups.length && { title: "Sub-group", key: "subgroup", ascending: true, hint: "Where it is surely used most", cell: (term) => term.subgroup },
  steps.length > 1 && { title: "Over time", hint: "Grey dots are hidden figures", cell: (term) => spark(ratesOverTime(term)) },
  steps.length > 1 && {
    title: "Trend", key: "trend", className: "text", hint: `The last third of the ${unit}s against the earlier ones`,
    cell: (term) => [timesChanged(term.trend), " ", term.course !== "steady" && tag(term.course)],
  },
].filter(Boolean);

function selection(sorting) {
  const now = state();
  const word = spelled(now.q ?? "");
  const tests = Object.entries(FILTERS).filter(([name, [, values]]) => Object.hasOwn(values, now[name]))
    .map(([name, [, values]]) => values[now[name]][1]);
  const matches = (term) => (word ? term.word.includes(word) : !now.q?.trim());
  const rows = sorting.sorted(terms.filter((term) => matches(term) && tests.every((test) => test(term))));
  return now.sort ? rows : rows.sort((a, b) => (b.word === word) - (a.word === word));
}

function exportTerms(rows) {
  const cell = (value) => (typeof value === "string" ? `"${value.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"` : value);
  const lines = [[...EXPORTED, "simulated"], ...rows.map((term) => [...EXPORTED.map((key) => cell(term[key])), data.simulated])];
  download("lexicon-selection.csv", new Blob(["\ufeff", lines.map((cells) => `${cells.join(",")}\n`).join("")], { type: "text/csv" }));
}

function showTerms() {
  const now = state();
  const sorting = sortingBy("sort", COLUMNS, "rank");
  const [rows, limit] = [selection(sorting), Math.max(Number(now.limit) || 0, PAGE)];
  const filters = Object.entries(FILTERS).filter(([, [, values]]) => Object.keys(values).length).map(([name, [title, values]]) =>
    choice(`by-${name}`, title, [["", "Any"], ...Object.entries(values).map(([key, [text]]) => [key, text])], now[name],
      (value) => go({ [name]: value, limit: "" })));
  const count = `${number(rows.length)} of the best ${number(terms.length)} terms match`
    + `${rows.length > limit ? `; the first ${number(limit)} are shown` : ""}. lexicon.csv ranks all ${number(data.filters.words_kept)}. `;
  return [
    controls(filters, button(`Export ${number(rows.length)}`, () => exportTerms(rows), { id: "export" })),
    element("div", { id: "advice", role: "status" }, searchAdvice(now.q ?? "", rows)),
    element("p", { id: "matches", className: "note" }, count, link("What the columns mean", { view: "about" })),
    table(COLUMNS, rows.slice(0, limit), { id: "terms", sorting }),
    rows.length > limit && controls(button("Show more", () => go({ limit: limit + 4 * PAGE }, true), { id: "more" })),
  ];
}
