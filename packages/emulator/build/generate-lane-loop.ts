// The lane loop and the operand access of pure primitives, written once for all of them.

import { Operation, PLANE_BYTES } from "../src/abi/index.ts";
import type { PurePrimitive, Width } from "../src/primitives/define.ts";

const CHUNK_BYTES = 16;

/** Runs a primitive over a warp, given the variables `operation`, `frame`, `pool`, `mask` and `redirect`. */
export function generateLaneLoop(primitive: PurePrimitive): string {
  return `${decodeOperands(primitive)}\n${primitive.shape === "lane" ? scalarLoop(primitive) : vectorLoop(primitive)}`;
}

function planesOf(name: string, width: Width): string[] {
  return { word: [name], wide: [name, `${name}High`], immediate: [] }[width];
}

function decodeOperands({ sources, result }: PurePrimitive): string {
  let position = 0;
  const next = (): string => `load<u32>(operation, ${Operation.SIZE + 4 * position++})`;
  const plane = (): string => `inline.always(planeAt(${next()}, frame, pool))`;
  return [
    ...planesOf("d", result).map(
      (name, index) => `const ${name} = select<usize>(redirect + ${index * PLANE_BYTES}, ${plane()}, redirect);`,
    ),
    ...sources.flatMap((width, index) => planesOf(`s${index}`, width)).map((name) => `const ${name} = ${plane()};`),
    ...sources.flatMap((width, index) => (width === "immediate" ? `const s${index} = ${next()};` : [])),
  ].join("\n");
}

function scalarLoop({ name, sources, result }: PurePrimitive): string {
  const values = sources.map((width, index) => {
    const low = `load<u32>(s${index} + at)`;
    return { word: low, wide: `<u64>${low} | (<u64>load<u32>(s${index}High + at) << 32)`, immediate: `s${index}` }[
      width
    ];
  });
  return `for (let lanes = mask; lanes != 0; lanes &= lanes - 1) {
const at = <usize>ctz(lanes) << 2;
const result = ${name}(${values.join(", ")});
store<u32>(d + at, <u32>result);
${result === "wide" ? "store<u32>(dHigh + at, <u32>(result >> 32));" : ""}
}`;
}

function vectorLoop(primitive: PurePrimitive): string {
  if (!primitive.hot) {
    const body = chunk(primitive, (plane) => `${plane} + at`, 0);
    return `for (let at: usize = 0; at < ${PLANE_BYTES}; at += ${CHUNK_BYTES}) ${body}`;
  }
  const offsets = Array.from({ length: PLANE_BYTES / CHUNK_BYTES }, (_, index) => index * CHUNK_BYTES);
  return offsets.map((offset) => chunk(primitive, (plane) => plane, offset)).join("\n");
}

/** Four lanes. Every load comes before any store, as a destination may be a source. */
function chunk({ name, sources, result }: PurePrimitive, address: (plane: string) => string, offset: number): string {
  const load = (plane: string, skip = 0): string => `(${address(plane)}, ${offset + skip})`;
  const store = (plane: string, value: string): string => `v128.store(${address(plane)}, ${value}, ${offset});`;
  const call = (value: (plane: string, width: Width) => string): string => {
    const values = sources.map((width, index) => (width === "immediate" ? `s${index}` : value(`s${index}`, width)));
    return `inline.always(${name}(${values.join(", ")}))`;
  };

  if (result === "word" && !sources.includes("wide")) {
    const value = call((plane) => `v128.load${load(plane)}`);
    return `{ ${store("d", value)} }`;
  }

  const loads = sources
    .flatMap((width, index) => (width === "wide" ? planesOf(`s${index}`, width) : []))
    .map((plane) => `const ${plane}Chunk = v128.load${load(plane)};`);
  const pair = (first: number): string =>
    call((plane, width) => {
      if (width === "word") return `v128.load64_zero${load(plane, 4 * first)}`;
      return `i32x4.shuffle(${plane}Chunk, ${plane}HighChunk, ${first}, ${first + 4}, ${first + 1}, ${first + 5})`;
    });
  const stores =
    result === "wide"
      ? [store("d", "i32x4.shuffle(front, back, 0, 2, 4, 6)"), store("dHigh", "i32x4.shuffle(front, back, 1, 3, 5, 7)")]
      : [store("d", "i64x2.shuffle(front, back, 0, 2)")];
  return `{ ${loads.join(" ")}\nconst front = ${pair(0)};\nconst back = ${pair(2)};\n${stores.join(" ")} }`;
}
