// What was typed in the search box, and why it may find nothing.

const ranked = data.ranked.split(",");

// As the tokeniser would have it, near enough to find a term.
function spelled(typed) {
  const plain = typed.normalize("NFKC").toLowerCase().trim();
  if (ranked.includes(plain)) return plain;
  const bare = plain.replace(/[\ufe0f\p{Emoji_Modifier}]|['’]s\b|['’]/gu, "");
  const folded = (bare.match(/[\p{L}\p{M}\p{N}]+|\p{Extended_Pictographic}|\p{RI}{2}/gu) ?? []).join(" ");
  const spellings = [folded, folded.replaceAll("ß", "ss").replaceAll("ς", "σ")];
  return spellings.find((word) => word && ranked.includes(word)) ?? folded;
}

// For a word that is not among the page's terms.
function whereIs(word) {
  const rank = ranked.indexOf(word) + 1;
  if (data.rejected.includes(word)) return `“${word}” was rejected by the annotators, so it is at the bottom of lexicon.csv.`;
  if (word && rank) return `“${word}” ranks ${number(rank)}, beyond the best ${number(terms.length)} in this list. lexicon.csv has its figures.`;
  if (word.includes(" ") && !data.settings.phrases) return `“${word}” is more than one word, and this study ranks only single words.`;
  if (ranked.filter(Boolean).length < data.filters.words_kept) return `“${word}” is not listed in this page. \`listn explain\` says whether it is in lexicon.csv.`;
  return `“${word}” is not in the lexicon: under ${data.filters.min_users} of these members use it, or it was left out as `
    + "an amount, a member's name or a loose phrase. `listn explain` says which.";
}

// Nothing, if the term itself is among the `rows` shown.
function searchAdvice(typed, rows) {
  const word = spelled(typed);
  if (!typed.trim() || rows.some((term) => term.word === word)) return [];
  if (!word) return [prose("That is not a word: punctuation is not counted.")];
  if (termOf.has(word)) {
    return [element("p", {}, termLink(word), ` ranks ${number(termOf.get(word).rank)}, but your filters hide it. `, link("Clear the filters", NO_FILTERS))];
  }
  const parts = word.includes(" ") && !ranked.includes(word) ? word.split(" ") : [];
  return [
    prose(whereIs(word)),
    data.review && element("p", {}, "Open ", termLink(word), " with its uses."),
    ...parts.map((part) => (termOf.has(part)
      ? element("p", {}, "Its part ", termLink(part), ` ranks ${number(termOf.get(part).rank)}.`) : prose(whereIs(part)))),
  ];
}

byId("search").oninput = ({ target }) =>
  go({ view: "terms", q: target.value, term: "", limit: "" }, state().view === "terms" && Boolean(state().q) && !state().term);
byId("search").onkeydown = ({ key, target }) => {
  const word = spelled(target.value);
  if (key === "Enter" && word && canOpen(word)) go({ term: word });
};
