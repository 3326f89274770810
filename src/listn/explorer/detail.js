// The panel for one term.

const RATE = "Uses per million words";

// What is known of a term's count in one part: {count, isBound}, with a null for a few people's.
// A withheld count is at most the total less the shown ones.
function countIn(term, part, at) {
  const counts = term[part];
  if (counts[at] !== WITHHELD) return { count: counts[at] === FEW ? null : counts[at], isBound: false };
  return { count: counts.reduce((left, count) => left - Math.max(count, 0), term.count), isBound: true };
}

function bars(term, part, nameOf) {
  return data.parts[part].names.map((name, at) => {
    const { count, isBound } = countIn(term, part, at);
    const stands = part === "subgroups" && name === term.subgroup;
    return { name: nameOf(name), value: count && (1e6 * count) / data.parts[part].tokens[at], isBound, stands };
  });
}

function termCharts(term) {
  const rates = ratesOverTime(term);
  const groups = bars(term, "subgroups", (group) => (data.subgroups.length ? groupName(data.subgroups[group - 1]) : ""));
  const forums = bars(term, "communities", String);
  const drawn = (title, rows) => rows.length > 1 && (rows.some(({ value }) => value)
    ? barChart(`“${term.word}” by ${title}`, RATE, rows) : note(`Too few people use it in any one ${title} to draw.`));
  return [
    rates.some((rate) => rate > 0)
      ? timeChart(`“${term.word}” over time`, RATE, rates, { peak: term.peak_step })
      : note(`Too few people use it in any one ${unit} to draw it over time.`),
    drawn("sub-group", groups),
    drawn("community", forums),
  ];
}

function termSummary(term) {
  const interval = [term.trend_low, term.trend_high].map(timesChanged).join(" to ");
  return [
    element("p", {}, tag(`probably ${data.kinds[term.kind]}`, term.kind), " ", tag(term.standard ? "standard" : "non-standard"), " ",
      term.known && tag("already known"), " ", term.label && tag(`labelled: ${term.label}`, term.label)),
    element("p", {}, `Rank ${number(term.rank)}: ${some(term.count, "use")} by ${some(term.users, "member")}. ${term.overuse} `,
       term.expansion && `It may stand for “${term.expansion}”.`),
    element("p", {}, term.story, term.trend != null && ` Its trend is ${timesChanged(term.trend)} (95% interval ${interval}).`),
  ];
}

function termEvidence(term) {
  const reasons = (title, sign) => {
    const own = term.reasons.filter(([effect]) => sign * effect > 0);
    return own.length > 0 && element("p", {}, element("b", {}, `${title}: `), `${own.map(([, text]) => text).join("; ")}.`);
  };
  return [
    ...termCharts(term),
    heading("Used by the same people"), chips(term.nearest),
    heading("Why it ranks here"), reasons("For", 1), reasons("Against", -1),
  ];
}

// `listn review` puts its own in this place.
VIEWS.detail = (word) => {
  const term = termOf.get(word);
  if (!term) return [prose(whereIs(word))];
  const entry = data.glossary?.find((one) => one.term === word || one.variants?.split(", ").includes(word));
  return [
    entry?.definition && element("p", { className: "lead", dir: "auto" }, entry.definition),
    ...termSummary(term),
    entry && !term.label && entry.label !== "known" && note(`It is in the glossary as a form of “${entry.term}”.`),
    ...(relatives(term).length ? [heading("Its family"), chips(relatives(term))] : []),
    ...termEvidence(term),
  ];
};
