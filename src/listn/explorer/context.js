// A word in its posts: the concordance, and its collocates.

const [FIRST_LINES, MORE_LINES] = [8, 30];

const useLine = ({ parts: [before, word, after], community, date }) => element("p", { className: "use", dir: "auto" },
  `${before} `, element("mark", {}, word), ` ${after} `, element("span", { className: "note" }, `${community}, ${date}`));

function concordance(word) {
  const [filters, lines, status] = [{}, element("div", { className: "uses" }), note("Looking…")];
  const more = button("More uses", () => load(lines.childElementCount), { hidden: true });
  let latest = 0;
  async function load(start) {
    const turn = ++latest;
    const found = await ask("uses", { word, ...filters, start: String(start), count: String(start ? MORE_LINES : FIRST_LINES) });
    if (!found || turn !== latest) return;
    if (!start) lines.replaceChildren();
    lines.append(...found.lines.map(useLine));
    status.textContent = `${number(lines.childElementCount)} of ${some(found.total, "post")}, by different members first.`;
    more.hidden = lines.childElementCount >= found.available;
  }
  const narrow = (name) => (value) => {
    filters[name] = value;
    document.activeElement.blur();
    load(0);
  };
  const filter = (name, title, values) => values.length > 1 && choice("", title, [["", "Any"], ...values.map((value) => [value, value])], "", narrow(name));
  const beside = element("input", { size: 10, onchange: () => narrow("beside")(beside.value) });
  load(0);
  return element("div", {}, heading("In context"),
    controls(filter("community", "Community", data.review.communities), filter("step", capitalised(unit), steps),
      filter("subgroup", "Sub-group", data.subgroups.map((group) => group.number)), element("label", {}, "Also uses", beside)),
    lines, controls(status, more));
}

function collocates(word) {
  const holder = element("div", { className: "collocates" });
  ask("collocates", { word }).then((found) => found && holder.append(
    heading("Often just before"), chips(found.before), heading("Often just after"), chips(found.after)));
  return holder;
}

function letterCase({ cases }) {
  const used = cases.filter(([, share]) => share >= 0.01);
  return used.length > 0 && note(`Inside a sentence: ${used.map(([form, share]) => `${form} ${percent(share)}`).join(", ")}.`);
}
