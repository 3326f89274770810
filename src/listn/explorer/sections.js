// The sections under the lexicon. Each returns false when it has nothing to show.

function columns(section) {
  const halves = [element("div"), element("div")];
  section.append(element("div", { className: "split" }, ...halves));
  return halves;
}

function showSubgroups(section) {
  section.append(paragraph(data.verdict));
  if (!data.subgroups.length) return true;
  section.append(paragraph("Members who use like words, however much, whenever and wherever they post.", "note"));
  chart(section, "Active members", data.subgroups.map(({ number: group, members }) =>
    ({ name: `Sub-group ${group}`, y: members, style: styleOf(group - 1) })), { labels: data.periods });
  section.append(element("div", { className: "cards" }, ...data.subgroups.map((group) => element("div", {},
    element("h3", {}, `Sub-group ${group.number}${group.name ? `: ${group.name}` : ""}`),
    paragraph(`${number(group.size)} members`),
    paragraph(group.forums.map(([name, share]) => `${name} (${Math.round(100 * share)}%)`).join(", "), "note"),
    element("h4", {}, "Distinctive terms"), chips(termsAt(group.terms))))));
  return true;
}

function showTrends(section) {
  if (data.periods.length < 2) return false;
  const { empty_steps: empty, thin_steps: thin } = data.account;
  section.append(paragraph("Change is measured within each community, so a forum's growth is no trend. "
    + "Rising and fading terms have at least doubled or halved in the last third of the steps.", "note"));
  if (empty.length) section.append(paragraph(`No posts at all in ${empty.join(", ")}.`, "banner"));
  if (thin.length) section.append(paragraph(`Far fewer posts than usual in ${thin.join(", ")}.`, "banner"));
  const lists = {
    Rising: (term) => term.course === "rising",
    Peaked: (term) => term.course === "peaked",
    Fading: (term) => term.course === "fading",
    "Newly arrived": (term) => term.origin === "new",
  };
  section.append(element("div", { className: "cards" }, ...Object.entries(lists).map(([title, wanted]) => {
    const terms = data.terms.filter((term) => wanted(term) && term.ratio >= data.emerging_ratio);
    return element("div", {}, element("h3", {}, `${title}: ${terms.length}`), chips(terms));
  })));
  return true;
}

function showFigures(section) {
  const captions = [
    "Figure 1: each word's frequency against how far its embedding moves over time.",
    "Figure 2: how alike the categories are in the terms that they favour.",
  ];
  columns(section).forEach((half, index) => {
    const [src, alt] = [data.figures[index], captions[index]];
    if (src) half.append(element("img", { src, alt }), paragraph(alt, "note"));
  });
  if (!data.figures[0]) section.append(paragraph("Figure 1 takes a second fit: build results/figure1.png.", "note"));
  if (data.table3.length) {
    section.append(element("h4", {}, "Table 3: each category's own terms"), table(["Category", "Terms"], data.table3, [0, 1]));
  }
  return true;
}

function showEvaluation(section) {
  if (!data.evaluation) return false;
  const { rows, curves } = data.evaluation;
  const fixed = (value) => (value == null ? "" : Number(value).toFixed(3));
  const interval = (row, key) => `${fixed(row[key])} (${fixed(row[`${key}_low`])} to ${fixed(row[`${key}_high`])})`;
  chart(section, "Precision and recall", Object.entries(curves).map(([name, [x, y]], index) =>
    ({ name, x, y, style: styleOf(index) })), { xTitle: "Recall", yTitle: "Precision", height: 300 });
  section.append(
    element("h4", {}, "Table 2"),
    paragraph(`${number(rows[0].words)} labelled words, ${number(rows[0].positives)} of them in-group. `
      + "In brackets, 95% bootstrap intervals.", "note"),
    table(["Model", "Method", "AP", "AUROC", "AP, non-standard words", "AP, non-seed words"], rows.map((row) => [
      row.model, row.method, interval(row, "ap"), interval(row, "auroc"),
      fixed(row.ap_nonstandard), fixed(row.ap_nonseed)]), [0, 1]));
  return true;
}

function showRun(section) {
  const { account, filters, fit } = data;
  const [left, right] = columns(section);
  left.append(table(["What was read", "Number"], [
    ["Posts read", account.posts_read],
    ...Object.entries(account.dropped).map(([reason, count]) => [`Dropped: ${reason.replaceAll("_", " ")}`, count]),
    ["Posts kept", account.posts_kept],
    ["Then left out, as in another language", filters.posts_in_other_languages],
    ["Text removed by cleaning, in percent", 100 * filters.text_removed],
    ["Members", filters.members],
    [`Active in at least ${filters.min_steps} steps`, filters.users_kept],
    ["Distinct words", filters.words],
    [`Used by fewer than ${filters.min_users} users`, filters.words_with_too_few_users],
    ["Amounts and dates", filters.words_that_are_quantities],
    ["Withheld as members' names", filters.words_that_are_names],
    ["Words ranked", filters.words_kept],
  ].map(([name, count]) => [name, number(count)])));
  const share = fit.losses.map((loss) => loss / fit.losses[0]);
  chart(right, `LISTN-C ${fit.converged ? "converged" : "reached its limit"} at ${fit.unit} ${share.length}`,
    [{ name: `${fit.measure}, relative to the first`, x: share.map((_, at) => at + 1), y: share, style: styleOf(0) }],
    { xTitle: fit.unit });
  section.append(element("details", {}, element("summary", {}, "Settings"),
    element("pre", {}, JSON.stringify(data.settings, null, 2))), paragraph(data.credits, "note"));
  return true;
}

byId("simulated").hidden = !data.simulated;
byId("summary").textContent = `${number(data.account.posts_kept)} posts, ${number(data.filters.users_kept)} users, `
  + `${data.periods[0].split(" ")[0]} to ${data.periods.at(-1).split(" ").at(-1)}.`;
setUpLexicon();
const SECTIONS = {
  lexicon: () => true, subgroups: showSubgroups, trends: showTrends, figures: showFigures,
  evaluation: showEvaluation, run: showRun,
};
for (const [id, show] of Object.entries(SECTIONS)) {
  const section = byId(id);
  section.hidden = !show(section);
  if (!section.hidden) byId("contents").append(element("a", { href: `#${id}` }, section.firstElementChild.textContent));
}
