import type { Family, FormDefinition, InstructionDefinition } from "../definition.ts";
import { WORD } from "./sets.ts";

const SCALAR_VIDEO = "2.0 sm_20";
const PART = "b0|b1|b2|b3|h0|h1";
const TYPES = `${WORD}.${WORD}.${WORD}`;
const COMPARED = `${WORD}.${WORD}.eq|ne|lt|le|gt|ge`;
const SIMD = {
  2: { parts: "half-words", mask: "h10|h0|h1", selector: "hxy" },
  4: { parts: "bytes", mask: "b3210|b0|b1|b10|b2|b20|b21|b210|b3|b30|b31|b310|b32|b320|b321", selector: "bxyzw" },
};

/** Plain, with a second operation on c, and merged into c. `types` are those of d, a and b. */
function scalar(head: string, summary: string, [d, a, b] = ["1", "2", "3"]): InstructionDefinition {
  const sources = `a{.${PART}}:${a}, b{.${PART}}:${b}`;
  const forms: FormDefinition[] = [
    `${head} d:${d}, ${sources}`,
    `${head}.add|min|max d:${d}, ${sources}, c:${d}`,
    `${head} d.${PART}:${d}, ${sources}, c:${d}`,
  ];
  return { summary, since: SCALAR_VIDEO, forms };
}

function simd(name: string, verb: string, lanes: 2 | 4): [string, InstructionDefinition] {
  const { parts, mask, selector } = SIMD[lanes];
  const isComparison = name === "vset";
  const [d, a, b] = isComparison ? ["u32", "1", "2"] : ["1", "2", "3"];
  const modifiers = isComparison ? `${COMPARED}{.add}` : `${TYPES}{.sat|add}`;
  const form = `${name}${lanes}.${modifiers} d{.${mask}}:${d}, =a{.${selector}}:${a}, =b{.${selector}}:${b}, =c:${d}`;
  return [name + lanes, { summary: `${verb} ${lanes} pairs of ${parts} at once.`, since: "3.0 sm_30", forms: [form] }];
}

const VERBS = {
  vadd: "Adds",
  vsub: "Subtracts",
  vabsdiff: "Takes the distance between",
  vmin: "Picks the smaller of",
  vmax: "Picks the larger of",
};
const SIMD_VERBS = Object.entries({ ...VERBS, vavrg: "Averages", vset: "Compares" });

export const VIDEO: Family = {
  title: "Video",
  instructions: {
    ...Object.fromEntries(
      Object.entries(VERBS).map(([name, verb]) => [
        name,
        scalar(`${name}.${TYPES}{.sat}`, `${verb} parts of two words.`),
      ]),
    ),
    vshl: scalar(`vshl.${WORD}.${WORD}.u32{.sat}.clamp|wrap`, "Shifts part of a word left."),
    vshr: scalar(`vshr.${WORD}.${WORD}.u32{.sat}.clamp|wrap`, "Shifts part of a word right."),
    vmad: {
      summary: "Multiplies parts of two words, adds c, and scales the sum.",
      since: SCALAR_VIDEO,
      forms: [
        `vmad.${TYPES}{.sat}{.shr7|shr15} d, -a{.${PART}}:2, -b{.${PART}}:3, -c`,
        `vmad.${TYPES}.po{.sat}{.shr7|shr15} d, a{.${PART}}:2, b{.${PART}}:3, c`,
      ],
    },
    vset: scalar(`vset.${COMPARED}`, "Compares parts of two words.", ["u32", "1", "2"]),
    ...Object.fromEntries(SIMD_VERBS.flatMap(([name, verb]) => [simd(name, verb, 2), simd(name, verb, 4)])),
  },
};
