// Ranges of a text: where their edges may lie, and where the same words stand again.

const graphemes = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const words = new Intl.Segmenter(undefined, { granularity: "word" });
const REACH = 200;
const BROKEN_WORD = /¬\s*|\u00ad\s*|[-⸗]\s*[\r\n]\s*(?=\p{Ll})/gu;
const WORD_CHARACTER = "[[\\p{L}\\p{N}\\p{M}]--[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]]";
const INSIDE_WORD = new RegExp(`(?<=${WORD_CHARACTER})(?=${WORD_CHARACTER})`, "vy");

/** A name on one line, with broken words joined. */
export function tidy(text) {
  return text.replace(BROKEN_WORD, "").replace(/\s+/g, " ").normalize();
}

export const overlap = (first, second) => first.start < second.end && second.start < first.end;

/** The visible words or characters near a position. */
function unitsNear(text, position, byWord) {
  const offset = Math.max(position - REACH, 0);
  const segments = [...(byWord ? words : graphemes).segment(text.slice(offset, position + REACH))];
  return segments
    .filter((unit) => (byWord ? unit.isWordLike : unit.segment.trim()))
    .map(({ index, segment }) => ({ start: offset + index, end: offset + index + segment.length }));
}

/** The range with its "start" or "end" moved by one word or character, or null if nothing would be left. */
export function moved(text, range, edge, direction, byWord) {
  const places = unitsNear(text, range[edge], byWord).map((unit) => unit[edge]);
  const place = direction > 0 ? places.find((at) => at > range[edge]) : places.findLast((at) => at < range[edge]);
  const result = { start: range.start, end: range.end, [edge]: place };
  return result.start < result.end ? result : null;
}

/** The range on whole characters and without white space around it, or null if it is blank. */
export function trimmed(text, range) {
  const start = unitsNear(text, range.start, false).find((unit) => unit.end > range.start)?.start;
  const end = unitsNear(text, range.end, false).findLast((unit) => unit.start < range.end)?.end;
  return start < end ? { start, end } : null;
}

function pattern(phrase, flags) {
  return new RegExp(
    phrase
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(/\s+/g, "\\s+"),
    flags,
  );
}

const rangeOf = (match) => ({ start: match.index, end: match.index + match[0].length });

/** Every place where the phrase stands as whole words. */
export function occurrences(text, phrase) {
  if (!phrase.trim()) return [];
  const isInsideWord = (position) => {
    INSIDE_WORD.lastIndex = position;
    return INSIDE_WORD.test(text);
  };
  return Array.from(text.matchAll(pattern(phrase, "gu")), rangeOf).filter(
    ({ start, end }) => !isInsideWord(start) && !isInsideWord(end),
  );
}

/** The next place after `position` with these letters in any case, going round at the end. */
export function search(text, phrase, position) {
  const found = Array.from(text.matchAll(pattern(phrase, "giu")), rangeOf);
  return found.find((range) => range.start > position) ?? found[0];
}
