// The side list: the names by type with their counts, a search, and the filter by confidence.

import { onEnter } from "./dialog.js";
import { fill, h, number, percent, refill, select } from "./dom.js";
import { isPending, stands } from "./names.js";
import { remark } from "./notices.js";

const ROWS = 60;
const ORDERS = [
  ["doubt", "Least certain first"],
  ["text", "In text order"],
];

const byCount = (a, b) => b[1].length - a[1].length || (a[0] < b[0] ? -1 : 1);

function row(session, form, mentions) {
  const pending = mentions.filter(isPending).length;
  const isCurrent = session.selected?.form === form && session.selected.label === mentions[0].label;
  const properties = {
    onclick: () => session.step(1, mentions, "text"),
    title: pending ? `${number(pending)} to review` : "Nothing to review",
    "aria-current": isCurrent,
  };
  return h(
    "li",
    {},
    h(
      "button",
      properties,
      h("span.form", {}, h("bdi", {}, form)),
      h("span.settled", {}, !pending && "✓"),
      h("span.figure", {}, number(mentions.length)),
    ),
  );
}

export function nameList(session) {
  const limits = new Map();
  const list = h("div.groups");
  let wanted = "";
  const filter = (words) => {
    wanted = words.trim().toLowerCase();
    drawList();
  };
  // The words stay in the field, to be searched again, but no longer narrow the list.
  const searchText = () => {
    if (!session.search(query.value)) return remark(`“${query.value}” is not in the text.`);
    query.blur();
    return filter("");
  };
  const query = h("input", {
    type: "search",
    dir: "auto",
    placeholder: "Filter names; Enter searches the text",
    "aria-label": "Search",
    oninput: () => filter(query.value),
    onkeydown: onEnter(searchText),
    onfocus: () => query.select(),
  });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 100,
    value: 0,
    "aria-label": "Lowest confidence shown",
    oninput: () => session.set({ threshold: slider.value / 100 }),
  });
  const order = select(ORDERS, session.order, (value) => session.set({ order: value }));
  order.ariaLabel = "Order of review";
  const [level, hidden] = [h("span.figure"), h("span.hint")];
  const confidence = h(
    "div.confidence",
    {},
    h("label", {}, h("span.hint", {}, "Confidence from"), slider, level),
    h("div.row", {}, order, hidden),
  );

  function group(label, names) {
    const forms = [...Map.groupBy(names, (name) => name.form)].sort(byCount);
    const limit = limits.get(label) ?? ROWS;
    const showMore = () => {
      limits.set(label, limit + 5 * ROWS);
      drawList();
    };
    return h(
      `section.hue-${session.hues.get(label)}`,
      {},
      h(
        "h3",
        { title: session.descriptions[label] ?? "" },
        h("span.form", {}, label),
        h("span.figure", {}, number(names.length)),
      ),
      h(
        "ul",
        {},
        forms.slice(0, limit).map(([form, mentions]) => row(session, form, mentions)),
      ),
      forms.length > limit && h("button.link", { onclick: showMore }, `Show more (${number(forms.length - limit)})`),
    );
  }

  function drawList() {
    const names = session.shown.filter((name) => stands(name) && (!wanted || name.form.toLowerCase().includes(wanted)));
    const byLabel = Map.groupBy(names, (name) => name.label);
    const groups = session.labels
      .filter((label) => byLabel.has(label))
      .map((label) => group(label, byLabel.get(label)));
    refill(
      list,
      groups,
      wanted && !names.length && h("p.hint", {}, "No such name. Press Enter to look for it in the text."),
    );
  }

  function draw() {
    confidence.hidden = !session.review.names.some((name) => typeof name.confidence === "number");
    fill(level, percent(session.threshold));
    const reject = h(
      "button.link",
      { onclick: () => session.rejectHidden() },
      `Reject ${number(session.hidden.length)} hidden`,
    );
    fill(hidden, session.hidden.length > 0 && reject);
    drawList();
  }

  return { element: h("section.names", { "aria-label": "Names" }, confidence, query, list), draw, query };
}
