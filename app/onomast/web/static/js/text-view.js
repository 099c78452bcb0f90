// The source with its names. It is cut into blocks, and only a block whose look has changed is drawn again.

import { h } from "./dom.js";
import { inTextOrder, stateOf } from "./names.js";
import { bisect } from "./offsets.js";
import { trimmed } from "./words.js";

const BLOCK = { least: 1500, most: 6000 };
const LETTERS_PER_LINE = 75;

/** Each paragraph is a block, since it may have a direction of its own. A long one is cut at a line, sentence or word. */
function* blocksOf(text) {
  for (let start = 0, end; start < text.length; start = end) {
    const ahead = text.slice(start, start + BLOCK.most);
    const after = (pattern, from) => {
      const found = pattern.exec(ahead.slice(from));
      return found && from + found.index + found[0].length;
    };
    const isRest = ahead.length < BLOCK.most;
    end =
      start +
      (after(/\n\s*\n/, 0) ??
        after(/\n/, BLOCK.least) ??
        (isRest ? ahead.length : null) ??
        after(/[.!?。] /, BLOCK.most / 2) ??
        after(/\s/, BLOCK.most / 2) ??
        after(/[^\ud800-\udbff]/, BLOCK.most - 2));
    yield { start, end };
  }
}

export class TextView {
  element = h("div.text", { tabIndex: 0, lang: "", translate: false, role: "region", "aria-label": "Source text" });
  #text;
  #blocks;

  /** `onname` gets the key of a clicked name or null, and `onrange` a range that was selected with the mouse. */
  constructor(text, { onname, onrange }) {
    // Browsers break a line only at \n. Each stand-in is as long as what it stands for.
    this.#text = text.replace(/\r(?!\n)|[\v\f\u0085\u2028\u2029]/g, "\n");
    this.#blocks = Array.from(blocksOf(this.#text), (range) => ({ ...range, element: h("div", { dir: "auto" }) }));
    for (const { start, end, element } of this.#blocks) {
      element.style.containIntrinsicBlockSize = `auto ${Math.ceil((end - start) / LETTERS_PER_LINE) + 1}lh`;
      this.element.append(element);
    }
    const release = (event) => {
      const range = this.#selectedRange();
      if (range) onrange(range);
      else if (this.element.contains(event.target)) onname(event.target.closest("mark")?.dataset.key ?? null);
    };
    this.element.addEventListener("pointerdown", (event) => {
      if (event.button === 0) document.addEventListener("pointerup", release, { once: true });
    });
  }

  /** `selected` is one of the names, or a draft of a new one. `gaps` are the unprocessed passages. */
  paint({ names, gaps, selected, hues }) {
    const marks = this.#blocks.map(() => []);
    const place = (range, mark) => {
      for (let index = this.#blockAt(range.start); this.#blocks[index]?.start < range.end; index++)
        marks[index].push(mark);
    };
    for (const gap of gaps)
      place(gap, { gap, start: gap.start, end: gap.end, look: `${gap.start} ${gap.end} ${gap.reason}` });
    for (const name of selected?.verdict === "draft" ? [...names, selected].sort(inTextOrder) : names) {
      const [hue, isSelected] = [hues.get(name.label), name.key === selected?.key];
      const look = `${name.key} ${stateOf(name)} ${hue} ${isSelected} ${name.ref}`;
      place(name, { name, start: name.start, end: name.end, hue, isSelected, look });
    }
    this.#blocks.forEach((block, index) => {
      const look = marks[index].map((mark) => mark.look).join("\n");
      if (look !== block.look) block.element.replaceChildren(this.#drawn(block, marks[index]));
      block.look = look;
    });
  }

  /** Scrolls the first element of the kind that lies at a position into view. */
  reveal(position, selector = ".selected") {
    const target = this.#blocks[this.#blockAt(position)]?.element.querySelector(selector);
    if (!target) return;
    const [box, frame] = [target.getBoundingClientRect(), this.element.closest(".scroller").getBoundingClientRect()];
    const isSeen = box.top > frame.top + 24 && box.bottom < frame.bottom - 48;
    if (!isSeen) target.scrollIntoView({ block: box.height > frame.height / 2 ? "start" : "center" });
  }

  /** Drawing a draft ends the browser's selection, which the user may have made in order to copy. */
  reselect() {
    const parts = [...this.element.querySelectorAll(".selected")];
    getSelection().setBaseAndExtent(parts[0], 0, parts.at(-1), parts.at(-1).childNodes.length);
  }

  #blockAt(position) {
    return bisect(this.#blocks.length, (index) => this.#blocks[index].end > position);
  }

  /** Marks nest as the names do. Where two cross, the later one is drawn in two parts. */
  #drawn(block, marks) {
    const root = document.createDocumentFragment();
    const clip = (position) => Math.min(Math.max(position, block.start), block.end);
    const edges = [
      ...new Set([block.start, block.end, ...marks.flatMap((mark) => [clip(mark.start), clip(mark.end)])]),
    ];
    const waiting = marks.toSorted((a, b) => a.start - b.start || b.end - a.end).reverse();
    const open = [];
    edges
      .sort((a, b) => a - b)
      .slice(0, -1)
      .forEach((position, index) => {
        const ended = open.findIndex(({ mark }) => mark.end <= position);
        const opening =
          ended < 0
            ? []
            : open
                .splice(ended)
                .map(({ mark }) => mark)
                .filter((mark) => mark.end > position);
        while (waiting.at(-1)?.start <= position) opening.push(waiting.pop());
        for (const mark of opening.filter(({ end }) => end > position)) {
          const element = mark.gap
            ? h("span.unprocessed", { title: `Not searched: ${mark.gap.reason}` })
            : markFor(mark);
          (open.at(-1)?.element ?? root).append(element);
          open.push({ mark, element });
        }
        (open.at(-1)?.element ?? root).append(this.#text.slice(position, edges[index + 1]));
        for (const { mark, element } of open) {
          if (mark.name?.label && mark.end === edges[index + 1]) element.dataset.label = mark.name.label;
        }
      });
    return root;
  }

  #selectedRange() {
    const selection = getSelection();
    if (selection.isCollapsed) return null;
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    return trimmed(this.#text, {
      start: this.#positionOf(startContainer, startOffset),
      end: this.#positionOf(endContainer, endOffset),
    });
  }

  /** The labels are drawn by CSS, so a block's text is exactly the source's. */
  #positionOf(node, offset) {
    const range = new Range();
    const side = (block) => {
      range.selectNodeContents(block.element);
      return range.comparePoint(node, offset);
    };
    const block = this.#blocks[bisect(this.#blocks.length, (index) => side(this.#blocks[index]) <= 0)];
    if (!block) return this.#text.length;
    if (side(block) < 0) return block.start;
    range.setEnd(node, offset);
    return block.start + range.toString().length;
  }
}

function markFor({ name, hue, isSelected }) {
  const mark = document.createElement("mark");
  mark.className = `${stateOf(name)} hue-${hue}${isSelected ? " selected" : ""}${name.ref ? " linked" : ""}`;
  mark.dataset.key = name.key;
  return mark;
}
