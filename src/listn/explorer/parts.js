// The data, the state in the address, and plain elements. Data reaches the page only as text.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const terms = data.terms.map((row) => Object.fromEntries(data.columns.map((name, at) => [name, row[at]])));
const termOf = new Map(terms.map((term) => [term.word, term]));
const steps = data.parts.steps.names;
const unit = data.settings["corpus.step"];
// In place of a count: too few people are behind it; or it would give such a count away.
const FEW = -1;
const WITHHELD = -2;

// Each view is {title, show}, where `show` returns its nodes.
const VIEWS = {};

const number = (value) => (value == null ? "" : value.toLocaleString("en"));
const rounded = (value) => (value == null ? "" : value.toLocaleString("en", { maximumSignificantDigits: 3 }));
const percent = (share) => `${Math.round(100 * share)}%`;
const some = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function address(changes) {
  return `#${new URLSearchParams(Object.entries({ ...state(), ...changes }).filter(([, value]) => value))}`;
}

function go(changes, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", address(changes));
  render();
}

function element(tag, attributes, ...children) {
  const node = Object.assign(document.createElement(tag), attributes);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

// Our own texts set commands between backticks.
const prose = (text, className = "") =>
  element("p", { className }, text.split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part)));
const note = (text) => prose(text, "note");
const heading = (text) => element("h4", {}, text);
const tag = (text, className = text) => element("span", { className: `tag ${className}` }, text);
const button = (text, onclick, more = {}) => element("button", { type: "button", onclick, ...more }, text);
const card = (title, ...children) => element("section", { className: "card" }, element("h3", {}, title), ...children);
const cards = (...children) => element("div", { className: "cards" }, ...children);
const controls = (...children) => element("div", { className: "controls" }, ...children);

function link(text, changes) {
  const node = element("a", { href: address(changes), dir: "auto", changes }, text);
  node.onpointerdown = () => { node.href = address(changes); };
  node.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return node;
}

const canOpen = (word) => termOf.has(word) || Boolean(data.review);
const termLink = (word) => (canOpen(word) ? link(word, { term: word }) : element("span", { dir: "auto" }, word));
const chips = (words) => (words.length ? element("div", { className: "chips" }, words.map(termLink)) : note("None."));

// `options` are pairs of a value and its text.
function choice(id, title, options, value, onchange) {
  const select = element("select", { id, autocomplete: "off" }, options.map(([key, text]) => new Option(text, key)));
  select.value = value ?? "";
  if (select.selectedIndex < 0) select.selectedIndex = 0;
  select.onchange = () => onchange(select.value);
  return element("label", {}, title, select);
}

// Each column is {title, cell, className, hint}; one with a `key` can be sorted by `sorting`.
function table(columns, rows, { id = "", sorting } = {}) {
  const head = columns.map(({ title, key, hint = "", className = "", ascending = false }) => {
    const isOwn = sorting && key === sorting.key;
    const sort = () => sorting.choose(key, isOwn ? !sorting.ascending : ascending);
    return element("th", {
      scope: "col", className, title: hint, ariaSort: isOwn ? (sorting.ascending ? "ascending" : "descending") : null,
    }, sorting && key ? button(title, sort, { className: "plain", id: `sort-${key}` }) : title);
  });
  const body = rows.map((row) => element("tr", {}, columns.map(({ cell, className = "" }) =>
    element("td", { className }, cell(row)))));
  return element("div", { className: "scroll" }, element("table", { id },
    element("thead", {}, element("tr", {}, head)), element("tbody", {}, body)));
}

const plainTable = (titles, rows) => table(titles.map((title, at) =>
  ({ title, cell: (row) => row[at], className: at ? "" : "prose" })), rows);

// The order that the address holds under `name`, such as "-count". Empty cells come last.
function sortingBy(name, columns, usual) {
  const wanted = state()[name] ?? "";
  const order = columns.some(({ key }) => key === wanted.replace("-", "")) ? wanted : usual;
  const [key, ascending] = [order.replace("-", ""), !order.startsWith("-")];
  const compare = (a, b) => (a[key] == null) - (b[key] == null)
    || (ascending ? 1 : -1) * ((a[key] > b[key]) - (a[key] < b[key]));
  const choose = (next, up) => go({ [name]: (up ? "" : "-") + next, limit: "" });
  return { key, ascending, choose, sorted: (rows) => [...rows].sort(compare) };
}

function download(name, blob) {
  element("a", { href: URL.createObjectURL(blob), download: name }).click();
}
