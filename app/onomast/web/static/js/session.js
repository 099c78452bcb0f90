// A reviewer at work on one document: what is selected and shown, and the commands of mouse and keyboard.

import { count } from "./dom.js";
import {
  accepted,
  added,
  hues,
  inTextOrder,
  isPending,
  likeMentions,
  linked,
  rejected,
  resized,
  retyped,
  stands,
  unmarkedMentions,
} from "./names.js";
import { remark } from "./notices.js";
import { setup } from "./setup.js";
import { moved, overlap, search, tidy } from "./words.js";

const ORDER = "onomast.order";
const leastCertainFirst = (a, b) => (a.confidence ?? 1) - (b.confidence ?? 1) || inTextOrder(a, b);

/** Fires "change", and "reveal" when the selection should be scrolled to. */
export class Session extends EventTarget {
  threshold = 0;
  order = localStorage.getItem(ORDER) ?? "doubt";
  forAll = false;
  #selected = null;

  constructor(review, signal) {
    super();
    this.review = review;
    review.addEventListener("change", () => this.#update(), { signal });
    setup.addEventListener("change", () => this.#update(), { signal });
    this.#update();
  }

  /** A name, a draft of a new one, or null. A draft may be meant as the new extent of its `rival`. */
  get selected() {
    if (!this.#selected || this.#selected.verdict === "draft") return this.#selected;
    const name = this.review.find(this.#selected);
    return name && name.verdict !== "replaced" ? name : null;
  }

  get isDraft() {
    return this.selected?.verdict === "draft";
  }

  get likeMentions() {
    const name = this.selected;
    return this.isDraft ? [name, ...this.unmarkedMentions] : likeMentions(this.review.names, name);
  }

  get unmarkedMentions() {
    return unmarkedMentions(this.review.text, this.review.names, this.selected);
  }

  set(options) {
    Object.assign(this, options);
    localStorage.setItem(ORDER, this.order);
    this.#update();
  }

  select(name) {
    this.#selected = name ?? null;
    this.forAll = false;
    this.dispatchEvent(new Event("change"));
    if (name) this.dispatchEvent(new Event("reveal"));
  }

  /** Selects the name that has exactly this range, or else begins a new one. */
  selectRange({ start, end }) {
    const previous = this.isDraft ? this.selected.rival : this.selected;
    const rival = previous && overlap(previous, { start, end }) ? previous : null;
    const form = tidy(this.review.text.slice(start, end));
    const draft = { start, end, label: "", key: `${start} ${end}`, verdict: "draft", form, rival };
    this.select(this.shown.find((name) => name.start === start && name.end === end) ?? draft);
  }

  /** Returns whether the text holds the phrase. */
  search(phrase) {
    const range = phrase.trim() && search(this.review.text, phrase, this.selected?.start ?? -1);
    if (range) this.selectRange(range);
    return Boolean(range);
  }

  /** To the next or the previous of some names, going round at the ends. */
  step(direction, names = this.shown, order = this.order) {
    this.select(this.#following(direction, names, order));
  }

  nextPending() {
    this.step(1, this.shown.filter(isPending));
  }

  accept(forAll) {
    if (this.selected?.rival) this.resizeRival();
    else this.#decide(accepted, forAll);
  }

  reject(forAll) {
    if (this.isDraft) this.select(null);
    else this.#decide(rejected, forAll);
  }

  setType(label, forAll) {
    if (!this.selected || !label) return;
    const edit = this.isDraft ? added : retyped;
    this.#edit(
      this.#targets(forAll).flatMap((name) => edit(name, label)),
      { ...this.selected, label, verdict: null },
    );
  }

  link(name, ref, forAll) {
    const targets = forAll ? likeMentions(this.review.names, name) : [name];
    this.#edit(
      targets.flatMap((target) => linked(target, ref)),
      name,
    );
  }

  markUnmarked() {
    if (!this.selected || !stands(this.selected)) return;
    const { label, ref } = this.selected;
    const edit = this.unmarkedMentions.flatMap((range) => added(range, label, ref));
    this.#edit([...accepted(this.selected), ...edit], this.selected);
  }

  moveEdge(edge, direction, byWord) {
    const name = this.selected;
    const range = name && moved(this.review.text, name, edge, direction, byWord);
    if (!range) return;
    if (this.isDraft) this.selectRange(range);
    else this.#edit(resized(name, range), { ...name, ...range });
  }

  resizeRival() {
    const { start, end, rival } = this.selected;
    this.#edit(resized(this.review.find(rival) ?? rival, { start, end }), { ...rival, start, end });
  }

  rejectHidden() {
    this.#edit(this.hidden.flatMap(rejected), this.selected);
  }

  /** What is shown is accepted, and what the slider hides is rejected. */
  finish() {
    const edit = [...this.shown.filter(isPending).flatMap(accepted), ...this.hidden.flatMap(rejected)];
    this.review.edit(edit, { finished: true });
    this.select(null);
  }

  reopen() {
    this.review.edit([], { finished: false });
  }

  undo() {
    const context = this.review.undo();
    if (context) this.select(context.from);
  }

  redo() {
    const context = this.review.redo();
    if (context) this.select(context.to);
  }

  #targets(forAll) {
    if (!(forAll || this.forAll)) return [this.selected];
    const targets = this.likeMentions;
    if (targets.length > 1) remark(`Applied to ${count(targets.length, "mention")} of “${this.selected.form}”.`);
    return targets;
  }

  #decide(verdict, forAll) {
    if (!this.selected || this.isDraft) return;
    const targets = this.#targets(forAll);
    const decided = new Set(targets.map((name) => name.key));
    const next = this.#following(
      1,
      this.shown.filter((name) => isPending(name) && !decided.has(name.key)),
      this.order,
    );
    this.#edit(targets.flatMap(verdict), next);
  }

  #edit(names, to) {
    const from = this.selected;
    this.#selected = to;
    this.review.edit(names, { from, to });
    this.select(to);
  }

  #following(direction, names, order) {
    const compare = order === "doubt" ? leastCertainFirst : inTextOrder;
    const sorted = names.toSorted(compare);
    const current = this.selected;
    if (direction < 0) return (current && sorted.findLast((name) => compare(name, current) < 0)) || sorted.at(-1);
    return (current && sorted.find((name) => compare(name, current) > 0)) || sorted[0];
  }

  #update() {
    const { names } = this.review;
    const isHidden = (name) => isPending(name) && (name.confidence ?? 1) < this.threshold;
    this.shown = names.filter((name) => !isHidden(name));
    this.hidden = names.filter(isHidden);
    if (this.selected && isHidden(this.selected)) this.#selected = null;
    // A label keeps its place and its key when its last name goes.
    const others = new Set([...(this.labels ?? []), ...[...new Set(names.map((name) => name.label))].sort()]);
    this.descriptions = setup.values().types;
    this.labels = [...new Set([...Object.keys(this.descriptions), ...others])];
    this.hues = hues(this.labels);
    this.dispatchEvent(new Event("change"));
  }
}
