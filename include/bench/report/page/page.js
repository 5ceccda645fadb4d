/* What a report does: tips, legends, tables and cases. html.hpp says why the file starts and ends as it does. *\
/ R"js(/**/
"use strict";

// data.hpp writes this. Its text reaches the page only as text nodes, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A click, or Enter or Space on an element that is not a button. */
function onPress(node, action) {
  node.tabIndex = 0;
  node.addEventListener("click", action);
  node.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action(event);
  });
}

// Cases

function timeText(seconds) {
  const [size, name] = [[1, "s"], [1e-3, "ms"], [1e-6, "us"]].find(([least]) => seconds >= least) ?? [1e-9, "ns"];
  return `${Number((seconds / size).toPrecision(5))} ${name}`;
}

/** Numbers from 0 to 1. */
const levelsIn = (text) => Array.from(text, (letter) => (letter.charCodeAt(0) - 63) / 63);

function histogramPath(bins, left, bottom, width, height) {
  const step = width / bins.length;
  const bar = (level, i) => `M${left + i * step} ${bottom}v${-Math.max(level * height, 1)}h${step * 0.85}V${bottom}z`;
  return svg("path", { class: "samples", d: levelsIn(bins).map((level, i) => (level > 0 ? bar(level, i) : "")).join("") });
}

function distribution([count, stride, [least, , median, , most], bins, trace]) {
  const text = (x, y, anchor, words) => svg("text", { class: "soft", x, y, "text-anchor": anchor }, words);
  const rule = (d, dashes = "none") =>
    svg("path", { class: dashes === "none" ? "rule" : "whisker", d, fill: "none", "stroke-dasharray": dashes });
  const panel = (title, ...parts) =>
    svg("svg", { viewBox: "0 0 340 150", role: "img", "aria-label": title }, text(0, 12, "start", title), ...parts);
  const middle = most > least ? (median - least) / (most - least) : 0.5;
  const dots = levelsIn(trace).map((level, i) =>
    svg("circle", { class: "samples", r: 2.2, cx: 76 + ((i + 0.5) * 260) / trace.length, cy: 124 - level * 96 }));
  return html("div", { class: "distribution" },
    panel(`${count} sample${count === 1 ? "" : "s"}; the dashes mark the median`,
      histogramPath(bins, 2, 128, 336, 100), rule("M0 128.5H340"), rule(`M${2 + middle * 336} 22V128`, "4 3"),
      text(0, 144, "start", timeText(least)), text(340, 144, "end", timeText(most))),
    panel(stride === 1 ? "In the order taken" : `One in ${stride}, in the order taken`,
      rule("M72 22V128.5H340"), rule(`M72 ${124 - middle * 96}H340`, "4 3"), ...dots,
      text(67, 32, "end", timeText(most)), text(67, 128, "end", timeText(least)),
      text(72, 144, "start", "first"), text(340, 144, "end", "last")));
}

const dialog = document.body.appendChild(html("dialog"));
dialog.addEventListener("click", (event) => {
  const box = dialog.getBoundingClientRect();
  const inside = event.x >= box.left && event.x <= box.right && event.y >= box.top && event.y <= box.bottom;
  if (!inside && event.target === dialog) dialog.close();
});

function showCase(index) {
  const [title, samples, own] = data.cases[index];
  const facts = own.map((i) => data.facts[i]);
  if (samples) {
    const [, low, median, high] = samples[2].map(timeText);
    facts.unshift(["Median", `${median}; the middle half is ${low} to ${high}`]);
  }
  const close = html("button", {}, "Close");
  close.addEventListener("click", () => dialog.close());
  dialog.replaceChildren(close, html("h3", {}, title), samples ? distribution(samples) : "",
    html("dl", {}, ...facts.flatMap(([name, words]) => [html("dt", {}, name), html("dd", {}, words)])));
  if (!dialog.open) dialog.showModal();
}

// Plots

const tip = document.body.appendChild(html("div", { id: "tip", role: "tooltip", hidden: "" }));
const boxes = new WeakMap();
let near = null;

/** The visible mark under the pointer, or the nearest within reach of it. */
function markAt(picture, event) {
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
  let best = null;
  let least = event.target.closest(".key") ? 0 : 18;
  for (const mark of picture.querySelectorAll(":not(.off) > .mark")) {
    if (!boxes.has(mark)) boxes.set(mark, mark.getBBox());
    const { x, y, width, height } = boxes.get(mark);
    const [dx, dy] = [Math.abs(at.x - x - width / 2), Math.abs(at.y - y - height / 2)];
    // Of marks that overlap, the one whose centre is nearest wins.
    const distance = Math.hypot(Math.max(dx - width / 2, 0), Math.max(dy - height / 2, 0)) + Math.hypot(dx, dy) / 1e4;
    if (distance < least) [best, least] = [mark, distance];
  }
  return best;
}

