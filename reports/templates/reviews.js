// Filters the reviews, and draws those that pass.

const list = document.getElementById("reviews");
const controls = document.getElementById("filters");
const selects = all("select", controls);
const [query, lowest, highest, status] = all("input, output", controls);
// The arrows and attention of the reviews that were written out.
const drawings = [...list.children].map((written) => all(":scope > details", written));
const numbers = readData("passages")[0][0][2];
// A review is unpacked when it is first needed, so that the page opens quickly.
const unpacked = [];
const reviewAt = (place) => (unpacked[place] ??= unpack(numbers[place]));
const spansOf = (review) => review.readings[0].spans;

// Return the values of a span or a category that a filter looks at, as span_filter.py does.
function facets(span, name) {
  if (name === "polarity" && !span.polarity) return span.links?.map((link) => link.polarity) ?? [];
  return name === "source" ? [span.source, ...(span.votes ?? [])] : [span[name]];
}

// Return a test for the spans that pass every filter, or null if none is set.
function spanFilter() {
  const tests = selects.filter((each) => each.value).map(({ name, value }) => (span) => facets(span, name).includes(value));
  const [low, high] = [lowest.valueAsNumber, highest.valueAsNumber];
  if (!isNaN(low)) tests.push(({ confidence }) => confidence != null && confidence >= low);
  if (!isNaN(high)) tests.push(({ confidence }) => confidence != null && confidence <= high);
  return tests.length ? (span) => tests.every((test) => test(span)) : null;
}

// List what hovering over the spans would show, for touch screens and the keyboard.
function spanList(review, passes) {
  const [spans, letters] = [spansOf(review), [...review.text]];
  return make("ul", { className: "method" }, spans.map((span, number) => passes(span) && make("li", {},
    make("bdi", {}, make("mark", { className: `c${span.colour}` }, letters.slice(span.start, span.end).join(""))),
    " ", [span.label, ...spanDetails(letters, spans, number)].map((fact, at) => [at ? " · " : "", make("bdi", {}, fact)]).flat())));
}

function reviewCard(place) {
  const [review, passes] = [reviewAt(place), spanFilter() ?? (() => true)];
  const spans = spansOf(review).map((span) => ({ ...span, faded: !passes(span) }));
  const element = card({ ...review, readings: [{ spans }] });
  element.append(...(drawings[place] ?? []));
  if (spans.some(passes)) {
    const summary = make("summary", { className: "quiet" }, `${plural(spans.filter(passes).length, "span")} in detail`);
    const details = element.appendChild(make("details", {}, summary));
    details.addEventListener("toggle", () => details.append(spanList(review, passes)), { once: true });
  }
  return list.appendChild(element);
}

const show = pager(list, 50, (next) => next.map(reviewCard));

function find() {
  const [matches, passes] = [matcher(query.value), spanFilter()];
  const keeps = (review) =>
    (!passes || spansOf(review).some(passes) || review.categories.some(passes)) &&
    matches(`${review.id} ${review.about} ${review.text}`);
  const found = [...numbers.keys()].filter((place) => !(passes || query.value) || keeps(reviewAt(place)));
  const count = passes && found.reduce((sum, place) => sum + spansOf(reviewAt(place)).filter(passes).length, 0);
  const chosen = all("label", controls).filter(({ control }) => control.value)
    .map((label) => `${label.firstChild.data}: ${label.control.value}`);
  const filters = chosen.length ? ` ${chosen.join("; ")}${passes ? ` (${plural(count, "span")})` : ""}.` : "";
  list.replaceChildren();
  show(found, (shown) => (status.value = describeCount(shown, found.length, numbers.length, "review") + filters));
}

controls.addEventListener("input", find);
find();
