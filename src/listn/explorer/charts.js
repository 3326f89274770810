// Charts as SVG. Each holds its own title and legend, so that it can be saved as it is.

// Okabe and Ito's colours, each with a dash of its own.
const LINES = [["#0072B2", ""], ["#D55E00", "7 3"], ["#009E73", "2 3"], ["#7a4a9e", "9 3 2 3"]];
const [BLUE, ORANGE, GREY, INK] = ["#0072B2", "#D55E00", "#6b7785", "#1d2733"];
const LETTER = 6.3;
const HIDING = "Hidden: too few people, or it would give such a figure away";

// `tip` is shown on hover.
function shape(tag, { tip, ...attributes }, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return Object.assign(node, { tip });
}

const words = (text, x, y, anchor = "start", more = {}) => shape("text", { x, y, "text-anchor": anchor, fill: GREY, ...more }, text);
const rule = (x1, y1, x2, y2, more = {}) => shape("line", { x1, y1, x2, y2, stroke: "#e3e7ec", ...more });
const cut = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const fitting = (width) => Math.min(width, innerWidth - 60);

function wrapped(text, most) {
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length && `${lines.at(-1)} ${word}`.length <= most) lines.push(`${lines.pop()} ${word}`);
    else lines.push(cut(word, most));
  }
  return lines;
}

// Round values from zero to at least `most`.
function ticksUpTo(most) {
  const power = 10 ** Math.floor(Math.log10((most || 1) / 4));
  const stride = [1, 2, 5, 10].map((times) => times * power).find((size) => size * 4 >= (most || 1));
  return Array.from({ length: Math.ceil((most || 1) / stride) + 1 }, (_, at) => at * stride);
}

// A null breaks the line.
const pathThrough = (points) => points.map((point, at) =>
  (point ? `${points[at - 1] ? "L" : "M"}${point.map((value) => value.toFixed(1))}l0,0` : "")).join("");