function point(mark, event) {
  near?.classList.remove("near");
  near?.closest("figure").classList.remove("pointing");
  near = mark;
  tip.hidden = !mark;
  if (!mark) return;
  mark.classList.add("near");
  if (mark.dataset.case) mark.closest("figure").classList.add("pointing");
  tip.textContent = mark.textContent;
  const { clientWidth, clientHeight } = document.documentElement;
  const below = event.clientY + 16 + tip.offsetHeight < clientHeight;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 14, clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${below ? event.clientY + 16 : event.clientY - tip.offsetHeight - 10}px`;
}

/** A key hides or shows its series; with Shift, it shows that one alone, or all again. */
function wireLegend(figure) {
  const hidden = new Set();
  const keys = [...figure.querySelectorAll(".key")];
  const refresh = (stressed) => {
    for (const key of keys) key.setAttribute("aria-pressed", !hidden.has(key.dataset.series));
    for (const series of figure.querySelectorAll(".series")) {
      series.classList.toggle("off", hidden.has(series.dataset.series));
      series.classList.toggle("faint", stressed !== undefined && series.dataset.series !== stressed);
    }
  };
  for (const key of keys) {
    const own = key.dataset.series;
    fill(key, { role: "button", "aria-pressed": true }, []);
    key.addEventListener("pointerenter", () => refresh(hidden.has(own) ? undefined : own));
    key.addEventListener("pointerleave", () => refresh());
    onPress(key, (event) => {
      const others = keys.map((other) => other.dataset.series).filter((series) => series !== own);
      if (event.shiftKey) {
        const alone = !hidden.has(own) && others.every((series) => hidden.has(series));
        hidden.clear();
        if (!alone) others.forEach((series) => hidden.add(series));
      } else if (!hidden.delete(own)) {
        hidden.add(own);
      }
      refresh();
    });
  }
}

function wirePicture(picture) {
  picture.addEventListener("pointermove", (event) => point(markAt(picture, event), event));
  picture.addEventListener("pointerleave", () => point(null));
  picture.addEventListener("click", (event) => {
    const index = markAt(picture, event)?.dataset.case;
    point(null);
    if (index) showCase(index);
  });
}

// Tables. A cell is 0 if it is empty, text, or its text and the number that it sorts by.

const textOf = (cell) => (Array.isArray(cell) ? cell[0] : cell || "");
const collator = new Intl.Collator("en", { numeric: true });
const failures = ["oom", "wrong", "error", "faulted", "timeout", "failed", "missing", "slower"];

/** Empty cells come last, whichever the direction. */
function compareCells(a, b, direction) {
  if (!a || !b) return !a - !b;
  return direction * (Array.isArray(a) && Array.isArray(b) ? a[1] - b[1] : collator.compare(textOf(a), textOf(b)));
}

/** A word is sought anywhere in a row, HEADING=TEXT must equal a cell, and a minus before either turns it round. */
function rowTest(query, columns) {
  const tests = query.toLowerCase().split(/\s+/).filter((word) => word && word !== "-").map((word) => {
    const unwanted = word.startsWith("-");
    const term = word.slice(unwanted ? 1 : 0);
    const squeezed = (text) => text.toLowerCase().replaceAll(" ", "");
    const named = columns.find(({ heading }) => term.startsWith(`${squeezed(heading)}=`));
    if (named) return (row) => unwanted !== (`${squeezed(named.heading)}=${squeezed(textOf(named.cells[row]))}` === term);
    return (row) => unwanted !== columns.some(({ cells }) => textOf(cells[row]).toLowerCase().includes(term));
  });
  return (row) => tests.every((test) => test(row));
}

function tableRow({ columns, cases }, row) {
  const line = html("tr", {}, ...columns.map(({ cells, numeric }) => {
    const words = textOf(cells[row]);
    return html("td", numeric ? { class: "number" } : words.length > 60 ? { title: words } : {}, words);
  }));
  const ending = columns.find(({ heading }) => heading === "status" || heading === "verdict");
  if (failures.includes(ending.cells[row])) line.className = "bad";
  if (cases.length === 0) return line;
  const samples = data.cases[cases[row]][1];
  line.append(html("td", {}, samples ? svg("svg", { viewBox: "0 0 62 16" }, histogramPath(samples[3], 0, 16, 62, 16)) : ""));
  line.dataset.case = cases[row];
  onPress(line, () => showCase(cases[row]));
  return line;
}

function buildTable(holder) {
  const pageSize = 100;
  const table = data.tables[holder.dataset.table];
  const all = (table.columns[0]?.cells ?? []).map((cell, row) => row);
  const filter = html("input", { type: "search", placeholder: "Filter: word, column=value, -word", "aria-label": "Filter" });
  const count = html("span", { class: "count", "aria-live": "polite" });
  const more = html("button", {}, "Show more");
  const body = html("tbody");
  let order = all;
  let limit = pageSize;

  function show() {
    const matching = order.filter(rowTest(filter.value, table.columns));
    body.replaceChildren(...matching.slice(0, limit).map((row) => tableRow(table, row)));
    more.hidden = matching.length <= limit;
    count.textContent = `${matching.length} of ${all.length}${more.hidden ? "" : `; the first ${limit} are shown`}`;
  }

  const headings = table.columns.map((column) => {
    column.numeric = column.cells.some(Array.isArray);
    const heading = html("th", column.numeric ? { class: "number" } : {}, html("button", {}, column.heading.trim()));
    heading.addEventListener("click", () => {
      const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      order = [...order].sort((a, b) => compareCells(column.cells[a], column.cells[b], direction));
      show();
    });
    return heading;
  });
  filter.addEventListener("input", () => {
    limit = pageSize;
    show();
  });
  more.addEventListener("click", () => {
    limit *= 3;
    show();
  });
  const top = html("tr", {}, ...headings, table.cases.length > 0 ? html("th", {}, "samples") : "");
  holder.append(html("div", { class: "tools" }, filter, count, more),
    html("div", { class: "scroller" }, html("table", {}, html("thead", {}, top), body)));
  show();
}

// The page

document.body.classList.add("scripted");
document.addEventListener("scroll", () => point(null));
document.querySelectorAll("figure").forEach(wireLegend);
document.querySelectorAll("figure svg").forEach(wirePicture);
for (const button of document.querySelectorAll("button.case"))
  button.addEventListener("click", () => showCase(button.dataset.case));
for (const holder of document.querySelectorAll("details.table")) {
  if (holder.open) buildTable(holder);
  else holder.addEventListener("toggle", () => buildTable(holder), { once: true });
}

const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const root = document.documentElement;
  root.className = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
});
//)js"
