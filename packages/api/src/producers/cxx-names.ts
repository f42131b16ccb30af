// Enough of the Itanium C++ ABI's mangling to find a kernel or a variable by the name in its source.

import { CudaException, describeValue, invalidValue } from "@ptxkit/backend";

const BUILTIN_TYPES = new Map(
  Object.entries({
    v: "void",
    b: "bool",
    c: "char",
    a: "signed char",
    h: "unsigned char",
    s: "short",
    t: "unsigned short",
    i: "int",
    j: "unsigned int",
    l: "long",
    m: "unsigned long",
    x: "long long",
    y: "unsigned long long",
    f: "float",
    d: "double",
  }),
);

/** Stands for template arguments in a form that is not read here. */
const UNREAD_ARGUMENTS = "<…>";
const MAX_NESTING = 32;
const MAX_LISTED = 20;

/** Reads from the start of a mangled name. A method gives undefined for what it does not know. */
class NameReader {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** Up to the parameter types, which are not needed. */
  symbol(): string | undefined {
    if (!this.#take(/_Z/y)) return undefined;
    const scoped = this.#take(/N/y) ? this.#scopes() : this.#identifier();
    if (!scoped) return undefined;
    return this.#take(/I/y) ? scoped + (this.#templateArguments(0) ?? UNREAD_ARGUMENTS) : scoped;
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  /** A length and that many characters, after the mark of internal linkage if there is one. */
  #counted(): string | undefined {
    const length = Number(this.#take(/L?(\d+)/y)?.[1]);
    if (!(length <= this.#text.length - this.#at)) return undefined;
    this.#at += length;
    return this.#text.slice(this.#at - length, this.#at);
  }

  #identifier(): string | undefined {
    const name = this.#counted();
    // ABI tags, in which Numba keeps its compiler flags.
    while (name && this.#take(/B/y)) this.#counted();
    return name;
  }

  #scopes(): string {
    const names: string[] = [];
    for (let name = this.#identifier(); name; name = this.#identifier()) names.push(name);
    return names.filter((name) => !/^_(GLOBAL__N|INTERNAL)_/.test(name)).join("::");
  }

  #templateArguments(depth: number): string | undefined {
    const items: string[] = [];
    while (!this.#take(/E/y)) {
      const item = this.#literal() ?? this.#type(depth + 1);
      if (item === undefined) return undefined;
      items.push(item);
    }
    return `<${items.join(", ")}>`;
  }

  #literal(): string | undefined {
    const match = this.#take(/L([a-z])(n?)(\d+)E/y);
    if (!match) return undefined;
    const [, type, minus, digits] = match;
    return type === "b" ? String(digits !== "0") : (minus && "-") + digits;
  }

  #type(depth: number): string | undefined {
    if (depth > MAX_NESTING) return undefined;
    const letter = this.#take(/[a-zPKN]/y)?.[0];
    if (letter === "P" || letter === "K") {
      const inner = this.#type(depth + 1);
      return inner && (letter === "P" ? `${inner}*` : `const ${inner}`);
    }
    if (letter && letter !== "N") return BUILTIN_TYPES.get(letter);
    const name = letter ? this.#scopes() : this.#identifier();
    const templateArguments = name && this.#take(/I/y) ? this.#templateArguments(depth) : "";
    if (!name || templateArguments === undefined || (letter && !this.#take(/E/y))) return undefined;
    return name + templateArguments;
  }
}

/** "scan::blocks" or "fft<8>" for a mangled name, and any other name as it is. */
export function readableName(name: string): string {
  return new NameReader(name).symbol() ?? name;
}

/** "unsigned" and "unsigned int" are one type, and spaces say nothing. */
function normalize(name: string): string {
  return name.replaceAll("unsigned int", "unsigned").replace(/\s/g, "");
}

function describeAll(items: readonly { readonly name: string }[]): string {
  const lines = items.slice(0, MAX_LISTED).map(({ name }) => {
    const readable = readableName(name);
    return readable === name ? `\n  ${name}` : `\n  ${readable}  (${name})`;
  });
  return lines.join("") + (items.length > MAX_LISTED ? `\n  … and ${items.length - MAX_LISTED} more` : "");
}

/** By the exact name, else by the C++ name, from which namespaces and template arguments may be left out. */
export function findByName<Item extends { readonly name: string }>(
  wanted: string,
  items: readonly Item[],
  noun: string,
): Item {
  if (typeof wanted !== "string")
    throw invalidValue(`the ${noun}'s name must be a string; got ${describeValue(wanted)}`);
  const exact = items.find(({ name }) => name === wanted);
  if (exact) return exact;

  const query = normalize(wanted);
  const spell = ({ name }: Item) => {
    const readable = normalize(readableName(name));
    return query.includes("<") ? readable : readable.replace(/<.*/, "");
  };
  const qualified = items.filter((item) => spell(item) === query);
  const matches = qualified.length > 0 ? qualified : items.filter((item) => spell(item).endsWith(`::${query}`));
  if (matches.length === 1) return matches[0];

  const found = items.length > 0 ? `; it has:${describeAll(items)}` : ", nor any other";
  const message =
    matches.length > 1
      ? `${describeValue(wanted)} could be any of these; name one in full:${describeAll(matches)}`
      : `the module has no ${noun} ${describeValue(wanted)}${found}`;
  throw new CudaException("CUDA_ERROR_NOT_FOUND", message);
}
