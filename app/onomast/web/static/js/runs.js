// The runs of a model. They go on while the user turns to other documents.

import { lines } from "./api.js";
import { library, titleOf } from "./library.js";
import { problem } from "./notices.js";
import { setup } from "./setup.js";

// A browser opens six connections to a server, and corrections need some of them.
const AT_ONCE = 3;

/** Fires "step" with a document's id whenever its run begins, advances or ends. */
class Runs extends EventTarget {
  active = new Map();
  waiting = new Map();

  has(id) {
    return this.active.has(id) || this.waiting.has(id);
  }

  get size() {
    return this.active.size + this.waiting.size;
  }

  start(ids) {
    for (const id of ids) if (!this.has(id)) this.waiting.set(id, setup.request);
    this.#proceed();
    this.#announce(ids[0]);
  }

  cancel(ids = [...this.waiting.keys(), ...this.active.keys()]) {
    for (const id of ids) {
      this.waiting.delete(id);
      this.active.get(id)?.controller.abort();
    }
    this.#announce(ids[0]);
  }

  #proceed() {
    for (const [id, request] of this.waiting) {
      if (this.active.size >= AT_ONCE) return;
      this.waiting.delete(id);
      this.#run(id, request);
    }
  }

  async #run(id, request) {
    const run = { share: 0, controller: new AbortController() };
    const title = titleOf(library.find(id));
    this.active.set(id, run);
    this.#announce(id);
    try {
      for await (const step of lines(`workbench/documents/${id}/run`, request, run.controller.signal)) {
        if (step.error) throw new Error(step.error);
        run.share = step.share;
        Object.assign(library.find(id) ?? {}, { progress: step.progress });
        this.#announce(id);
      }
      if (run.share < 1) throw new Error("The server broke off. Check that it is running, then try again.");
    } catch (error) {
      if (error.name !== "AbortError") {
        this.waiting.clear(); // the others would fail alike
        problem(`The search in “${title}” stopped. ${error.message}`);
      }
    }
    this.active.delete(id);
    this.#proceed();
    this.#announce(id);
  }

  #announce(id) {
    this.dispatchEvent(new CustomEvent("step", { detail: id }));
  }
}

export const runs = new Runs();
