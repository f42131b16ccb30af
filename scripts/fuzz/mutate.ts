// Mutations of bytes, of text by tokens and lines, and of JSON by values.

import type { Random } from "../../tests/support/random-kernels/random.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

const NUMBERS = words(`
  0 1 2 3 4 5 7 8 15 16 17 31 32 33 63 64 65 127 128 255 256 1023 1024 65535 65536 16777216 -1 -4 -129
  2147483647 2147483648 4294967295 4294967296 68719476735 9007199254740993 18446744073709551615 1e400 0.5 0f7FC00000`);
const NAMES = words("__proto__ constructor toString hasOwnProperty length then _ WARP_SZ %tid %clock64 %laneid");
const PUNCTUATION = words(`{ } ( ) [ ] [] , ; : | ! - + < > = @ . " ' \\ /* // # % ::`);

/** PTX types, spaces and other modifiers that can often stand in for one another. */
const FAMILIES = [
  ".b8 .u8 .s8 .b16 .u16 .s16 .f16 .bf16 .b32 .u32 .s32 .f32 .f16x2 .b64 .u64 .s64 .f64 .b128 .pred",
  ".b32 .u32 .s32 .f32",
  ".b64 .u64 .s64 .f64",
  ".global .shared .local .const .param .reg .shared::cluster",
  ".rn .rz .rm .rp .rni .rzi .approx .full .ftz .sat",
  ".v2 .v4 .v8",
  ".x .y .z .w",
  ".lo .hi .wide",
  ".entry .func",
  ".visible .extern .weak .common",
  "sm_10 sm_13 sm_20 sm_35 sm_60 sm_70 sm_80 sm_90 sm_90a sm_100a sm_120",
].map(words);

const TOKEN = /\s+|\d[\w.]*|[.%]?[\w$]+(?:::\w+)*|./gs;

type Edit = (pieces: string[], random: Random, donor: readonly string[]) => void;

/** Replaces one of the tokens that `pattern` matches. */
function replacing(pattern: RegExp, replace: (token: string, all: readonly string[], random: Random) => string): Edit {
  return (tokens, random) => {
    const places = [...tokens.keys()].filter((index) => pattern.test(tokens[index]));
    if (places.length === 0) return;
    const place = random.pick(places);
    tokens[place] = replace(tokens[place], tokens, random);
  };
}

const stemOf = (name: string): string => name.replace(/\d+$/, "");

function kinOf(token: string, all: readonly string[], random: Random): string {
  return random.pick(all.filter((other) => stemOf(other) === stemOf(token)));
}

function relativeOf(token: string, all: readonly string[], random: Random): string {
  const families = FAMILIES.filter((family) => family.includes(token));
  return random.pick(families.length > 0 ? random.pick(families) : all.filter((other) => other[0] === token[0]));
}

const rename: Edit = (tokens, random) => {
  const old = random.pick(tokens.filter((token) => /^[.\w$]/.test(token)));
  if (old === undefined) return;
  const name = old.startsWith(".") ? relativeOf(old, tokens, random) : random.pick(NAMES);
  for (const index of tokens.keys()) if (tokens[index] === old) tokens[index] = name;
};

const ANY_EDITS: readonly Edit[] = [
  (pieces, random) => void pieces.splice(random.below(pieces.length), 1),
  (pieces, random) => void pieces.splice(random.below(pieces.length), 0, random.pick(pieces) ?? ""),
  (pieces, random, donor) => void pieces.splice(random.below(pieces.length), random.below(2), random.pick(donor)),
  (pieces, random) =>
    void pieces.splice(random.below(pieces.length), 0, ...pieces.splice(random.below(pieces.length), 1)),
  (pieces, random) => {
    const place = random.below(pieces.length);
    pieces[place] = (pieces[place] ?? "").repeat(random.pick([2, 3, 40]));
  },
];

