// The case format, defined once: its types, its validation and its JSON Schema all come from here.

import { CHECK_KINDS } from "@ptxkit/backend";
import { ELEMENT_TYPE_NAMES, type ElementType } from "../data/elements.ts";
import {
  anything,
  boolean,
  documented,
  either,
  having,
  type Infer,
  integer,
  type JsonSchema,
  list,
  named,
  number,
  object,
  oneOf,
  reference,
  type Shape,
  string,
} from "./shape.ts";

const element = either('a number, an integer in a string, "nan", "inf" or "-inf"', [
  number(),
  string("", /^(-?\d+|nan|-?inf)$/),
]);
const base64 = documented("Raw bytes.", string("base64", /^[A-Za-z0-9+/]*={0,2}$/));
const dimensions = list(integer(1), { min: 1, max: 3 });

const contents = {
  values: documented("The elements.", list(element)),
  file: documented("A .npy, .csv or .json file; any other is raw binary.", string()),
  base64,
};

const pointers = documented(
  "Addresses of buffers, written over the bytes at `at`.",
  list(
    object({ required: { at: integer(0), buffer: string() }, optional: { offset: integer(), size: oneOf([4, 8]) } }),
  ),
);

const data = object({
  required: { type: oneOf(ELEMENT_TYPE_NAMES) },
  optional: {
    ...contents,
    count: documented("That many zeros, unless fill, random or uninitialized says otherwise.", integer(0)),
    fill: element,
    random: object({ required: { seed: integer(), min: number(), max: number() } }),
    uninitialized: documented("Leaves the memory as an allocation gives it.", boolean()),
    pointers,
    note: anything(),
  },
  exactlyOne: ["values", "file", "base64", "count"],
});

const image = object({
  required: { kind: oneOf(["texture", "surface", "sampler"]) },
  optional: {
    buffer: documented("The buffer that holds the texels. A sampler has none.", string()),
    size: documented("Width, height and depth. Without it a texture reads linear memory.", dimensions),
    channels: oneOf([1, 2, 4]),
    filter: oneOf(["point", "linear"]),
    address: oneOf(["clamp", "wrap", "mirror", "border"]),
    normalizedCoords: boolean(),
    normalizedRead: boolean(),
    note: anything(),
  },
});

export type CaseArgument =
  | string
  | number
  | null
  | { readonly buffer: string; readonly offset?: number }
  | { readonly hex: string; readonly pointers?: Infer<typeof pointers> }
  | { readonly struct: readonly CaseArgument[] }
  | { readonly [Type in ElementType]?: Infer<typeof element> };

const AN_ARGUMENT = 'a name, a number, null or an object such as { "u32": 1 }';
const argumentReference: Shape<CaseArgument> = reference("argument", AN_ARGUMENT, () => argument);
const scalars = Object.fromEntries(ELEMENT_TYPE_NAMES.map((type) => [type, element]));
const argument: Shape<CaseArgument> = either(AN_ARGUMENT, [
  string(),
  number(),
  oneOf([null]),
  having("buffer", object({ required: { buffer: string() }, optional: { offset: integer() } })),
  having("hex", object({ required: { hex: string("hexadecimal digits", /^[0-9a-fA-F]*$/) }, optional: { pointers } })),
  having("struct", object({ required: { struct: list(argumentReference) } })),
  object({ optional: scalars, exactlyOne: ELEMENT_TYPE_NAMES }),
]);

const launch = object({
  required: { grid: dimensions },
  optional: {
    entry: documented("The kernel. May be left out when the module has only one.", string()),
    block: documented("May be left out when the kernel has .reqntid.", dimensions),
    cluster: documented("Blocks per cluster.", dimensions),
    cooperative: documented("Lets the grid synchronise as a whole.", boolean()),
    sharedBytes: documented("Dynamic shared memory.", integer(0)),
    args: list(argumentReference),
    note: anything(),
  },
});

const expectation = object({
  optional: {
    ...contents,
    ulps: documented("Passes an element within this many representable values.", number(0)),
    abs: documented("Passes an element within this distance.", number(0)),
    rel: documented("Passes an element within this share of the expected magnitude.", number(0)),
    skip: documented("Indices of elements that are not compared.", list(integer(0))),
    sorted: documented("Compares the elements as a multiset.", boolean()),
    note: anything(),
  },
  atMostOne: ["values", "file", "base64"],
});

const compile = object({
  optional: {
    arch: string(),
    defines: named(either("a string or a number", [string(), number()])),
    includeDirs: list(string()),
    flags: list(string()),
  },
});

const forPeople = {
  $schema: anything(),
  note: anything(),
  tags: anything(),
  errorLog: anything(),
  hardware: anything(),
  computeSanitizer: anything(),
  varies: anything(),
};

const testCase = object({
  required: { name: documented("Unique in the file.", string()) },
  optional: {
    ptx: documented("The path of a PTX file, or of a .cu file to compile.", string()),
    source: documented("PTX text.", string()),
    compile: documented("How a .cu file is compiled.", compile),
    buffers: documented("Device allocations by name.", named(data)),
    globals: documented("Data for the module's .global and .const variables.", named(data)),
    images: documented("Textures, surfaces and samplers by name.", named(image)),
    launches: documented("Run in order.", list(launch)),
    expect: documented("By buffer name, its contents after the last launch.", named(expectation)),
    stdout: documented("What the kernels print.", string()),
    error: documented("The CUresult that the case must end with.", string("a CUresult's name", /^CUDA_ERROR_\w+$/)),
    errorLine: documented("The line of the first error in PTX that must not load.", integer(1)),
    arch: documented("The device model to emulate.", string('a name such as "sm_13"', /^sm_\d+[a-z]?$/)),
    emulatorOnly: documented("Makes the cuda backend skip the case.", boolean()),
    findings: documented("The kinds of defect that the checks must report, and no others.", list(oneOf(CHECK_KINDS))),
    profile: documented(
      "Bounds on the profiler's counters, summed over the launches.",
      named(object({ optional: { min: number(), max: number() } })),
    ),
    ...forPeople,
  },
  exactlyOne: ["ptx", "source"],
});

export const caseFileShape = object({
  required: { cases: list(testCase) },
  optional: { about: string(), recordedOn: string(), ...forPeople },
});

export type Case = Infer<typeof testCase>;
export type CaseData = Infer<typeof data>;
export type CaseImage = Infer<typeof image>;
export type CaseLaunch = Infer<typeof launch>;
export type CasePointers = Infer<typeof pointers>;
export type Expectation = Infer<typeof expectation>;

export function caseFileSchema(): JsonSchema {
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "ptxkit case file",
    ...caseFileShape.schema,
    definitions: { argument: argument.schema },
  };
}
