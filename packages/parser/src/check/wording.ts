const LONGEST_COMPARED = 64;
const MOST_COMPARED = 2000;

/** "a", "a or b", "a, b or c". */
export function listOf(items: readonly string[], conjunction = "or"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "; did you mean X?" for the closest candidate, or nothing when none is close. */
export function didYouMean(word: string, candidates: Iterable<string>, prefix = ""): string {
  if (word.length > LONGEST_COMPARED) return "";
  let best: string | undefined;
  let bestDistance = word.length < 2 ? 1 : word.length < 6 ? 2 : 3;
  let compared = 0;
  for (const candidate of candidates) {
    if (++compared > MOST_COMPARED) break;
    if (candidate === word || Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best === undefined ? "" : `; did you mean ${prefix}${best}?`;
}

/** Swapping two neighbours counts as one edit. */
function editDistance(a: string, b: string): number {
  let earlier: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        row[j] = Math.min(row[j], earlier[j - 2] + 1);
    }
    [earlier, previous] = [previous, row];
  }
  return previous[b.length];
}