/** These tend to leave PTX legal, and so reach the emulator. */
const GENTLE_EDITS: readonly Edit[] = [
  replacing(/^\d/, (_token, _all, random) => random.pick(NUMBERS)),
  replacing(/^\d+$/, (token, _all, random) => String(Number(token) + random.below(9) - 4)),
  replacing(/^[%$\w].*\d$/, kinOf),
  replacing(/^%/, (_token, _all, random) => random.pick(random.chance(0.7) ? NUMBERS : NAMES)),
  replacing(/^(\.\w|sm_)/, relativeOf),
  replacing(/^\]$/, (_token, _all, random) => `+${random.pick(NUMBERS)}]`),
  rename,
];

const ROUGH_EDITS: readonly Edit[] = [
  ...ANY_EDITS,
  replacing(/./, (token, _all, random) => random.pick(PUNCTUATION).repeat(random.pick([1, 1, 1, 3000])) + token),
  replacing(/^\w/, (_token, _all, random) => random.pick(NAMES)),
  replacing(/^\.\w/, (token, _all, random) => `${token}.${random.pick(NAMES)}`),
];

const tokensOf = (text: string): string[] => text.match(TOKEN) ?? [""];
const linesOf = (text: string): string[] => text.split(/(?<=\n)/);

/** One edit mostly, and sometimes a few. `donor` is another text to take pieces from. */
export function mutateText(text: string, donor: string, random: Random): string {
  const [split, edits] = random.pick([
    [tokensOf, GENTLE_EDITS],
    [tokensOf, GENTLE_EDITS],
    [tokensOf, GENTLE_EDITS],
    [linesOf, ANY_EDITS],
    [linesOf, ANY_EDITS],
    [tokensOf, ROUGH_EDITS],
  ] as const);
  const pieces = split(text);
  random.pick(edits)(pieces, random, split(donor));
  return random.chance(0.45) ? mutateText(pieces.join(""), donor, random) : pieces.join("");
}

const BYTE_ORDER_MARKS = [
  [0xef, 0xbb, 0xbf],
  [0xff, 0xfe],
  [0xfe, 0xff],
];

export function mutateBytes(original: Uint8Array, random: Random): Uint8Array {
  const bytes = [...original];
  do {
    const place = random.below(random.chance(0.3) ? 16 : bytes.length);
    const byte = random.chance(0.5) ? random.below(256) : random.pick([0, 0x0a, 0x0d, 0x1a, 0x7f, 0x80, 0xff]);
    random.pick([
      () => bytes.splice(place, 1, byte),
      () => bytes.splice(place, 0, byte),
      () => bytes.splice(place, 1 + random.below(8)),
      () => bytes.splice(place),
      () => bytes.unshift(...random.pick(BYTE_ORDER_MARKS)),
    ])();
  } while (random.chance(0.5));
  return Uint8Array.from(bytes);
}

const JSON_VALUES: readonly unknown[] = [null, true, false, "", [], {}, [[]], "NaN", "0x10", ...NAMES];

/** Every member of every object, and the first few of every array. */
function membersOf(value: unknown): { parent: Record<string, unknown>; key: string }[] {
  if (typeof value !== "object" || value === null) return [];
  const parent = value as Record<string, unknown>;
  const keys = Object.keys(parent).slice(0, Array.isArray(value) ? 6 : undefined);
  return keys.flatMap((key) => [{ parent, key }, ...membersOf(parent[key])]);
}

/** Changes, drops, renames or grafts members, and leaves the text well-formed. */
export function mutateJson(original: unknown, donor: unknown, random: Random): string {
  const value = structuredClone(original);
  do {
    const members = membersOf(value);
    if (members.length === 0) break;
    const { parent, key } = random.pick(members);
    const given = random.pick(membersOf(donor));
    const graft = structuredClone(given.parent[given.key]);
    // Plain assignment to __proto__ would add no member.
    const set = (name: string, member: unknown): boolean =>
      Reflect.defineProperty(parent, name, { value: member, enumerable: true, configurable: true });
    random.pick([
      () => set(key, Number(random.pick(NUMBERS))),
      () => set(key, structuredClone(random.pick(JSON_VALUES))),
      () => set(key, graft),
      () => set(given.key, graft),
      () => Array.isArray(parent) || set(random.pick(NAMES), structuredClone(parent[key])),
      () => Reflect.deleteProperty(parent, key),
    ])();
  } while (random.chance(0.3));
  return JSON.stringify(value);
}
