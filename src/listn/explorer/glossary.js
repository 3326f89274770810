// The accepted terms.

const ENTRY_COLUMNS = [
  { title: "Term", className: "pinned", cell: (entry) => termLink(entry.term) },
  { title: "Variants", className: "prose", cell: (entry) => [entry.variants].flat().join(", ") },
  { title: "Definition", className: "prose", cell: (entry) => entry.definition },
  {
    title: "Verdict", className: "text",
    cell: ({ label, annotators, agreement }) => [tag(label), annotators > 1
      ? ` ${Math.round(agreement * annotators)} of ${annotators} accept${agreement > 0.5 ? "" : "; settled"}` : annotators === 1 && " 1 annotator"],
  },
];

const mostUsedIn = (entry) => entry.by_community?.split("; ").filter((text) => !text.endsWith(": hidden")).slice(0, 2).join("; ");

function showGlossary() {
  if (!data.glossary.length) {
    return [prose("No word has been accepted yet. Label some with `listn review` or in a sheet, and run the workflow again.")];
  }
  const columns = [
    ...ENTRY_COLUMNS.filter(({ cell }) => data.glossary.some((entry) => cell(entry))),
    { title: "Uses", hint: "Of all its forms", cell: (entry) => number(entry.count) || "hidden" },
    steps.length > 1 && { title: "Over time", hint: "Of the forms that can be shown at each step", cell: (entry) => spark((entry.step_rates ?? []).map((rate) => rate ?? FEW)) },
    data.parts.communities.names.length > 1
      && { title: "Most used in, per million words", className: "prose note", cell: mostUsedIn },
  ];
  return [
    element("h2", {}, `Glossary: ${some(data.glossary.length, "term")}`),
    note("An entry for each accepted family; rejected words and open disputes are left out. The verdict `known` marks a term from your lists that nobody has labelled. Grey dots are hidden figures, and “Most used in” passes over those. glossary.csv has the same entries."),
    table(columns.filter(Boolean), data.glossary, { id: "glossary" }),
  ];
}

VIEWS.glossary = { title: "Glossary", show: showGlossary };
