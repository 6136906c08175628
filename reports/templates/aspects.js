// Counts the cells that aspects_page.py embeds, for all reviews or for one item, and draws them.
// A cell is what one review says of one aspect. Categories are treated as aspects.

const [BLAME, PRAISE, EVERY_ITEM] = [-1, 1, -1];
const SIDES = [[BLAME, "blame", "−"], [PRAISE, "praise", "+"]];
// Fewer reviews than these earn no rank, and no say in a chart's scale.
const [FEWEST_TO_RANK, FEWEST_IN_PERIOD] = [5, 30];
const data = readData("counts");
const byId = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;
const rateText = (rate) => (rate < 0.1 ? `${(100 * rate).toFixed(1)}%` : percent(rate));

const cells = [];
const items = data.items.map(([id, title, reviews], number) => ({ id, name: title ?? id, reviews, number, cells: [] }));
const whole = { name: "All reviews", number: EVERY_ITEM, cells: [] };
const copies = new Set(data.copies);
const aspects = data.kinds.flatMap((list, isCategory) =>
  list.map(([name, steps, terms, blame, praise, corrected]) => {
    const aspect = { name, isCategory, terms, words: { blame, praise }, corrected, cells: [] };
    let review = 0;
    for (const step of steps) {
      review += Math.floor(step / 3);
      const cell = { aspect, review, side: (step % 3) - 1, held: null };
      cells.push(cell);
      aspect.cells.push(cell);
      items[data.item[review]]?.cells.push(cell);
      if (!copies.has(review)) whole.cells.push(cell);
    }
    return aspect;
  }));
readData("held").forEach(([cell, quoted, id, text, start, end, rating, date, language, rightToLeft], rank) => {
  cells[cell].held = { rank, quoted, id, text, start, end, rating, date, language, rightToLeft };
});

// Counting

function wilson(hits, total) {
  const z = 1.959964;
  const half = z * Math.sqrt((hits * (total - hits)) / Math.max(total, 1) + (z * z) / 4);
  return [-half, half].map((each) => Math.max(hits + (z * z) / 2 + each, 0) / (total + z * z));
}

const count = (own, side) => own.reduce((sum, cell) => sum + (cell.side === side), 0);

function score(aspect, scope, own = []) {
  const [blame, praise] = [count(own, BLAME), count(own, PRAISE)];
  const [low, high] = wilson(praise, praise + blame);
  const figures = { reviews: own.length, blame, praise, share: praise / (praise + blame), low, high };
  const corrected = aspect.corrected[scope.number];
  return { aspect, scope, cells: own, ...figures, ...corrected, isCorrected: !!corrected };
}

// Return the scores of a scope's aspects and categories, from the most blamed down.
function scoresOf(scope) {
  if (scope.scores) return scope.scores;
  const found = [...Map.groupBy(scope.cells, (cell) => cell.aspect)].map(([aspect, own]) => score(aspect, scope, own));
  found.sort((a, b) => b.blame + b.praise - a.blame - a.praise || b.reviews - a.reviews);
  let room = (scope !== whole && data.top) || Infinity;
  return (scope.scores = found.filter(({ aspect }) => aspect.isCategory || room-- > 0).sort((a, b) => b.blame - a.blame));
}

// Return the three aspects of a scope that most reviews blame or praise.
function leading(scope, side) {
  const found = scoresOf(scope).filter((each) => each[side] && !each.aspect.isCategory);
  return found.sort((a, b) => b[side] - a[side]).slice(0, 3);
}

// Return how many reviews a scope has in each period, and the period that starts their later half.
function periodsOf(scope) {
  const sizes = data.periods.map(() => 0);
  data.period.forEach((period, review) => {
    if (period >= 0 && (scope === whole ? !copies.has(review) : data.item[review] === scope.number)) sizes[period]++;
  });
  const total = sizes.reduce((a, b) => a + b, 0);
  let [middle, earlier] = [0, 0];
  while (middle < sizes.length && 2 * earlier + sizes[middle] <= total) earlier += sizes[middle++];
  return { sizes, middle, halves: [earlier, total - earlier] };
}

