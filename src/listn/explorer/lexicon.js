// The table of terms, and the panel for the selected one.
const PAGE = 100;
const COLUMNS = [
  ["rank", "Rank"], ["word", "Term"], ["count", "Uses"], ["users", "Users"],
  ["ratio", "× background"], ["subgroup", "Group"], ["trend", "Trend"],
];
const EXPORTED = [
  "rank", "word", "score", "count", "users", "background_per_million", "ratio", "standard", "known",
  "kind", "head", "expansion", "subgroup", "first_step", "arrival", "origin", "peak_step", "trend", "trend_low", "trend_high", "course",
];
const STATUSES = {
  "": () => true,
  standard: (term) => term.standard,
  nonstandard: (term) => !term.standard,
  known: (term) => term.known,
  new: (term) => !term.known,
};
const view = { sort: "rank", ascending: true, limit: PAGE, selected: null, charts: [] };

function selection() {
  const text = byId("search").value.trim().toLowerCase();
  const [subgroup, step, status, kind] = ["subgroup", "step", "status", "kind"].map((id) => byId(`by-${id}`).value);
  const rows = data.terms.filter((term) => term.word.includes(text) && STATUSES[status](term)
    && (!kind || term.kind === kind)
    && (!subgroup || term.subgroup === Number(subgroup)) && (!step || term.overall[step] > 0));
  const order = (a, b) => (a[view.sort] > b[view.sort]) - (a[view.sort] < b[view.sort]);
  return rows.sort((a, b) => (view.ascending ? order(a, b) : order(b, a)));
}

function termButton(term) {
  const onclick = (event) => {
    const inTable = byId("terms").contains(event.target);
    showTerm(term);
    if (!inTable || innerWidth <= 820) byId("detail").focus();
  };
  return element("button", { type: "button", className: "term", onclick }, term.word);
}

const chips = (terms) => (terms.length
  ? element("div", { className: "chips" }, ...terms.map(termButton))
  : paragraph("None found.", "note"));
const termsAt = (places) => places.map((place) => data.terms[place]);
const signed = (value, digits) => value.toLocaleString("en", {
  signDisplay: "exceptZero", minimumFractionDigits: digits, maximumFractionDigits: digits,
});

function markSelected() {
  for (const row of byId("terms").tBodies[0].rows) {
    row.ariaCurrent = row.term === view.selected ? "true" : null;
  }
}

function showTable() {
  const rows = selection();
  const cell = (term, key) => (key === "word"
    ? element("td", { className: "text" }, termButton(term))
    : element("td", {}, key === "trend" ? signed(term.trend, 1) : number(term[key])));
  byId("terms").tBodies[0].replaceChildren(...rows.slice(0, view.limit).map((term) =>
    element("tr", { term }, ...COLUMNS.map(([key]) => cell(term, key)))));
  for (const heading of byId("terms").tHead.rows[0].cells) {
    heading.ariaSort = heading.key !== view.sort ? null : view.ascending ? "ascending" : "descending";
  }
  byId("matches").textContent = `${number(rows.length)} of the best ${number(data.terms.length)} terms.`
    + " lexicon.csv ranks every word.";
  byId("more").hidden = rows.length <= view.limit;
  markSelected();
}

function showTerm(term) {
  const panel = byId("detail");
  view.selected = term;
  view.charts.forEach((remove) => remove());
  panel.replaceChildren(
    element("h3", {}, term.word),
    paragraph(`Rank ${number(term.rank)}: ${number(term.count)} uses by ${number(term.users)} users, `
      + `${number(term.ratio)} times its background rate. ${term.standard ? "Standard" : "Non-standard"}`
      + `${term.known ? ", already known" : ""}; probably ${data.kinds[term.kind]}. `
      + `${term.head === term.word ? "" : `A form of “${term.head}”. `}`
      + `${term.expansion ? `It may stand for “${term.expansion}”. ` : ""}${term.story}`),
    element("h4", {}, "Nearest terms"), chips(termsAt(term.nearest)));
  const byGroup = (values) => data.subgroups.map(({ number: group }) =>
    ({ name: `Sub-group ${group}`, y: values[group - 1], style: styleOf(group - 1) }));
  const everyone = { name: "Everyone", y: term.overall, style: EVERYONE };
  const options = { labels: data.periods, height: 180 };
  view.charts = [
    chart(panel, "Uses per million words", [...byGroup(term.rates), everyone], options),
    chart(panel, "Relevance in LISTN-C", byGroup(term.relevance), options),
  ];
  panel.append(
    paragraph(`A gap hides a figure for fewer than ${data.settings["report.min_members"]} people, `
      + "or one from which it would follow.", "note"),
    element("h4", {}, "Why it ranks here"),
    table(["Against the average word", "Adds"], term.reasons.map(({ text, effect }) => [text, signed(effect, 2)])));
  markSelected();
}

function exportSelection() {
  // A term starts with a letter, a digit or an emoji and has no comma, so no cell needs quoting or can be a formula.
  const lines = [[...EXPORTED, "simulated"],
    ...selection().map((term) => [...EXPORTED.map((key) => term[key]), data.simulated])];
  const file = new Blob(["\ufeff", lines.map((cells) => `${cells.join(",")}\n`).join("")], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "lexicon-selection.csv" }).click();
}

function setUpLexicon() {
  byId("terms").tHead.append(element("tr", {}, ...COLUMNS.map(([key, title]) => {
    const onclick = () => {
      view.ascending = view.sort === key ? !view.ascending : ["rank", "word", "subgroup"].includes(key);
      view.sort = key;
      showTable();
    };
    return element("th", { key, scope: "col", className: key === "word" ? "text" : "" },
      element("button", { type: "button", onclick }, title));
  })));
  byId("by-subgroup").append(...data.subgroups.map(({ number: group }) => new Option(group, group)));
  byId("by-kind").append(...Object.entries(data.kinds).map(([kind, meaning]) => new Option(meaning, kind)));
  byId("by-step").append(...data.periods.map((name, index) => new Option(name, index)));
  document.querySelector(".controls").oninput = () => { view.limit = PAGE; showTable(); };
  byId("search").onkeydown = (event) => {
    const rows = selection();
    const exact = rows.find((term) => term.word === event.target.value.trim().toLowerCase());
    if (event.key === "Enter" && rows.length) showTerm(exact ?? rows[0]);
  };
  byId("more").onclick = () => { view.limit += 4 * PAGE; showTable(); };
  byId("export").onclick = exportSelection;
  showTable();
  if (data.terms.length) showTerm(data.terms[0]);
}
