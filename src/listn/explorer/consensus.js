// Agreement, disputes and the growing glossary, among the words that this annotator has labelled.

function disputeTable(disputes) {
  const settle = (word, label) => async () => (await save("settle", { word, label })) && render(true);
  const votes = ({ entries }) => Object.entries(entries).filter(([name, { label }]) => label && name !== "settled")
    .map(([name, { label, definition }]) => element("div", {}, `${name}: `, tag(label), definition && ` ${definition}`));
  return table([
    { title: "Word", className: "pinned", cell: ({ word }) => termLink(word) },
    { title: "Labels", className: "prose", cell: votes },
    { title: "Outcome", className: "text", cell: ({ outcome, entries }) => [tag(outcome ?? "tied"), entries.settled?.label && " settled"] },
    {
      title: "Settle as", className: "text",
      cell: ({ word, entries }) => LABELS.flatMap(([, label, text]) => {
        const isChosen = entries.settled?.label === label;
        return [button(text, settle(word, isChosen ? "" : label), { ariaPressed: String(isChosen) }), " "];
      }),
    },
  ], disputes, { id: "disputes" });
}

async function showAgreement() {
  const found = await ask("consensus");
  if (!found) return [];
  return [
    element("h2", {}, "Agreement"),
    found.unseen > 0 && element("p", {}, `Others have labelled ${some(found.unseen, "word")} that you have not. Those stay hidden until you do. `,
      link("Label them", { view: "label", queue: "others" })),
    found.pairs.length ? plainTable(["Annotators", "Words in common", "Cohen's kappa"], found.pairs.map((pair) =>
      [pair.annotators.join(" and "), number(pair.words), pair.kappa?.toFixed(2) ?? "undefined"]))
      : prose("Nobody else has labelled your words yet. A second annotator opens this address in a new tab, or starts `listn review` under their own name."),
    found.disputes.length > 0 && card(some(found.disputes.length, "dispute"),
      note("Settling overrules the annotators, and leaves their labels and kappa as they are. It is kept in `reviews/settled.csv`."), disputeTable(found.disputes)),
  ];
}

async function showLiveGlossary() {
  const entries = (await ask("consensus"))?.glossary ?? [];
  const definition = {
    title: "Definition", className: "prose",
    cell: (entry) => [
      entry.definition !== entry.own_definition && entry.definition,
      textField(`Your definition of ${entry.term}`, entry.own_definition, (text) => save("change", { word: entry.word, definition: text })),
    ],
  };
  return [
    element("h2", {}, `Glossary: ${some(entries.length, "term")}`),
    note("As it stands among the words that you have labelled. Run the workflow to write glossary.csv from everyone's."),
    table(ENTRY_COLUMNS.map((column) => (column.title === definition.title ? definition : column)), entries, { id: "glossary" }),
  ];
}

VIEWS.agreement = { title: "Agreement", isFirst: true, show: showAgreement };
VIEWS.glossary.show = showLiveGlossary;
