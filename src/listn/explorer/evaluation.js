// The paper's Table 2: how well each method ranks the labelled words.

const fixed = (value) => (value == null ? "" : Number(value).toFixed(3));
const withInterval = (key) => (row) =>
  [fixed(row[key]), element("span", { className: "note" }, ` ${fixed(row[`${key}_low`])} to ${fixed(row[`${key}_high`])}`)];
const METHOD_COLUMNS = [
  { title: "Method", key: "name", ascending: true, className: "pinned", cell: (row) => row.name.replace("/", " / ") },
  { title: "AP", key: "ap", cell: withInterval("ap") },
  { title: "AUROC", key: "auroc", cell: withInterval("auroc") },
  { title: "AP, non-standard words", key: "ap_nonstandard", cell: (row) => fixed(row.ap_nonstandard) },
  { title: "AP, without known terms", key: "ap_nonseed", cell: (row) => fixed(row.ap_nonseed) },
];

function showEvaluation() {
  if (!data.evaluation) {
    return [prose("No method can be scored without labelled words. Set `test_set`, or list sheets or reviews in `annotations`.")];
  }
  const rows = data.evaluation.rows.map((row) => ({ ...row, name: `${row.model}/${row.method}` }));
  const [best, second] = [...rows].sort((a, b) => b.ap - a.ap);
  const sorting = sortingBy("order", METHOD_COLUMNS, "-ap");
  return [
    element("p", { className: "lead" }, `${best.name} leads, with an AP of ${fixed(best.ap)}. Next is ${second.name}, with ${fixed(second.ap)}`
      + `${second.ap_high >= best.ap_low ? "; their intervals overlap" : ""}.`),
    note(`Table 2: ${number(best.words)} labelled words, ${number(best.positives)} of them in-group. AP is average precision: 1 if all in-group `
      + `words come first, and about ${rounded(best.positives / best.words)} by chance. AUROC is 0.5 by chance. Grey figures are 95% intervals. `
      + "recommended / default is the lexicon's own ranking."),
    table(METHOD_COLUMNS, sorting.sorted(rows), { id: "table2", sorting }),
    note("A baseline uses counts alone, or word2vec. A LISTN method scores a word by how typical it is of the whole community, or of the forum, "
      + "category or cluster of members that favours it most; cluster-5 has five clusters. A bootstrap method goes by likeness to the known terms."),
    element("section", { className: "card" }, lineChart("Precision and recall", ["Recall", "Precision"],
      Object.entries(data.evaluation.curves).map(([name, [recall, precision]]) => [name, recall, precision]))),
  ];
}

if (!data.review) VIEWS.evaluation = { title: "Evaluation", show: showEvaluation };
