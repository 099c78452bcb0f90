// The profile and the model that the user has chosen. The browser remembers them.

import { call } from "./api.js";

const STORED = "onomast.setup";
const WORDING = ["persona", "context", "types", "notes"];

/** Fires "change". A choice is a profile on offer (`base`), the user's `edits` to it, and a number of `examples`. */
class Setup extends EventTarget {
  async load() {
    [this.profiles, this.models] = await Promise.all([call("GET", "profiles"), call("GET", "models")]);
    const stored = JSON.parse(localStorage.getItem(STORED)) ?? {};
    const { base, edits = {}, examples = 0 } = stored.choice ?? {};
    this.choice = { base: (this.#offered(base) ?? this.profiles[0]).name, edits, examples };
    this.model = this.models.includes(stored.model) ? stored.model : this.models[0];
  }

  change({ choice = this.choice, model = this.model }) {
    Object.assign(this, { choice, model });
    localStorage.setItem(STORED, JSON.stringify({ choice, model }));
    this.dispatchEvent(new Event("change"));
  }

  get readsPrompt() {
    return !/^(tagger|spacy|flair)\b/.test(this.model);
  }

  /** What the routes that find names are told. */
  get request() {
    return { profile: this.profile(), model: this.model, examples: this.choice.examples };
  }

  /** The profile as the API takes it. */
  profile({ base, edits } = this.choice) {
    return Object.keys(edits).length ? { based_on: base, ...edits } : base;
  }

  /** The profile as the model reads it. */
  values({ base, edits } = this.choice) {
    const profile = this.#offered(base);
    return { ...inLanguage(profile, edits.language ?? profile.language), ...edits };
  }

  #offered(name) {
    return this.profiles.find((profile) => profile.name === name);
  }
}

export function inLanguage(profile, language) {
  const translated = profile.translations[language] ?? {};
  const wording = WORDING.map((key) => [key, translated[key]?.length ? translated[key] : profile[key]]);
  const types = Object.entries(profile.types).map(([label, own]) => [label, translated.types?.[label] ?? own]);
  const { tei, features } = profile;
  return { ...Object.fromEntries(wording), types: Object.fromEntries(types), language, tei, features };
}

export const setup = new Setup();