// Say whether an aspect is blamed more or less in the later half of the reviews, beyond chance.
function change({ cells: own, scope }) {
  const { middle, halves } = (scope.periods ??= periodsOf(scope));
  const hits = [0, 0];
  for (const { side, review } of own) if (side === BLAME && data.period[review] >= 0) hits[+(data.period[review] >= middle)]++;
  const [before, after] = hits.map((each, half) => wilson(each, halves[half]));
  const word = halves.includes(0) ? "" : after[0] > before[1] ? "rising" : after[1] < before[0] ? "falling" : "";
  return { word, from: data.periods[middle], rates: hits.map((each, half) => each / halves[half]) };
}

// The reviews behind a count

function passage({ aspect, review, side, held }) {
  const polarity = ["negative", "neutral", "positive"][side + 1];
  const span = { start: held.start, end: held.end, label: aspect.name, polarity, colour: 8, links: [] };
  const item = items[data.item[review]];
  const about = [item && `\u2068${item.name}\u2069`, held.rating !== null && `rated ${held.rating}`, held.date];
  return { ...held, note: "", about: about.filter(Boolean).join(" · "), readings: [{ name: "", spans: [span] }], links: [], categories: [] };
}

const lead = (content, onclick, properties = {}) => make("button", { className: "lead", onclick, ...properties }, content);

// Make a button that opens the reviews of a score: those on one `side`, or else all.
function reviewsButton({ aspect, scope, cells: own, isCorrected }, side, content, when = "") {
  const [sign, name] = SIDES.find((each) => each[1] === side) ?? [];
  const chosen = side ? own.filter((cell) => cell.side === sign) : own;
  if (!chosen.length) return content;
  const title = `Reviews that ${name ?? "name"} ${aspect.name}${scope === whole ? "" : `: ${scope.name}`}${when}` +
    (isCorrected ? ", as the tagger found them" : "");
  const open = () => {
    const held = chosen.filter((cell) => cell.held).sort((a, b) => a.held.rank - b.held.rank);
    showPassages(title, chosen.length, held.map(passage));
  };
  return lead(content, open, { className: `lead ${name ?? ""}`, title });
}

const shown = (each, key) => (each.isCorrected ? "≈" : "") + figure(each[key]);
const range = (text) => make("span", { className: "quiet range" }, text);
const joined = (parts) => parts.flatMap((part, number) => (number ? [", ", part] : [part]));
const isolated = (words) => joined(words.map((word) => make("bdi", {}, word)));
const named = (scores, side) => joined(scores.map((each) =>
  make("bdi", {}, reviewsButton(each, side, [make("bdi", {}, each.aspect.name), ` (${shown(each, side)})`]))));

// Tables

// Return a function that fills a section's table with `rows`, to search, sort and page through.
// A column has a `name`, a `cell(row)` and, if it sorts, a `key(row, rising)` that is NaN to go last.
// The `featured` rows stand alone until the reader searches, sorts or asks for all.
function listing(section, noun, step) {
  const [query, status, table] = all("input, output, table", section);
  const [head, body] = [table.createTHead().insertRow(), table.createTBody()];
  const collator = new Intl.Collator(undefined, { numeric: true });
  let view;
  const show = pager(table.parentNode, step, (rows) => rows.map((row) => {
    const line = make("tr", {}, view.columns.map(({ className = "", cell }) => make("td", { className }, cell(row))));
    const below = view.below?.(row) ?? [];
    body.append(line);
    if (below.length) body.append(make("tr", { className: "said" }, make("td", { colSpan: view.columns.length }, below)));
    return line;
  }));
  const everything = make("button", { className: "button", onclick: () => (draw(), focusOn(table)) }, "List all");
  table.parentNode.after(everything);
  const draw = (featured) => {
    const { rows, columns, words, sorted, rising } = view;
    const matches = matcher(query.value);
    everything.hidden = !featured || featured.length === rows.length;
    const found = (featured ?? rows).filter((row) => matches(words(row))).map((row) => [columns[sorted].key(row, rising), row]);
    const sign = rising ? 1 : -1;
    found.sort(([a], [b]) => (typeof a === "string" ? sign * collator.compare(a, b) : isNaN(a) - isNaN(b) || sign * (a - b) || 0));
    [...head.cells].forEach((cell, at) => (cell.ariaSort = at !== sorted ? null : rising ? "ascending" : "descending"));
    body.replaceChildren();
    show(found.map(([, row]) => row), (drawn) => (status.value = describeCount(drawn, found.length, rows.length, noun)));
  };
  query.oninput = () => draw();
  return (given) => {
    view = given;
    head.replaceChildren(...view.columns.map(({ name, className = "", key, rising = false }, at) => {
      const onclick = () => {
        [view.rising, view.sorted] = [at === view.sorted ? !view.rising : rising, at];
        draw();
      };
      return make("th", { className, scope: "col" }, key ? make("button", { className: "sort", onclick }, name) : name);
    }));
    draw(query.value ? undefined : view.featured);
  };
}

