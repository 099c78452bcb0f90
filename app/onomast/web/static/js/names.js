// What can be said about a name, and the edits that a reviewer makes. An edit lists the names as they are to become.

import { bisect } from "./offsets.js";
import { occurrences } from "./words.js";

export const keyOf = ({ start, end, label }) => `${start} ${end} ${label}`;
export const stands = (name) => name.verdict === "open" || name.verdict === "accepted";
export const isPending = (name) => name.verdict === "open" && name.author === "model";
export const inTextOrder = (a, b) => a.start - b.start || b.end - a.end || (a.label > b.label) - (a.label < b.label);

/** How a name is shown: "pending", "marked" (by the file), "accepted", "rejected" or "draft". */
export function stateOf(name) {
  if (name.verdict !== "open") return name.verdict;
  return isPending(name) ? "pending" : "marked";
}

const USUAL_HUES = [
  [/^PERS?(ON)?$/, 0],
  [/^(LOC(ATION)?|PLACE|ORT|GPE)$/, 1],
  [/^ORG(ANI[SZ]ATION)?$/, 2],
];
const OTHER_HUES = 4;

/** A colour for each label: always the same one for persons, places and organisations. */
export function hues(labels) {
  let others = 0;
  const hueOf = (label) => USUAL_HUES.find(([usual]) => usual.test(label))?.[1] ?? 3 + (others++ % OTHER_HUES);
  return new Map(labels.map((label) => [label, hueOf(label)]));
}

export const accepted = (name) => [{ ...name, verdict: "accepted" }];
export const rejected = (name) => [{ ...name, verdict: "rejected" }];
export const linked = (name, ref) => [{ ...name, verdict: "accepted", ref }];
export const added = ({ start, end }, label, ref = null) => [{ start, end, label, verdict: "accepted", ref }];

/** A reviewer's own name that is made "open" ceases to exist. */
const replaced = (name) => ({ ...name, verdict: name.author === "reviewer" ? "open" : "replaced" });

/** The link does not outlast a change of type: it points to a person, say, and the name is a place now. */
export function retyped(name, label) {
  return label === name.label ? accepted(name) : [replaced(name), ...added(name, label)];
}

export function resized(name, range) {
  return [replaced(name), ...added(range, name.label, name.ref)];
}

/** The name with those of the same words and type, except where the reviewer has decided otherwise. */
export function likeMentions(names, name) {
  return names.filter(
    (other) =>
      other.form === name.form &&
      other.label === name.label &&
      (other.verdict === "open" || other.verdict === name.verdict),
  );
}

/** The other places where these words stand outside every name, rejected ones included. `names` are in text order. */
export function unmarkedMentions(text, names, name) {
  let furthest = 0;
  const reach = names.map((other) => (furthest = Math.max(furthest, other.end)));
  const isFree = ({ start, end }) => !(names[bisect(names.length, (index) => reach[index] > start)]?.start < end);
  return occurrences(text, name.form).filter((range) => range.start !== name.start && isFree(range));
}
