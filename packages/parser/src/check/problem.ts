/** Why one statement is wrong. Thrown to abandon the statement; not an Error, whose stack would only cost time. */
export class Problem {
  constructor(
    readonly kind: string,
    readonly message: string,
    readonly offset: number,
  ) {}
}

/** The kind of a problem that only follows from one already reported. */
export const ECHO = "echo";

export function fail(kind: string, message: string, place: { readonly start: number }): never {
  throw new Problem(kind, message, place.start);
}
