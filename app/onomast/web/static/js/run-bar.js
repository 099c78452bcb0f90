// Above the text: the buttons that find names, the progress of a run, and what it has left undone.

import { useChat } from "./chat-dialog.js";
import { count, fill, h, number, percent, refill } from "./dom.js";
import { runs } from "./runs.js";

const UNPLACED_SHOWN = 12;

function controls(review) {
  if (runs.has(review.id)) {
    const share = runs.active.get(review.id)?.share;
    const state =
      share === undefined
        ? "Waiting for other documents"
        : `Searching${share ? `, ${percent(share)}` : "… A model takes a while to load the first time."}`;
    return [
      h("button", { onclick: () => runs.cancel([review.id]) }, "Cancel"),
      h("progress", { "aria-label": "Progress", ...(share && { value: share }) }),
      h("span.hint", {}, state),
    ];
  }
  const { hasRun } = review;
  const source = review.run.model === "pasted" ? "a chat’s reply" : (review.run.model ?? "a model");
  const about = hasRun ? `Proposals from ${source}` : "No model has searched this text yet";
  return [
    h(
      hasRun || review.isComplete ? "button" : "button.primary",
      { onclick: () => runs.start([review.id]) },
      hasRun ? "Search again" : "Find names",
    ),
    h("button", { onclick: () => useChat(review) }, "Use a chat…"),
    h("span.hint", { title: about }, about),
  ];
}

function gapWarning(review, textView) {
  const { unprocessed } = review;
  const characters = unprocessed
    .map((gap) => review.offsets.toPoints(gap))
    .reduce((sum, gap) => sum + gap.end - gap.start, 0);
  let shown = 0;
  const show = () => textView.reveal(unprocessed[shown++ % unprocessed.length].start, ".unprocessed");
  const extent = `${count(unprocessed.length, "hatched passage")} (${count(characters, "character")})`;
  return h(
    "p.notice.warning",
    {},
    h(
      "span",
      {},
      h("strong", {}, "Not searched. "),
      `${extent}: ${unprocessed[0].reason}. Search again, or mark its names yourself.`,
    ),
    h("button.link", { onclick: show }, "Show"),
  );
}

function unplacedWarning({ unplaced }) {
  const listed = unplaced
    .slice(0, UNPLACED_SHOWN)
    .map(({ text, label }, index) => [index > 0 && ", ", h("bdi", {}, text), ` (${label})`]);
  const more = unplaced.length > UNPLACED_SHOWN && ` and ${number(unplaced.length - UNPLACED_SHOWN)} more`;
  return h("p.notice", {}, h("span", {}, "The model also named these, which are not in the text: ", listed, more));
}

export function runBar(review, textView) {
  const [element, warnings] = [h("div.run"), h("div.warnings")];
  let drawn = null;
  const draw = () => {
    const isRunning = runs.has(review.id);
    const state = [isRunning, runs.active.get(review.id)?.share, review.isComplete, review.unprocessed];
    if (drawn?.every((part, index) => part === state[index])) return;
    drawn = state;
    refill(element, controls(review));
    textView.element.classList.toggle("running", isRunning);
    fill(
      warnings,
      !isRunning &&
        !review.isComplete && [
          review.unprocessed.length > 0 && gapWarning(review, textView),
          review.unplaced.length > 0 && unplacedWarning(review),
          review.run.notice && h("p.notice", {}, String(review.run.notice)),
        ],
    );
  };
  return { element, warnings, draw };
}
