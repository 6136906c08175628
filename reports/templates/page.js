// What every page shares: search, sorting, and the passages behind a figure.
// Users' text enters the page only as text nodes and attribute values.

const SIGNS = { positive: "+", negative: "-", neutral: "=", conflict: "±" };
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const figure = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${figure(count)} ${count === 1 ? noun : noun.replace(/(?<=[^aeiou])y$/, "ie") + "s"}`;

// Make an element. Children that are strings become text, and those that are false or null nothing.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child || child === 0) element.append(child);
  return element;
}

// Return what `embed(name, ...)` put in the page. It is parsed on first use, so pages open quickly.
const parsed = new Map();
function readData(name) {
  if (!parsed.has(name)) parsed.set(name, JSON.parse(document.getElementById(`${name}-data`).textContent));
  return parsed.get(name);
}

// Return a test for texts that hold every word of `query`, whatever their case, accents and quotes.
function matcher(query) {
  const fold = (text) =>
    text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replace(/[’‘]/g, "'").toLowerCase();
  const words = fold(query).split(/\s+/).filter(Boolean);
  return (text) => !words.length || ((text = fold(text)), words.every((word) => text.includes(word)));
}

// Return a function that shows a list of entries, `step` at a time, with a button after `place`.
// `reveal(entries)` shows the next ones and returns their elements. `report(shown)` follows it.
function pager(place, step, reveal) {
  const button = make("button", { className: "button", hidden: true });
  place.after(button);
  return (entries, report) => {
    let shown = 0;
    const next = () => {
      const elements = reveal(entries.slice(shown, shown + step));
      shown = Math.min(shown + step, entries.length);
      button.hidden = shown === entries.length;
      button.textContent = `Show ${figure(Math.min(step, entries.length - shown))} more`;
      report(shown);
      return elements;
    };
    button.onclick = () => focusOn(next()[0]);
    next();
  };
}

function focusOn(element) {
  element.tabIndex = -1;
  element.focus();
}

function describeCount(shown, matching, total, noun) {
  const found = matching < total ? `${figure(matching)} of ${plural(total, noun)}` : plural(total, noun);
  return found + (shown < matching ? `; the first ${figure(shown)} are shown.` : ".");
}

// Passages

// Return the passage that `Passages._pack` stored under `number`.
function unpack(number) {
  const [, values] = readData("passages");
  const [id, text, about, note, writing, readings, links, categories] = values[number];
  const [language, rightToLeft] = values[writing];
  const span = ([start, end, kind, confidence, score]) => {
    const [label, polarity, category, source, votes, colour, faded] = values[kind];
    return { start, end, label, polarity, category, source, votes, colour, faded, confidence, score, links: [] };
  };
  const passage = {
    id, text: values[text], about: values[about], note: values[note], language, rightToLeft,
    readings: readings.map(([name, spans]) => ({ name, spans: spans.map(span) })),
    links: links.map(([target, opinion, polarity]) => ({ target, opinion, polarity: values[polarity] })),
    categories: categories.map((each) => values[each]),
  };
  for (const link of passage.links)
    for (const end of new Set([link.target ?? link.opinion, link.opinion])) passage.readings[0].spans[end].links.push(link);
  return passage;
}

// List what is known of one span, a fact to a line. `letters` is the text by code point.
function spanDetails(letters, spans, number) {
  const { source, polarity, category, score, confidence, votes, links } = spans[number];
  const facts = { source, polarity, category, score, confidence, "marked by": votes?.join(", ") };
  const lines = Object.entries(facts).filter(([, value]) => value != null).map((fact) => fact.join(": "));
  for (const link of links) {
    const other = spans[link.target === number ? link.opinion : link.target];
    const words = other ? letters.slice(other.start, other.end).join("") : "the whole";
    lines.push(`linked to: ${words}` + (link.polarity ? ` (${link.polarity})` : ""));
  }
  return lines;
}

// Mark up a passage's text as highlight.py does. A span that another crosses is drawn in pieces.
function highlight({ text, language, rightToLeft }, spans) {
  // Offsets count code points, where a string's indexes count an emoji twice.
  const letters = [...text];
  const root = make("div", { className: "passage", dir: rightToLeft ? "rtl" : "auto" });
  if (language) root.lang = language;
  const opening = new Map([0, letters.length, ...spans.flatMap((s) => [s.start, s.end])].map((at) => [at, []]));
  spans.forEach((span, number) => span.start < span.end && opening.get(span.start).push(number));
  const edges = [...opening.keys()].sort((a, b) => a - b);
  const stack = [];
  let [parent, paused] = [root, []];
  edges.slice(1).forEach((end, step) => {
    for (const number of [...paused, ...opening.get(edges[step])].sort((a, b) => spans[b].end - spans[a].end)) {
      const { label, colour, faded, polarity } = spans[number];
      const tone = polarity === "positive" || polarity === "negative" ? ` ${polarity}` : "";
      const title = [label, ...spanDetails(letters, spans, number)].join("\n");
      parent = parent.appendChild(make("mark", { className: `c${colour}${faded ? " faded" : ""}${tone}`, title }));
      stack.push(number);
    }
    parent.append(letters.slice(edges[step], end).join(""));
    paused = [];
    while (stack.some((number) => spans[number].end === end)) {
      const number = stack.pop();
      const span = spans[number];
      if (span.end === end) parent.appendChild(make("i")).dataset.label = span.label + (SIGNS[span.polarity] ?? "");
      else paused.push(number);
      parent = parent.parentNode;
    }
  });
  return root;
}

function card(passage) {
  const { id, note, about, readings } = passage;
  const heading = [note && make("span", {}, note), " ", make("b", {}, id), " ", make("span", { className: "quiet" }, about)];
  const columns = readings.map(({ name, spans }) =>
    make("div", {}, name && make("div", { className: "quiet" }, name), highlight(passage, spans)));
  return make("article", { className: "card" }, make("header", {}, heading), make("div", { className: "columns" }, columns));
}

const dialog = document.querySelector("dialog");
const dialogCards = dialog.lastElementChild;
const showInDialog = pager(dialogCards, 25, (passages) => passages.map((each) => dialogCards.appendChild(card(each))));

// Open the list that `Passages.add` gave this number.
function openList(number) {
  const [title, total, numbers] = readData("passages")[0][number];
  showPassages(title, total, numbers.map(unpack));
}

// Show the passages that are `held`, of a list of `total`.
function showPassages(title, total, held) {
  const [heading, query, status] = all("h2, input, output", dialog);
  const rest = held.length < total ? ` There are ${figure(total)} in all, but the page holds only these.` : "";
  query.oninput = () => {
    const matches = matcher(query.value);
    const found = held.filter((each) =>
      matches([each.id, each.about, each.note, each.text, ...each.readings.map(({ name }) => name)].join(" ")));
    dialogCards.replaceChildren();
    showInDialog(found, (shown) => (status.value = describeCount(shown, found.length, held.length, "passage") + rest));
  };
  [heading.textContent, query.value] = [title, ""];
  query.oninput();
  dialog.showModal();
  dialog.scrollTop = 0;
}

// Tables and lists

// Return the entries of a table or list, each as its elements. A row of the class `follows`
// belongs to the row above it.
function entriesOf(list) {
  const entries = [];
  for (const element of list.rows ? [...list.rows].slice(1) : list.children) {
    if (element.matches("tfoot > tr")) continue;
    if (element.matches(".follows")) entries.at(-1).push(element);
    else entries.push([element]);
  }
  return entries;
}

// Let a table be sorted by its columns. A cell sorts by its `data-sort`, or else by its text.
function sortable(table) {
  const headings = [...table.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });
  headings.forEach((heading, column) => {
    if (!heading.textContent.trim() || heading.matches(".unsorted")) return;
    const sort = () => {
      const entries = entriesOf(table).map((rows) => {
        const cell = rows[0].cells[column];
        const text = (cell?.dataset.sort ?? cell?.textContent ?? "").trim();
        return { rows, text, number: parseFloat(text.replaceAll(",", "").replace("−", "-")) };
      });
      const numeric = heading.matches(".figure, .estimate");
      const rising = heading.ariaSort ? heading.ariaSort === "descending" : !numeric;
      const sign = rising ? 1 : -1;
      // A cell without a number comes last either way.
      entries.sort((a, b) => numeric
        ? isNaN(a.number) - isNaN(b.number) || sign * (a.number - b.number) || 0
        : sign * collator.compare(a.text, b.text));
      for (const each of headings) each.ariaSort = null;
      heading.ariaSort = rising ? "ascending" : "descending";
      const body = table.tBodies[table.tBodies.length - 1];
      for (const { rows } of entries) body.append(...rows);
      table.dispatchEvent(new Event("change"));
    };
    heading.append(make("button", { className: "sort", onclick: sort }, [...heading.childNodes]));
  });
}

// Bring a `finder` of parts.html to life. A `change` event on its list makes it look again.
function finder(controls) {
  const { finds, noun, step } = controls.dataset;
  const list = document.getElementById(finds);
  const [query, status] = all("[type=search], output", controls);
  const hide = (entry, hidden) => (entry.forEach((element) => (element.hidden = hidden)), entry[0]);
  const show = pager(list.closest(".wide") ?? list, +step, (entries) => entries.map((each) => hide(each, false)));
  const find = () => {
    const matches = matcher(query.value);
    const chosen = all("select[name]", controls).filter((select) => select.value);
    const entries = entriesOf(list);
    const found = entries.filter(([first]) =>
      chosen.every(({ name, value }) => JSON.parse(first.dataset.facets)[name]?.includes(value)) &&
      matches(first.dataset.search ?? (first.cells ? [...first.cells] : [first]).map((each) => each.textContent).join(" ")));
    for (const entry of entries) hide(entry, true);
    show(found, (shown) => (status.value = describeCount(shown, found.length, entries.length, noun)));
  };
  controls.addEventListener("input", find);
  list.addEventListener("change", find);
  find();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const [lead, anchor] = [target.closest("[data-list]"), target.closest("a[href^='#']")];
  if (lead) openList(+lead.dataset.list);
  else if (target.matches("dialog > header button")) dialog.close();
  else if (anchor) {
    // In a notebook's frame, the browser would load the notebook's own address.
    const place = document.getElementById(decodeURIComponent(anchor.hash.slice(1)));
    if (place.matches("details")) place.open = true;
    place.hidden = false;
    focusOn(place);
    place.scrollIntoView();
  } else return;
  event.preventDefault();
});
// A heat map is one stop for Tab, and the arrow keys move within it.
function arrowKeys(table) {
  const leads = all(".lead", table);
  leads.forEach((lead, number) => (lead.tabIndex = number ? -1 : 0));
  table.onkeydown = (event) => {
    const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
    let [cell, next] = [event.target.closest("td"), null];
    if (!cell || !(down || right)) return;
    while (cell && !next) {
      cell = table.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + right];
      next = cell?.querySelector(".lead");
    }
    event.preventDefault();
    if (!next) return;
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
}

document.documentElement.classList.add("scripted");
all("table.sortable").forEach(sortable);
all("table.heat").forEach(arrowKeys);
all("[data-finds]").forEach(finder);