// Return the columns of figures for a table of `scores`.
function figureColumns(scores) {
  const scale = scores.reduce((most, each) => Math.max(most, each.blame, each.praise), 1);
  const counted = (name, side, className = "figure") => ({
    name, className, key: (each) => each[side ?? "reviews"],
    cell: (each) => [
      reviewsButton(each, side, shown(each, side ?? "reviews")),
      side && each.isCorrected && range(`${figure(each[`${side}_low`])}–${figure(each[`${side}_high`])}`),
    ],
  });
  const bars = (each) => SIDES.map(([, side]) => make("span", { className: side, style: `width: ${(100 * each[side]) / scale}%` }));
  return [
    counted("Reviews", null, "figure optional"),
    counted("Blame", "blame"),
    { name: "", className: "bar optional", cell: (each) => make("div", { className: "balance" }, bars(each)) },
    counted("Praise", "praise"),
    {
      name: "Share of praise", className: "estimate", rising: true,
      // The far end of the interval ranks, so that a few reviews do not put an item first.
      key: (each, rising) => (each.blame + each.praise < FEWEST_TO_RANK ? NaN : rising ? each.high : each.low),
      cell: (each) => (each.blame + each.praise ? [percent(each.share), range(`${percent(each.low)}–${percent(each.high)}`)] : "–"),
    },
  ];
}

// Return a score's opinions and quotes, blame first.
function said({ aspect, scope, cells: own }) {
  const quoted = own.filter(({ held }) => held?.quoted & (scope === whole ? 1 : 2));
  const lines = SIDES.map(([sign, side, mark]) => {
    const words = scope === whole ? aspect.words[side] : [];
    const quotes = quoted.filter((cell) => cell.side === sign).map(({ held: { id, text, start, end, language, rightToLeft } }) => {
      const piece = (low, high) => [...text].slice(low, high).join("");
      const writing = { title: id, lang: language, dir: rightToLeft ? "rtl" : "auto" };
      return [make("q", writing, piece(0, start), make("b", {}, piece(start, end)), piece(end)), " "];
    });
    const opinions = make("i", {}, `${mark} `, isolated(words));
    return words.length + quotes.length > 0 && make("p", { className: side }, opinions, ...quotes);
  });
  const members = aspect.isCategory && aspect.terms.length && scope === whole && make("div", { className: "quiet" }, isolated(aspect.terms));
  return [members, ...lines].filter(Boolean);
}

// Views

const lists = { aspects: listing(byId("aspects"), "aspect", 20), categories: listing(byId("categories"), "category", 10) };
const [listItems, listCompared] = [listing(byId("items"), "item", 20), listing(byId("comparison"), "aspect", 15)];
const [timeChoice, rankChoice] = all("#time select, #items select");
const compared = new Set();
// A page of one item's reviews has nothing to rank.
const hasItems = items.length > 1 || items[0]?.reviews < data.item.length;
let scope = whole;

const searchWords = ({ aspect }) => [aspect.name, ...aspect.terms].join(" ");

function jumpTo(element) {
  focusOn(element);
  element.scrollIntoView();
}

// Fill a menu with the most judged aspects of a scope, and select `chosen`.
function offer(select, source, chosen, none) {
  const judged = scoresOf(source).toSorted((a, b) => b.aspect.isCategory - a.aspect.isCategory || b.reviews - a.reviews);
  select.offered = [...new Set([...(none ? [null] : []), ...judged.slice(0, 200).map((each) => each.aspect), chosen])];
  select.replaceChildren(...select.offered.map((each) =>
    make("option", { selected: each === chosen }, each ? each.name + (each.isCategory ? " (category)" : "") : none)));
}

