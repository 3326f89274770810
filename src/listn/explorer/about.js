// What the page's words mean, and how the run was made.

const MEANINGS = {
  Background: "Word counts of ordinary language, against which this community's are set.",
  "Over-use": "A word's rate here, over its rate in the background. A word that the background lacks is given half of the rarest listed word's rate.",
  Step: `The unit of time. Here it is a ${unit}.`,
  Standard: "Common enough in the background to be an ordinary word. It may still have a sense of its own here.",
  Kind: `A model's guess: ${Object.entries(data.kinds).map(([kind, text]) => `“${kind}” is ${text}`).join("; ")}.`,
  Family: "The inflections and spellings of one term.",
  Trend: `A word's rate in the last third of the ${unit}s, over its rate before, within each community. ×2.0 has doubled, and ÷2.0 has halved. `
    + "Only a term that is marked rising or fading has surely changed.",
  "Sub-group": "Members who use like words. A term is given one only if that group surely uses it most.",
  "Hidden figures": `No figure is for fewer than ${some(data.least, "member")}. Another may be hidden too, so that the total does not give it away.`,
  "LISTN-C, LISTN-CA": "De Kock's models of who uses which words at each step. CA also knows who shares threads with whom.",
  "AP, AUROC": "Two measures of how far a ranking puts in-group words above the others. The best is 1.",
};

function showAbout() {
  const { account, filters, fit } = data;
  const counted = [
    ["Posts read", account.posts_read],
    ...Object.entries(account.dropped).map(([reason, count]) => [`Dropped: ${reason.replaceAll("_", " ")}`, count]),
    ["Posts kept", account.posts_kept],
    ["Then left out, as in another language", filters.posts_in_other_languages],
    ["Text removed by cleaning, in percent", 100 * filters.text_removed],
    ["Members", filters.members],
    [`Members who post in at least ${some(filters.min_steps, unit)}`, filters.users_kept],
    ["Their posts, which this page describes", filters.posts],
    ["Distinct words", filters.words],
    [`Used by fewer than ${filters.min_users} of them`, filters.words_with_too_few_users],
    ["Amounts and dates", filters.words_that_are_quantities],
    ["Withheld as members' names", filters.words_that_are_names],
    ["Words ranked", filters.words_kept],
  ];
  const losses = [`Its ${fit.measure}`, fit.losses.map((_, at) => at + 1), fit.losses.map((loss) => loss / fit.losses[0])];
  const setting = (value) => (value == null ? "not set" : [value].flat().join(", "));
  return [
    card("Words in this page", element("dl", {}, Object.entries(MEANINGS).flatMap(([word, text]) => [element("dt", {}, word), element("dd", {}, text)]))),
    cards(card("What was read", plainTable(["", "Number"], counted.map(([name, count]) => [name, number(count)])),
      lineChart(`LISTN-C ${fit.converged ? "converged" : "reached its limit"} at ${fit.unit} ${fit.losses.length}`,
        [capitalised(fit.unit), "Relative to the first"], [losses], 440)),
    card("Settings", plainTable(["Setting", "Value"], Object.entries(data.settings).map(([name, value]) => [name, setting(value)])))),
    note(`LISTN ${data.made.version}, ${data.made.date}. ${data.credits}`),
  ];
}

VIEWS.about = { title: "About", show: showAbout };
