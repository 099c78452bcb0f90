// The user's files and their documents, as the server lists them.

import { call, form } from "./api.js";
import { setup } from "./setup.js";

/** Fires "change". */
class Library extends EventTarget {
  files = [];
  documents = [];

  async load() {
    this.#show(await call("GET", "workbench/files"));
  }

  async add(file, format = "") {
    const profile = setup.profile();
    const fields = { file, from: format, profile: typeof profile === "string" ? profile : JSON.stringify(profile) };
    const added = await call("POST", "workbench/files", form(fields));
    this.#show([...this.files, added]);
    return added;
  }

  async delete(file) {
    await call("DELETE", `workbench/files/${file.id}`);
    this.#show(this.files.filter((other) => other.id !== file.id));
  }

  find(id) {
    return this.documents.find((listed) => listed.id === id);
  }

  #show(files) {
    // A view may hold on to a document's entry, so each keeps its identity.
    const known = new Map(this.documents.map((listed) => [listed.id, listed]));
    for (const file of files) {
      file.documents = file.documents.map((listed) => Object.assign(known.get(listed.id) ?? {}, listed, { file }));
    }
    this.files = files;
    this.documents = files.flatMap((file) => file.documents);
    this.dispatchEvent(new Event("change"));
  }
}

export const library = new Library();
export const titleOf = ({ heading }) => heading.title || heading.name;
export const addressOf = (listed) => `#/documents/${listed.id}`;