function showAspect(aspect) {
  showTime(aspect);
  showItems(aspect);
  jumpTo(byId(byId("time").hidden ? "items" : "time"));
}

function showScope(chosen) {
  const scores = scoresOf((scope = chosen));
  const leave = (to) => () => (showScope(to), jumpTo(byId("scope")));
  const back = make("button", { className: "button", onclick: leave(whole) }, "Back to all reviews");
  const size = scope !== whole && [make("span", { className: "quiet" }, plural(scope.reviews, "review")), back];
  byId("scope").replaceChildren(make("bdi", {}, hasItems ? scope.name : (items[0] ?? whole).name), ...(size || []));
  byId("headline").replaceChildren(...SIDES.map(([, side]) => {
    const first = leading(scope, side);
    return make("p", {}, make("b", {}, `Most ${side}d: `), first.length ? named(first, side) : "nothing");
  }));
  const name = (each) => {
    const { word } = change(each);
    const verdict = each.blame + each.praise && each.high < 0.5 ? "mostly blamed" : "";
    const title = make("b", { title: each.aspect.terms.join(", ") }, each.aspect.name);
    return make("div", {}, data.periods.length || hasItems ? lead(title, () => showAspect(each.aspect)) : title,
      ...[verdict, word && `blame ${word}`].map((text) => text && [" ", make("span", { className: text.endsWith("falling") ? "quiet" : "flag" }, text)]));
  };
  for (const [isCategory, kind, heading] of [[0, "aspects", "Aspect"], [1, "categories", "Category"]]) {
    const rows = scores.filter((each) => each.aspect.isCategory === isCategory);
    const first = { name: heading, className: "name", rising: true, key: (each) => each.aspect.name, cell: name };
    byId(kind).hidden = isCategory && !rows.length;
    // The table opens with all that the headline names.
    const featured = isCategory ? undefined : [...new Set([...rows.slice(0, 3), ...leading(scope, "praise"), ...rows])].slice(0, 12);
    lists[kind]({ rows, featured, columns: [first, ...figureColumns(rows)], words: searchWords, below: said, sorted: 2 });
  }
  showTime(scores[0]?.aspect);
}

function showTime(aspect) {
  const { sizes } = (scope.periods ??= periodsOf(scope));
  const [first, last] = [sizes.findIndex(Boolean), sizes.findLastIndex(Boolean)];
  byId("time").hidden = byId("jumps").firstChild.hidden = !aspect || first === last;
  if (byId("time").hidden) return;
  offer(timeChoice, scope, aspect);
  const own = scope.cells.filter((cell) => cell.aspect === aspect);
  const groups = Map.groupBy(own, (cell) => data.period[cell.review]);
  const periods = data.periods.map((name, at) => ({ name, size: sizes[at], cells: groups.get(at) ?? [] })).slice(first, last + 1);
  const full = periods.filter(({ size }) => size >= FEWEST_IN_PERIOD);
  const scales = SIDES.map(([sign]) => Math.max(...(full.length ? full : periods).map((each) => count(each.cells, sign) / (each.size || 1))));
  const labelEvery = Math.ceil((periods.length * (periods.at(-1).name.length + 2)) / 50);
  const columns = periods.map(({ name, size, cells: inside }, at) => {
    const bars = SIDES.map(([sign, side], half) => {
      const rate = count(inside, sign) / size;
      const bar = [make("span", { style: `height: ${3.8 * Math.min(rate / scales[half], 1)}rem` }), rateText(rate)];
      return rate ? reviewsButton({ aspect, scope, cells: inside }, side, bar, `, in ${name} (${count(inside, sign)} of ${figure(size)})`) : make("div");
    });
    const label = at % labelEvery === labelEvery >> 1 && at + (labelEvery >> 1) < periods.length + (labelEvery < 3) ? name : "";
    return make("div", { className: size < FEWEST_IN_PERIOD ? "thin" : "" }, bars, make("small", {}, label));
  });
  const { word, from, rates: [before, after] } = change({ scope, cells: own });
  const verdict = `: in ${rateText(before)} of reviews before ${from}, and ${rateText(after)} since. ` +
    (word ? `Blame is ${word}.` : "That is within chance.");
  all("#time figure")[0].replaceChildren(
    make("p", {}, isNaN(before + after) ? [] : ["Blame of ", make("b", {}, make("bdi", {}, aspect.name)), scope !== whole && ` (${scope.name})`, verdict]),
    make("div", { className: `columns-chart${periods.length > 9 ? " many" : ""}` }, columns),
    make("figcaption", {}, `The share of each period's reviews that blame it (up, to ${rateText(scales[0])}) `,
      `and praise it (down, to ${rateText(scales[1])}), as they are labelled. `,
      `Pale bars rest on fewer than ${FEWEST_IN_PERIOD} reviews.`));
}

