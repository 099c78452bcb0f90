// The API counts code points and JavaScript counts UTF-16 units. The page works in units, and converts at the API.

/** The first index in 0..length for which `isPast` holds. It must hold for all later ones too. */
export function bisect(length, isPast) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class Offsets {
  #pairs;

  constructor(text) {
    this.#pairs = Array.from(text.matchAll(/[\ud800-\udbff]/g), (match) => match.index);
  }

  toUnits({ start, end }) {
    const convert = (point) => point + bisect(this.#pairs.length, (index) => this.#pairs[index] - index >= point);
    return { start: convert(start), end: convert(end) };
  }

  toPoints({ start, end }) {
    const convert = (unit) => unit - bisect(this.#pairs.length, (index) => this.#pairs[index] >= unit);
    return { start: convert(start), end: convert(end) };
  }
}
