// Drawing what the address says. Nothing else holds the page's state.

const drawn = { view: null, name: null, term: null, opener: null };
const isTyping = ({ target }) => target.matches("input, select, textarea");
const TABS = Object.entries(VIEWS).filter(([, view]) => view.title)
  .sort(([, one], [, other]) => Boolean(other.isFirst) - Boolean(one.isFirst));

// A view may take a while. One that is overtaken by another is dropped.
async function fill(holder, nodes) {
  const turn = (holder.turn = Symbol());
  const children = (nodes instanceof Promise ? await nodes : nodes).filter(Boolean);
  if (holder.turn !== turn) return;
  const focused = holder.contains(document.activeElement) && document.activeElement.id;
  holder.replaceChildren(...children);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function showDetail(word) {
  const panel = byId("detail");
  panel.hidden = !word;
  if (!word) {
    panel.replaceChildren();
    return drawn.opener?.focus({ preventScroll: true });
  }
  if (!panel.contains(document.activeElement)) drawn.opener = document.activeElement;
  const [title, body] = [element("h3", { className: "headword", dir: "auto", tabIndex: -1 }, word), element("div")];
  panel.replaceChildren(element("div", { className: "heading" }, title, button("Close", () => go({ term: "" }), { title: "Esc" })), body);
  panel.scrollTop = 0;
  title.focus({ preventScroll: true });
  fill(body, VIEWS.detail(word));
}

function render(afresh = false) {
  const { term = "", ...rest } = state();
  const [name, view] = TABS.find(([key]) => key === rest.view) ?? TABS[0];
  const gate = VIEWS.gate?.();
  if (byId("search").value !== (rest.q ?? "")) byId("search").value = rest.q ?? "";
  if (afresh || gate || drawn.view !== JSON.stringify(rest)) {
    byId("views").replaceChildren(...TABS.map(([key, { title }]) =>
      Object.assign(link(title, { view: key, term: "" }), { ariaCurrent: key === name ? "page" : null })));
    fill(byId("view"), gate ?? view.show());
    if (!afresh && !rest.limit) scrollTo(0, 0);
    Object.assign(drawn, { view: gate ? null : JSON.stringify(rest), name: gate ? null : name });
  }
  if (!gate && drawn.term !== term) {
    drawn.term = term;
    showDetail(term);
  }
  for (const node of document.querySelectorAll("#terms a")) node.ariaCurrent = node.changes.term === term ? "true" : null;
  document.title = [!gate && term, data.title, "LISTN"].filter(Boolean).join(" · ");
}

byId("title").textContent = data.title;
byId("simulated").hidden = !data.simulated;
byId("summary").textContent = `${some(data.filters.posts, "post")} by ${some(data.filters.users_kept, "member")}`
  + `${data.filters.min_steps > 1 ? ` who post in ${data.filters.min_steps} or more ${unit}s` : ""}, over ${some(steps.length, unit)}`
  + (data.settings["corpus.anonymous"] === "thread" ? ". The anonymous posts of each thread count as one member's" : "");
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && state().term && !isTyping(event)) go({ term: "" });
  if (event.key === "/" && !isTyping(event)) {
    event.preventDefault();
    byId("search").select();
  }
});
addEventListener("popstate", () => render());
render();
