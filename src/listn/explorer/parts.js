// Elements, tables and charts. Data reaches the page only as text nodes.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const number = (value) => (value == null ? "" : value.toLocaleString("en"));
Bokeh.set_log_level("error");

// Okabe and Ito's colours, each with a shape of its own.
const STYLES = [
  ["#0072B2", "circle", "●"], ["#E69F00", "square", "■"], ["#009E73", "triangle", "▲"],
  ["#CC79A7", "diamond", "◆"], ["#56B4E9", "inverted_triangle", "▼"], ["#D55E00", "star", "★"],
];
const EVERYONE = ["#000000", "plus", "✚"];
const styleOf = (index) => STYLES[index % STYLES.length];

function element(tag, attributes, ...children) {
  const node = Object.assign(document.createElement(tag), attributes);
  node.append(...children.filter((child) => child != null));
  return node;
}

const paragraph = (text, className = "") => element("p", { className }, text);

function table(headings, rows, textColumns = [0]) {
  const line = (tag) => (cells) => element("tr", {}, ...cells.map((cell, column) =>
    element(tag, { className: textColumns.includes(column) ? "text" : "" }, cell)));
  return element("div", { className: "scroll" }, element("table", {},
    element("thead", {}, line("th")(headings)), element("tbody", {}, ...rows.map(line("td")))));
}

// Each series is {name, x, y, style}. Returns a function that takes the chart down again.
function chart(parent, title, series, { labels, xTitle, yTitle, marks = true, height = 210 } = {}) {
  const figure = Bokeh.Plotting.figure({
    height, sizing_mode: "stretch_width", tools: "", toolbar_location: null,
    x_axis_label: xTitle ?? null, y_axis_label: yTitle ?? null,
  });
  for (const { x, y, style: [color, marker] } of series) {
    const points = { x: x ?? y.map((_, index) => index), y: y.map((value) => value ?? NaN), color };
    figure.line({ ...points, line_width: 2 });
    if (marks) figure.scatter({ ...points, marker, size: 7 });
  }
  figure.axis.axis_label_text_font_style = "normal";
  figure.yaxis.formatter = new Bokeh.BasicTickFormatter({ use_scientific: false });
  if (labels) {
    const ticks = [...labels.keys()].filter((index) => index % Math.ceil(labels.length / 5) === 0);
    figure.xaxis.ticker = new Bokeh.FixedTicker({ ticks });
    figure.xaxis.major_label_overrides = new Map(ticks.map((at) => [at, labels[at].split(" ")[0]]));
    figure.min_border_right = 28;
  }
  const holder = element("div", { className: "chart", role: "img", ariaLabel: title });
  const legend = series.map(({ name, style: [color, , glyph] }) =>
    element("span", {}, element("span", { style: `color:${color}` }, `${glyph} `), name));
  parent.append(element("h4", {}, title), holder, element("div", { className: "legend" }, ...legend));
  const shown = Bokeh.Plotting.show(figure, holder);
  return async () => (await shown).remove();
}
