// Browsers may refuse storage, or run out of it. The page then works on, and only forgets at a reload.

type Area = "localStorage" | "sessionStorage";

export function recall(area: Area, key: string): unknown {
  try {
    return JSON.parse(window[area].getItem(`ptxkit.${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(area: Area, key: string, value: unknown): void {
  try {
    window[area].setItem(`ptxkit.${key}`, JSON.stringify(value ?? null));
  } catch {
    // See above.
  }
}
