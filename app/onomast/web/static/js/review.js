// One document's review. An edit shows at once, and is then saved in its turn.

import { call } from "./api.js";
import { inTextOrder, isPending, keyOf } from "./names.js";
import { problem } from "./notices.js";
import { Offsets } from "./offsets.js";
import { tidy } from "./words.js";

const RETRY_MILLISECONDS = 3000;
const CONFLICT =
  "That name was corrected in another tab or by somebody else, so your change was not saved. " +
  "You now see their version: change it again if you disagree.";

const unsaved = new Set();

export const hasUnsavedEdits = () => unsaved.size > 0;

/** Resolves once every edit has reached the server, and fails while it cannot be reached. */
export async function allSaved() {
  if ([...unsaved].some((review) => review.failure)) {
    throw new Error("Your last corrections are not saved yet. Check that the server is running, then try again.");
  }
  await Promise.all([...unsaved].map((review) => review.idle));
}

/** Fires "change" for the names, and "sync" for the state of saving. */
export class Review extends EventTarget {
  names = [];
  failure = null;
  idle = Promise.resolve();
  undoable = [];
  redoable = [];
  #byKey = new Map();
  #waiting = [];
  #version;
  #isStale = false;
  #isSyncing = false;

  static async open(id) {
    const kept = [...unsaved].find((review) => review.id === id);
    if (kept) return kept;
    const path = `workbench/documents/${id}`;
    const [{ text }, state] = await Promise.all([call("GET", path), call("GET", `${path}/review`)]);
    return new Review(id, text, state);
  }

  constructor(id, text, state) {
    super();
    this.id = id;
    this.path = `workbench/documents/${id}`;
    this.text = text;
    this.offsets = new Offsets(text);
    this.#adopt(state);
  }

  get isSaved() {
    return !this.#waiting.length;
  }

  get hasRun() {
    return Object.keys(this.run).length > 0;
  }

  get isComplete() {
    return this.finished && !this.names.some(isPending);
  }

  find(name) {
    return this.#byKey.get(keyOf(name));
  }

  /** `context` comes back from `undo` and `redo`. */
  edit(names, { finished = this.finished, ...context } = {}) {
    const latest = new Map(names.map((name) => [keyOf(name), name]));
    const pairs = [...latest.values()]
      .map(({ start, end, label, verdict, ref }) => {
        const absent = { start, end, label, author: "reviewer", verdict: "open", confidence: null, ref: null };
        const before = this.find(absent) ?? this.#named(absent);
        return { before, after: { ...before, verdict, ref } };
      })
      .filter(({ before, after }) => before.verdict !== after.verdict || before.ref !== after.ref);
    if (!pairs.length && finished === this.finished) return;
    const action = { pairs, finished: { before: this.finished, after: finished }, context };
    this.undoable.push(action);
    this.redoable = [];
    this.#do(action);
  }

  undo() {
    const action = this.undoable.pop();
    if (!action) return null;
    const reversed = ({ before, after }) => ({ before: after, after: before });
    this.redoable.push(action);
    this.#do({ pairs: action.pairs.map(reversed), finished: reversed(action.finished), undoes: action });
    return action.context;
  }

  redo() {
    const action = this.redoable.pop();
    if (!action) return null;
    this.undoable.push(action);
    this.#do(action);
    return action.context;
  }

  /** Fetches what a run or another tab has changed. */
  refresh() {
    this.#isStale = true;
    return this.#sync();
  }

  #named(name) {
    return { ...name, key: keyOf(name), form: tidy(this.text.slice(name.start, name.end)) };
  }

  #adopt(state) {
    const inUnits = (range) => ({ ...range, ...this.offsets.toUnits(range) });
    this.#byKey = new Map(state.names.map((name) => this.#named(inUnits(name))).map((name) => [name.key, name]));
    this.#version = state.version;
    this.unprocessed = state.unprocessed.map(inUnits);
    this.unplaced = state.unplaced;
    this.run = state.run;
    this.finished = state.finished;
    this.#apply(this.#waiting);
  }

  #apply(actions) {
    for (const { pairs, finished } of actions) {
      for (const { after } of pairs) {
        if (after.author === "reviewer" && after.verdict === "open") this.#byKey.delete(after.key);
        else this.#byKey.set(after.key, after);
      }
      if (finished.after !== finished.before) this.finished = finished.after;
    }
    this.names = [...this.#byKey.values()].filter((name) => name.verdict !== "replaced").sort(inTextOrder);
  }

  #do(action) {
    this.#waiting.push(action);
    unsaved.add(this);
    this.#apply([action]);
    this.#sync();
    this.dispatchEvent(new Event("change"));
  }

  /** One request at a time, so that no answer is older than an edit that has been saved. */
  #sync() {
    if (!this.#isSyncing) this.idle = this.#workThrough();
    return this.idle;
  }

  async #workThrough() {
    this.#isSyncing = true;
    while (this.#waiting.length || this.#isStale) {
      try {
        await (this.#waiting.length ? this.#save(this.#waiting[0]) : this.#load());
        this.failure = null;
      } catch (error) {
        await this.#recover(error);
      }
      if (this.isSaved) unsaved.delete(this);
      this.dispatchEvent(new Event("sync"));
    }
    this.#isSyncing = false;
  }

  async #load() {
    this.#isStale = false;
    const state = await call("GET", `${this.path}/review`);
    if (state.version === this.#version) return;
    this.#adopt(state);
    this.dispatchEvent(new Event("change"));
  }

  async #save({ pairs, finished }) {
    const standing = ({ verdict, ref }) => ({ verdict, ref });
    const changes = pairs.map(({ before, after }) => ({
      ...this.offsets.toPoints(after),
      label: after.label,
      before: standing(before),
      after: standing(after),
    }));
    const body = { changes, finished: finished.after === finished.before ? null : finished.after };
    const { version } = await call("PATCH", `${this.path}/review`, body);
    this.#waiting.shift();
    if (version === this.#version + 1) this.#version = version;
    else this.#isStale = true;
  }

  async #recover(error) {
    const mayPass = [0, 401, 429].includes(error.status) || error.status >= 500;
    if (this.isSaved) {
      if (!mayPass) problem(error.message);
    } else if (mayPass) {
      this.failure = error.message;
      this.dispatchEvent(new Event("sync"));
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    } else {
      const refused = this.#waiting.shift();
      const isOther = (action) => action !== (refused.undoes ?? refused);
      [this.undoable, this.redoable] = [this.undoable.filter(isOther), this.redoable.filter(isOther)];
      [this.#version, this.#isStale, this.failure] = [NaN, true, null];
      problem(error.status === 409 ? CONFLICT : `Your change was not saved. ${error.message}`);
    }
  }
}
