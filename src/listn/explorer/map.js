// A map of the terms by their rates on two sides.

const SIDES = [["communities", ""], ["subgroups", "Sub-group "], ["steps", ""]].flatMap(([part, prefix]) => {
  const { names, tokens } = data.parts[part];
  return names.map((name, at) => ({ id: `${part}:${name}`, name: prefix + name, part, at, tokens: tokens[at] }))
    .filter((side) => side.tokens && tokens.filter(Boolean).length > 1);
});
const MAPPED = 400;

function restOf(side) {
  const tokens = data.parts[side.part].tokens.reduce((sum, size) => sum + size, 0) - side.tokens;
  return { ...side, name: "everything else", tokens, isRest: true };
}

// As `countIn`, with its `rate`.
function useOn(term, side) {
  let { count, isBound } = countIn(term, side.part, side.at);
  if (side.isRest) {
    const others = term[side.part].filter((_, at) => at !== side.at);
    const isHidden = count == null || isBound;
    const onlyFew = isHidden && others.every((one) => one === FEW || one === 0);
    [count, isBound] = [onlyFew ? null : term.count - (isHidden ? 0 : count), isHidden && !onlyFew];
  }
  return { count, isBound, rate: count && (1e6 * count) / side.tokens };
}

// The leading terms of each side take turns, and get a label if it covers no other.
function mapLabels(points, size) {
  const [taken, order] = [[], [...points].sort((one, other) => other.lead - one.lead)];
  return order.flatMap((point, at) => [point, order.at(-1 - at)]).slice(0, order.length).map(({ term, x, y }) => {
    const width = LETTER * term.word.length;
    const left = x + width + 6 > size ? x - width - 5 : x + 5;
    if (taken.some((box) => Math.abs(box.y - y) < 13 && left < box.left + box.width + 6 && box.left < left + width + 6)) return null;
    taken.push({ left, width, y });
    return words(term.word, left, y + 4, "start", { fill: INK, stroke: "#fff", "stroke-width": 3, "paint-order": "stroke", "pointer-events": "none" });
  });
}

function termMap(a, b) {
  const [width, height, left, gutter] = [fitting(1000), Math.min(fitting(1000) * 1.3, 640), 56, 56];
  const used = terms.slice(0, MAPPED).map((term) => ({ term, a: useOn(term, a), b: useOn(term, b) })).filter((point) => point.a.rate || point.b.rate);
  if (!used.length) return note("Too few people use any of the terms on these sides.");
  const logs = used.flatMap((point) => [point.a.rate, point.b.rate]).filter(Boolean).map(Math.log10);
  const [low, high, floor] = [Math.min(...logs) - 0.05, Math.max(...logs) + 0.05, height - 40];
  // Points in a margin are spread across it, so that they do not cover each other.
  const along = (rate, length, rank) =>
    (rate ? gutter + ((length - gutter) * (Math.log10(rate) - low)) / (high - low) : 6 + ((rank * 0.618) % 1) * (gutter - 20));
  const x = (rate, rank) => left + along(rate, width - left - 8, rank);
  const y = (rate, rank) => floor - along(rate, floor - 8, rank);
  const reading = ({ count, rate, isBound }) => (count == null ? "hidden" : (isBound ? "at most " : "") + rounded(rate));
  const points = used.map((point) => {
    const [up, across] = [point.a.count ?? 0, point.b.count ?? 0];
    const share = a.tokens / (a.tokens + b.tokens);
    // For the order of labels only: a binomial z.
    return { ...point, x: x(point.b.rate, point.term.rank), y: y(point.a.rate, point.term.rank), lead: (up - share * (up + across)) / Math.sqrt(up + across) };
  });
  const dots = points.map((point) => {
    const isSure = point.a.count != null && point.b.count != null;
    const ratio = (point.a.rate || 1e-9) / (point.b.rate || 1e-9);
    const colour = !isSure || (ratio < 2 && ratio > 0.5) ? "#9aa5b1" : ratio > 1 ? BLUE : ORANGE;
    return Object.assign(shape("circle", {
      cx: point.x, cy: point.y, r: 3.5, stroke: colour, fill: point.a.isBound || point.b.isBound ? "#fff" : colour, opacity: 0.7, cursor: "pointer",
      tip: `${point.term.word}: ${reading(point.a)} in ${a.name}, ${reading(point.b)} in ${b.name}`,
    }), { onclick: () => go({ term: point.term.word }) });
  });
  const ticks = [0.01, 0.1, 1, 10, 100, 1e3, 1e4, 1e5].filter((tick) => tick > 10 ** low && tick < 10 ** high);
  const marks = [
    shape("path", { d: `M${left},0V${floor}H${width}v${-gutter + 8}H${left + gutter - 8}V0z`, fill: "#f1f3f6" }),
    yAxis(ticks, y, left, width), ticks.map((tick) => [rule(x(tick), 0, x(tick), floor), words(rounded(tick), x(tick), floor + 15, "middle")]),
    rule(x(10 ** low), y(10 ** low), x(10 ** high), y(10 ** high), { stroke: GREY, "stroke-dasharray": "4 4" }),
    words(`${RATE}: ${cut(b.name, 24)}`, (width + left) / 2, floor + 32, "middle", { fill: ORANGE }),
    words(`${RATE}: ${cut(a.name, 24)}`, -floor / 2, 10, "middle", { fill: BLUE, transform: "rotate(-90)" }),
    dots, mapLabels(points, width),
  ];
  const legend = [
    { text: `Blue terms are used at least twice as much in ${a.name}, and orange ones in ${b.name}. In the grey margins, `
      + "a side has no uses or too few people to show. A hollow point is an upper bound." },
  ];
  const values = () => plainTable(["Term", a.name, b.name], points.map((point) => [termLink(point.term.word), reading(point.a), reading(point.b)]));
  return chart({ title: `${a.name} against ${b.name}`, width, height, marks, legend, values });
}

function showMap() {
  if (!SIDES.length) return [prose(`There is one community, no sub-group and one ${unit}, so there are no sides to compare.`)];
  const a = SIDES.find(({ id }) => id === state().a) ?? SIDES[0];
  const rivals = SIDES.filter((side) => side.part === a.part && side !== a);
  const b = rivals.find(({ id }) => id === state().b) ?? restOf(a);
  const options = (sides) => sides.map(({ id, name }) => [id, name]);
  return [
    element("h2", {}, "How does one side talk, unlike another?"),
    controls(choice("side-a", "This side", options(SIDES), a.id, (id) => go({ a: id })),
      choice("side-b", "Against", [["", "Everything else"], ...options(rivals)], state().b, (id) => go({ b: id }))),
    element("section", { className: "card" }, termMap(a, b)),
    note(`The best ${number(Math.min(MAPPED, terms.length))} terms, by their plain rates. For every word, with intervals and a test, use \`listn compare\`.`),
  ];
}

VIEWS.compare = { title: "Compare", show: showMap };
