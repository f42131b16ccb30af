import type { CheckedFunction, Label, Parameter, Register, Variable } from "../checked.ts";

/** What a label before `.branchtargets`, `.calltargets` or `.callprototype` names. */
export type TargetList =
  | { readonly kind: "branchtargets"; readonly labels: readonly Label[] }
  | { readonly kind: "calltargets"; readonly signatures: readonly Signature[] };

export interface Signature {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly results: readonly Parameter[];
}

/** "broken" stands for a declaration that had an error, so that its uses stay quiet. */
export type Entity = Register | Variable | CheckedFunction | TargetList | { readonly kind: "label" | "broken" };

/** `%r<9>`: its members come into being as they are used. */
interface Pattern {
  readonly count: number;
  readonly create: (name: string) => Entity;
}

const isDigit = (code: number): boolean => code >= 48 && code <= 57;

/** Splits `%r12` into `%r` and 12. */
export function splitNumber(name: string): [stem: string, index: number] {
  let end = name.length;
  while (isDigit(name.charCodeAt(end - 1))) end--;
  return [name.slice(0, end), end === name.length ? Number.NaN : Number(name.slice(end))];
}

export class Scope {
  /** Known on entry to the block, since a branch may go forward. */
  readonly labels = new Map<string, { name: string; index: number }>();
  private readonly entities = new Map<string, Entity>();
  private readonly patterns = new Map<string, Pattern>();
  /** For each stem, the lowest number that a single declaration has put after it. */
  private readonly lowestIndices = new Map<string, number>();

  constructor(readonly parent?: Scope) {}

  lookup(name: string): Entity | undefined {
    return this.own(name) ?? this.parent?.lookup(name);
  }

  label(name: string): Label | undefined {
    return this.labels.get(name) ?? this.parent?.label(name);
  }

  own(name: string): Entity | undefined {
    const entity = this.entities.get(name);
    if (entity || this.patterns.size === 0) return entity;
    const [stem, index] = splitNumber(name);
    const pattern = this.patterns.get(stem);
    if (!pattern || !(index < pattern.count)) return undefined;
    // `%r01` is `%r1`.
    const canonical = stem + index;
    const member = this.entities.get(canonical) ?? pattern.create(canonical);
    this.entities.set(canonical, member);
    return member;
  }

  define(name: string, entity: Entity): void {
    this.entities.set(name, entity);
    const [stem, index] = splitNumber(name);
    if (index < (this.lowestIndices.get(stem) ?? Number.POSITIVE_INFINITY)) this.lowestIndices.set(stem, index);
  }

  /** False when one of its names is taken. */
  definePattern(stem: string, pattern: Pattern): boolean {
    if (this.patterns.has(stem) || (this.lowestIndices.get(stem) ?? pattern.count) < pattern.count) return false;
    this.patterns.set(stem, pattern);
    return true;
  }

  patternCount(stem: string): number | undefined {
    return this.patterns.get(stem)?.count ?? this.parent?.patternCount(stem);
  }

  *visibleNames(what: "entities" | "labels"): Iterable<string> {
    for (let scope: Scope | undefined = this; scope; scope = scope.parent) yield* scope[what].keys();
  }
}
