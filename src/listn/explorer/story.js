// The overview, who speaks how, and what has changed.

const changed = (change) => terms.filter(CHANGES[change][1]);
const inTable = (filter) => ({ ...NO_FILTERS, view: "terms", q: "", term: "", ...filter });
const mainForms = (rows) => rows.filter((term, at) => term.label !== "no" && rows.findIndex(({ head }) => head === term.head) === at);
const wordsOf = (rows, most) => mainForms(rows.slice(0, 4 * most)).slice(0, most).map(({ word }) => word);

function changeCard(change, most) {
  const rows = changed(change);
  const when = { new: (term) => term.arrival, peaked: (term) => term.peak_step }[change] ?? ((term) => timesChanged(term.trend));
  return card(`${CHANGES[change][0]}: ${number(rows.length)}`,
    table([
      { title: "Term", className: "prose", cell: (term) => termLink(term.word) },
      { title: "Over time", cell: (term) => spark(ratesOverTime(term), 64) },
      { title: { new: "Arrived", peaked: "Peak" }[change] ?? "Trend", cell: when },
    ], rows.slice(0, most)),
    rows.length > most && element("p", { className: "note" }, `The best-ranked ${most} of ${number(rows.length)}. `, link("See all", inTable({ change }))));
}

function changeCards(most) {
  const [found, absent] = [true, false].map((has) => Object.keys(CHANGES).filter((change) => changed(change).length > 0 === has));
  return [
    cards(found.map((change) => changeCard(change, most))),
    absent.length > 0 && note(`The counts make sure of no term as: ${absent.map((change) => CHANGES[change][0].toLowerCase()).join(", ")}.`),
  ];
}

function groupCard(group, isBrief) {
  const own = terms.filter((term) => term.subgroup === group.number).length;
  return card(`Sub-group ${group.number}`,
    element("p", { className: "note" }, `${some(group.size, "member")}. `, data.parts.communities.names.length > 1
      && group.forums.length > 0
      && `Their posts: ${group.forums.slice(0, isBrief ? 2 : 5).map(([name, share]) => `${percent(share)} in ${name}`).join(", ")}.`),
    group.terms.length ? chips(group.terms.slice(0, isBrief ? 6 : 15)) : note("None of this page's terms is surely its own."),
    !isBrief && steps.length > 1 && timeChart(`Sub-group ${group.number}`, "Active members", group.active, { width: 300 }),
    !isBrief && own > 0 && element("p", { className: "note" }, link(`All ${some(own, "term")} most used here`, inTable({ subgroup: group.number }))));
}

function gapWarnings() {
  const { empty_steps: empty, thin_steps: thin } = data.account;
  return [
    empty.length > 0 && prose(`No posts at all in ${empty.join(", ")}. The charts leave these out.`, "banner"),
    thin.length > 0 && prose(`Far fewer posts than usual in ${thin.join(", ")}.`, "banner"),
    ...Object.entries(data.gaps).map(([name, at]) => element("p", { className: "banner" },
      `${name} has far less text in ${at.join(", ")} than before and after. If it was collected differently from then on, its trends may reflect that.`)),
  ];
}

function showOverview() {
  const ofKind = (kind) => terms.filter((term) => term.kind === kind);
  const listed = (rows) => wordsOf(rows, 3).flatMap((word, at) => [at > 0 && ", ", termLink(word)]);
  const clause = (opening, rows) => (wordsOf(rows, 3).length ? [opening, ...listed(rows), ". "] : []);
  const overUsed = (change) => changed(change).filter((term) => term.ratio >= data.emerging_ratio);
  const kindCard = (title, kind, most) => ofKind(kind).length > 0 && card(title, chips(wordsOf(ofKind(kind), most)),
    element("p", { className: "note" }, link(`All ${number(ofKind(kind).length)}`, inTable({ kind }))));
  return [
    element("p", { className: "lead" }, clause("Its likeliest in-group terms are ", ofKind("term")),
      clause("On the rise: ", overUsed("rising")), clause("Past their peak: ", overUsed("peaked"))),
    note("These are candidates that a model has ranked. The glossary has those that were accepted. Some words may be hateful or sexual."),
    ...gapWarnings(),
    cards(kindCard("Slang and jargon", "term", 40), kindCard("Names that come up", "name", 24),
      steps.length > 1 && card("Activity", timeChart("Members who post", "Active members", data.active))),
    ...(steps.length > 1 ? changeCards(6) : []),
    prose(data.verdict),
    cards(data.subgroups.map((group) => groupCard(group, true))),
  ];
}

function showWho() {
  const isCompared = data.table3?.length > 0;
  const [marked, plain] = [true, false].map((has) => (data.table3 ?? []).filter(([, own]) => Boolean(own) === has));
  const absent = data.review ? "These are in report.html." : "There are under two communities or categories to compare.";
  return [
    element("h2", {}, "Sub-groups"), prose(data.verdict),
    data.subgroups.length > 0 && note("Members who use like words, however much and whenever they post."),
    cards(data.subgroups.map((group) => groupCard(group, false))),
    element("h2", {}, "Communities and categories"),
    !isCompared && note(absent),
    marked.length > 0 && table([
      { title: "Community or category", className: "prose", cell: ([name]) => String(name) },
      { title: "Terms that it uses more than the others do", className: "prose", cell: ([, own]) => chips(String(own).split(", ")) },
    ], marked),
    plain.length > 0 && element("p", { className: "note" }, `No term is surely used more, by ${data.least} or more people, in: ${plain.map(([name]) => name).join(", ")}.`),
    data.figure2 && picture(data.figure2, "Figure 2: how alike the categories are in the terms that they favour."),
  ];
}

const picture = (src, alt) => element("figure", {}, element("img", { src, alt, width: 680 }), note(alt));

function showChange() {
  if (steps.length < 2) return [prose(`All posts fall in one ${unit}, so there is no change to measure. A shorter \`corpus.step\` may show some.`)];
  return [
    element("h2", {}, "What has changed"),
    note(`Among the best ${number(terms.length)} terms. Change is measured within each community, so a forum's growth is no trend. `
      + `A rising or fading term has surely changed in the last third of the ${unit}s, and by our best estimate has at least doubled or halved.`),
    ...gapWarnings(),
    ...changeCards(30),
    data.figure1 ? picture(data.figure1, "Figure 1: each word's frequency against how far its embedding moves over time.")
      : note("The paper's Figure 1 is not here, since it takes a second fit. Build `results/figure1.png` for it."),
  ];
}

VIEWS.overview = { title: "Overview", show: showOverview };
VIEWS.terms = { title: "Terms", show: showTerms };
VIEWS.who = { title: "Who", show: showWho };
VIEWS.change = { title: "Change", show: showChange };
