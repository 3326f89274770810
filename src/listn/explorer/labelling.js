// Labelling: the queue at one key a word, and the same controls in a term's panel.

const LABELS = [["y", "in-group", "In-group"], ["e", "cultural export", "Cultural export"], ["n", "no", "No"]];
// The words put off in this tab, and how many of them since the last change; what each key does now;
// and whether a key is being answered.
const desk = { skipped: [], justSkipped: 0, keys: {}, isBusy: false };
const keyed = (key, text) => [element("kbd", {}, key.toUpperCase()), ` ${text}`];
const queueFields = () => ({ skipped: desk.skipped.join(","), order: state().queue ?? "" });

function textField(title, value, onchange, more = {}) {
  const input = element("input", { value, dir: "auto", autocomplete: "off", ariaLabel: title, ...more });
  input.onchange = () => onchange(input.value);
  input.onkeydown = ({ key }) => (key === "Enter" || key === "Escape" ? input.blur() : undefined);
  return input;
}

// `change` saves some parts of a word's entry.
function familyControls({ head, family }, change) {
  const member = ([form, count, label]) => element("span", {}, termLink(form), ` ${number(count)} `, label && tag(label), " ",
    form !== head && button("split", () => change(form, { head: form }), { className: "plain", title: `Make ${form} a family of its own` }));
  return [
    family.length > 1 && heading("A label covers these forms, unless you split one off"),
    family.length > 1 && element("div", { className: "chips family" }, family.map(member)),
    controls(element("label", {}, "Merge into the family of",
      textField("Merge into the family of", "", (other) => other.trim() && change(head, { head: other }), { size: 16 }))),
  ];
}

function entryControls({ word, entry }, change, withKeys) {
  const definition = textField("Definition", entry.definition, (text) => save("change", { word, definition: text }), { maxLength: 2000 });
  const buttons = LABELS.map(([key, label, text]) =>
    button(withKeys ? keyed(key, text) : text, () => change(word, { label }), { ariaPressed: String(entry.label === label) }));
  const field = element("label", { className: "wide" }, element("span", {}, withKeys ? keyed("d", "Definition") : "Definition"), definition);
  return { buttons, definition, field };
}

VIEWS.detail = async (word) => {
  const [described, holder] = [await ask("word", { word }), element("div")];
  const draw = (now) => {
    const { buttons, field } = entryControls(now, change, false);
    fill(holder, [controls(buttons, field), ...familyControls(now, change)]);
  };
  async function change(changed, parts) {
    if (!(await save("change", { word: changed, ...parts }))) return;
    draw((await ask("word", { word })) ?? described);
    render(true);
  }
  if (!described) return [];
  draw(described);
  const { term } = described;
  return [
    ...(term ? termSummary(term) : [prose(whereIs(word))]), letterCase(described), holder,
    concordance(word), term && collocates(word), ...(term ? termEvidence(term) : []),
  ];
};

function progress(queue) {
  const orders = [["", "Likeliest terms first"], ["others", "Words that others have labelled"]];
  return card(`${annotator()}'s review`,
    element("p", { id: "progress", role: "status" }, `${number(queue.labelled)} labelled, ${number(queue.accepted)} accepted.`),
    element("p", { id: "left" }, `About ${number(queue.soon.terms)} of the next ${number(queue.soon.words)} should be terms. In all, roughly ${number(Number(queue.left.toPrecision(2)))} terms are still to be found.`),
    note("The estimate learns from your labels. When the next words would yield too few to be worth your time, stop."),
    choice("queue", "Order", orders, state().queue, (value) => document.activeElement.blur() ?? go({ queue: value })),
    state().queue && note(`${some(queue.shared_left, "word")} of theirs left.`),
    heading("Last labelled"),
    queue.recent.map(([word, label]) => element("div", {}, termLink(word), " ", tag(label))),
    heading("The question"),
    note("Does using this word strongly signal membership? A cultural export began here and has spread. Typos, names, brands and general slang are no."));
}

// `current` is the word to ask about, if not the queue's next.
function labellingDesk(queue, current = queue.next) {
  const act = (work) => async (...given) => {
    if (desk.isBusy) return;
    desk.isBusy = true;
    const next = await work(...given);
    if (next && drawn.name === "label") await fill(byId("view"), labellingDesk(...next));
    desk.isBusy = false;
  };
  const staying = async (answer, word) => answer && [answer, word ? await ask("word", { word }) : answer.next];
  const change = act(async (word, parts) => {
    desk.justSkipped = 0;
    return staying(await save("change", { word, ...parts, ...queueFields() }), parts.label ? null : current.word);
  });
  const skip = act(async () => {
    desk.skipped.push(current.word);
    desk.justSkipped += 1;
    return staying(await ask("queue", queueFields()));
  });
  const undo = act(async () => {
    if (desk.justSkipped) {
      desk.justSkipped -= 1;
      const word = desk.skipped.pop();
      return staying(await ask("queue", queueFields()), word);
    }
    const answer = await save("undo", queueFields());
    return staying(answer, answer?.undone);
  });
  const undoButton = button(keyed("u", "Undo"), undo);
  desk.keys = { u: undo };
  if (!current) {
    const done = state().queue ? card("No word of theirs is left", controls(link("See your agreement", { view: "agreement" }), undoButton))
      : card("No word is left", controls(undoButton));
    return [element("div", { className: "desk" }, done, progress(queue))];
  }

  const { buttons, definition, field } = entryControls(current, change, true);
  Object.assign(desk.keys, { s: skip, d: () => definition.focus() },
    Object.fromEntries(LABELS.map(([key], at) => [key, () => buttons[at].click()])));
  return [element("div", { className: "desk" },
    element("section", { className: "card" },
      element("h2", { id: "asked", className: "headword", dir: "auto" }, current.word),
      controls(buttons, button(keyed("s", "Skip"), skip), undoButton, field),
      current.term ? termSummary(current.term).slice(1, 2) : [], letterCase(current),
      familyControls(current, change), concordance(current.word), collocates(current.word),
      element("p", {}, link("All its evidence", { term: current.word }))),
    progress(queue))];
}

VIEWS.label = {
  title: "Label",
  isFirst: true,
  show: async () => {
    const queue = await ask("queue", queueFields());
    return queue ? labellingDesk(queue) : [];
  },
};

document.addEventListener("keydown", (event) => {
  const action = desk.keys[event.key.toLowerCase()];
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat || isTyping(event));
  if (!action || !isPlain || !byId("progress")) return;
  event.preventDefault();
  // With another word's panel open, it would be unclear which word is meant.
  const isAboutAnother = state().term && state().term !== byId("asked")?.textContent;
  if (state().term) go({ term: "" });
  if (isAboutAnother) return;
  action();
});