function saveAsPicture(svg, name, type) {
  const text = new XMLSerializer().serializeToString(svg);
  if (type === "svg") return download(`${name}.svg`, new Blob([text], { type: "image/svg+xml" }));
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  image.onload = () => {
    const canvas = element("canvas", { width: 3 * image.width, height: 3 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => download(`${name}.png`, blob));
  };
}

// `legend` has {text, colour, dash} for a line and {text} for a remark. `values` makes the table.
function chart({ title, width, height, marks, legend = [], values }) {
  const full = title + (data.simulated ? " (simulated data)" : "");
  const titles = wrapped(full, Math.floor(width / 7.6));
  const top = 17 * titles.length + 6;
  let bottom = top + height;
  const keys = legend.filter(Boolean).flatMap(({ text, colour, dash }) =>
    wrapped(text, Math.floor(width / LETTER)).flatMap((line) => {
      bottom += 15;
      return [
        colour && rule(0, bottom - 4, 22, bottom - 4, { stroke: colour, "stroke-width": 2, "stroke-dasharray": dash }),
        words(line, colour ? 28 : 0, bottom),
      ];
    }));
  const svg = shape("svg", {
    width, height: bottom + 6, viewBox: `0 0 ${width} ${bottom + 6}`, role: "img", "aria-label": full,
    "font-family": "system-ui, sans-serif", "font-size": 11,
  }, shape("rect", { width: "100%", height: "100%", fill: "#fff" }),
  titles.map((line, at) => words(line, 0, 14 + 17 * at, "start", { fill: INK, "font-size": 13, "font-weight": 600 })),
  shape("g", { transform: `translate(0 ${top})` }, marks.flat(3)), keys);
  const behind = element("div");
  const name = title.replace(/[^\p{L}\p{N}]+/gu, " ").trim().slice(0, 80);
  return element("figure", {}, svg, element("figcaption", {},
    button("Table", () => behind.replaceChildren(...(behind.firstChild ? [] : [values()])), { className: "plain" }),
    ["svg", "png"].map((type) => button(`Save ${type.toUpperCase()}`, () => saveAsPicture(svg, name, type), { className: "plain" }))),
  behind);
}

function yAxis(ticks, y, left, right) {
  return ticks.map((tick) => [rule(left, y(tick), right, y(tick)), words(rounded(tick), left - 6, y(tick) + 4, "end")]);
}

// A value for each step. A hidden one, which is negative, is marked under the axis.
function timeChart(title, measure, series, { width = 440, peak } = {}) {
  const [full, left, floor] = [fitting(width), 50, 140];
  const ticks = ticksUpTo(Math.max(...series.map((value) => value ?? 0), 0));
  const band = (full - left - 22) / steps.length;
  const [x, y] = [(at) => left + band * (at + 0.5), (value) => floor - ((floor - 14) * value) / ticks.at(-1)];
  const reading = (value) => (value < 0 ? "hidden" : value == null ? "no posts" : rounded(value));
  const points = series.map((value, at) => (value != null && value >= 0 ? [x(at), y(value)] : null));
  const every = Math.ceil(62 / band);
  const marks = [
    yAxis(ticks, y, left, full - 22),
    shape("path", { d: pathThrough(points), fill: "none", stroke: BLUE, "stroke-width": 2, "stroke-linecap": "round" }),
    series.map((value, at) => [
      points[at] && shape("circle", { cx: x(at), cy: y(value), r: Math.min(3, Math.max(band / 3, 1.5)), fill: BLUE }),
      value < 0 && words("×", x(at), floor + 13, "middle", { fill: ORANGE, class: "hidden-point" }),
      at % every === 0 && words(steps[at], x(at), floor + 28, "middle"),
      steps[at] === peak && steps.length > 1 && points[at] && words("peak", x(at), y(value) - 7, "middle", { fill: INK }),
      shape("rect", {
        x: x(at) - band / 2, width: band, height: floor + 16, fill: "#fff", "fill-opacity": 0, tip: `${steps[at]}: ${reading(value)}`,
      }),
    ]),
  ];
  const legend = [{ text: `${measure}, by ${unit}`, colour: BLUE, dash: "" }, series.some((value) => value < 0) && { text: `× ${HIDING}` }];
  const values = () => plainTable([capitalised(unit), measure], series.map((value, at) => [steps[at], reading(value)]));
  return chart({ title, width: full, height: floor + 32, marks, legend, values });
}

// Each bar is {name, value, isBound, stands}. A bound is drawn hollow, and a null not at all.
function barChart(title, measure, bars, width = 440) {
  const full = fitting(width);
  const [left, most] = [Math.min(165, full / 2.4), Math.max(...bars.map(({ value }) => value ?? 0)) || 1];
  const reading = ({ value, isBound }) => (value == null ? "hidden" : (isBound ? "at most " : "") + rounded(value));
  const marks = bars.map((bar, at) => {
    const [length, colour] = [((full - left - 92) * (bar.value ?? 0)) / most, bar.stands ? ORANGE : BLUE];
    return shape("g", { tip: `${bar.name}: ${reading(bar)}`, transform: `translate(0 ${20 * at})` },
      words(cut(bar.name, Math.floor(left / LETTER) - 1), left - 6, 12, "end", { fill: INK, "font-weight": bar.stands ? 600 : 400 }),
      length > 0 && shape("rect", { x: left, y: 2, width: length, height: 13, stroke: colour, fill: bar.isBound ? "#fff" : colour }),
      words(reading(bar), left + length + 5, 12));
  });
  const legend = [{ text: measure }, bars.some(({ value, isBound }) => value == null || isBound) && { text: HIDING }];
  const values = () => plainTable(["", measure], bars.map((bar) => [bar.name, reading(bar)]));
  return chart({ title, width: full, height: 20 * bars.length, marks, legend, values });
}

// Each curve is [name, xs, ys], from zero up.
function lineChart(title, [xTitle, yTitle], curves, width = 560) {
  const [full, left, floor] = [fitting(width), 50, 200];
  const [across, up] = [1, 2].map((side) => ticksUpTo(Math.max(...curves.flatMap((curve) => curve[side]))));
  const [x, y] = [(value) => left + ((full - left - 14) * value) / across.at(-1), (value) => floor - ((floor - 8) * value) / up.at(-1)];
  const marks = [
    yAxis(up, y, left, full - 14), across.map((tick) => words(rounded(tick), x(tick), floor + 15, "middle")),
    words(xTitle, (full + left) / 2, floor + 30, "middle"),
    words(yTitle, -floor / 2, 10, "middle", { transform: "rotate(-90)" }),
    curves.map(([name, xs, ys], at) => [
      shape("path", {
        d: pathThrough(xs.map((value, n) => [x(value), y(ys[n])])),
        fill: "none", stroke: LINES[at][0], "stroke-width": 2, "stroke-dasharray": LINES[at][1],
      }),
      xs.map((value, n) => shape("circle", {
        cx: x(value), cy: y(ys[n]), r: 5, "fill-opacity": 0, tip: `${name}: ${xTitle} ${rounded(value)}, ${yTitle} ${rounded(ys[n])}`,
      })),
    ]),
  ];
  const legend = curves.map(([text], at) => ({ text, colour: LINES[at][0], dash: LINES[at][1] }));
  const values = () => plainTable(["", xTitle, yTitle],
    curves.flatMap(([name, xs, ys]) => xs.map((value, n) => [name, rounded(value), rounded(ys[n])])));
  return chart({ title, width: full, height: floor + 34, marks, legend, values });
}

// The outline of a series. Its hidden values are grey dots under it.
function spark(series, width = 84, height = 20) {
  const most = Math.max(...series.map((value) => value ?? 0));
  const x = (at) => 2 + ((width - 4) * (at + 0.5)) / series.length;
  // Zeros alone would look like a term that nobody uses.
  const drawn = series.map((value, at) => (most > 0 && value != null && value >= 0 ? [x(at), height - 4 - ((height - 6) * value) / most] : null));
  const hidden = series.flatMap((value, at) => (value < 0 ? [[x(at), height - 1], null] : []));
  const line = (points, stroke) => shape("path", { d: pathThrough(points), fill: "none", stroke, "stroke-width": 1.6, "stroke-linecap": "round" });
  return shape("svg", { width, height, class: "spark", "aria-hidden": true }, line(hidden, "#a9b3be"), line(drawn, BLUE));
}

document.addEventListener("pointermove", ({ target, clientX, clientY }) => {
  const [text, tip] = [target.tip ?? target.parentNode?.tip, byId("tip")];
  tip.hidden = !text;
  tip.textContent = text ?? "";
  tip.style.cssText = `top: ${clientY + 16}px; left: ${Math.max(Math.min(clientX, innerWidth - 260), 0)}px`;
});