// List the items: each with its own leading aspects, or else ranked by `aspect`.
function showItems(aspect) {
  byId("items").hidden = byId("jumps").lastChild.hidden = !hasItems;
  offer(rankChoice, whole, aspect, "Reviews");
  const first = {
    name: "Item", className: "name", rising: true, key: (row) => row.scope.name,
    cell: ({ scope: item, blame, praise }) => make("div", {},
      lead(make("b", {}, item.name), () => (showScope(item), jumpTo(byId("scope")))),
      item.name !== item.id && make("span", { className: "quiet" }, item.id),
      blame + praise < FEWEST_TO_RANK && make("span", { className: "quiet" }, "too few to rank")),
  };
  const pick = {
    name: "Pick", className: "pick",
    cell: ({ scope: item }) => make("input", {
      type: "checkbox", checked: compared.has(item), ariaLabel: `Compare ${item.name}`,
      onchange: () => (compared.delete(item) || compared.add(item), showComparison()),
    }),
  };
  const words = (row) => `${row.scope.name} ${row.scope.id}`;
  if (!aspect) {
    const sides = SIDES.map(([, side]) => ({
      name: `Most ${side}d`, className: side === "praise" ? "optional" : "", cell: (row) => named(leading(row.scope, side), side),
    }));
    const size = { name: "Reviews", className: "figure", key: (row) => row.scope.reviews, cell: (row) => figure(row.scope.reviews) };
    byId("ranking").textContent = "";
    return listItems({ rows: items.map((item) => ({ scope: item })), columns: [first, size, ...sides, pick], words, sorted: 1 });
  }
  const groups = [...Map.groupBy(aspect.cells, (cell) => items[data.item[cell.review]])].filter(([item]) => item);
  const rows = groups.map(([item, own]) => score(aspect, item, own)).sort((a, b) => b.blame - a.blame);
  byId("ranking").textContent = `These are the figures for ${aspect.name}. By share, an item ranks as far as its 95% interval allows. ` +
    `Those that fewer than ${FEWEST_TO_RANK} reviews judge come last, and those that none names are left out.`;
  listItems({ rows, columns: [first, ...figureColumns(rows), pick], words, below: said, sorted: 5, rising: true });
}

function showComparison() {
  byId("comparison").hidden = compared.size < 2;
  const scores = Map.groupBy([...compared].flatMap(scoresOf), (each) => each.aspect);
  const rows = [...scores].map(([aspect, own]) => ({ aspect, own, blame: own.reduce((sum, each) => sum + each.blame, 0) }));
  const columns = [...compared].map((item) => {
    const of = (row) => row.own.find((each) => each.scope === item) ?? score(row.aspect, item);
    const cell = (row, each = of(row)) => each.blame + each.praise
      ? [reviewsButton(each, "blame", shown(each, "blame")), " / ", reviewsButton(each, "praise", shown(each, "praise")),
        range(`${percent(each.share)} (${percent(each.low)}–${percent(each.high)})`)]
      : "–";
    return { name: [range(plural(item.reviews, "review")), make("bdi", {}, item.name)], className: "estimate", key: (row) => of(row).blame, cell };
  });
  const first = { name: "Aspect", className: "name", key: (row) => row.blame, cell: ({ aspect }) => aspect.name + (aspect.isCategory ? " (category)" : "") };
  listCompared({ rows, columns: [first, ...columns], words: searchWords, sorted: 0 });
}

timeChoice.onchange = () => showTime(timeChoice.offered[timeChoice.selectedIndex]);
rankChoice.onchange = () => showItems(rankChoice.offered[rankChoice.selectedIndex]);
showScope(whole);
showItems(null);
showComparison();
