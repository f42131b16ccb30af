// Runs a segment symbolically. Scalar code is written as it goes; vector code is noted as nodes, and laid out in
// strips once the homes of all words are settled.

import { CompiledRun } from "../abi/index.ts";
import type { Guard, VariableWord, Word } from "../ir/ir.ts";
import { type Chunk, startOf } from "./chunk.ts";
import type { Compilation } from "./compilation.ts";
import { type Home, isConstant } from "./homes.ts";
import type { SegmentCode } from "./regions.ts";
import { frameField, MASK, runField, setFrameField } from "./registers.ts";
import type { Segment, Step } from "./segments.ts";
import { emitStrip, emittedCostOf, type Output, type Strip } from "./strips.ts";
import {
  type Affine,
  type Computed,
  codeOf,
  constantScalar,
  constantValue,
  isUniform,
  laneBitsOf,
  type Node,
  offsetBy,
  type Plane,
  type Scalar,
  staysInKnownBits,
  uniform,
  type Value,
  wraps,
} from "./values.ts";
import { type Code, type Local, Locals, ValueType } from "./wasm/code.ts";
import { get, i32, i32x4, not, set, v128, when } from "./wasm/instructions.ts";

const WRAP_REASON = "an index wrapped around in some lanes of a warp";
/** A store, or a branch at which lanes may part. */
const ENDING_COST = 16;

export class SegmentBuilder {
  readonly locals: Locals;
  /** The latest value of each word that the segment assigns, by id. */
  readonly written = new Map<number, Value>();
  /** What runs once the homes are up to date: the segment's one side effect, and its branch. */
  readonly ending: Code[] = [];
  /** The step in hand. */
  step!: Step;

  private readonly strips: Strip[] = [{ before: [], nodes: [], outputs: [] }];
  private readonly remembered = new Map<unknown, unknown>();
  /** The values that were read from homes, with the id of the word. */
  private readonly sources = new Map<Value, number>();
  /** Tests of what the strip in hand finds. */
  private readonly verdicts: Code[] = [];
  private readonly temporaries: Plane[] = [];

  constructor(
    readonly compilation: Compilation,
    readonly segment: Segment,
  ) {
    this.locals = new Locals(compilation.stock);
  }

  private get strip(): Strip {
    return this.strips[this.strips.length - 1];
  }

  /** Whether other lanes of the warp may be waiting. If not, the mask is the warp's live lanes. */
  get diverges(): boolean {
    return this.compilation.flow.waiting[this.segment.index].size > 0;
  }

  /** Whether the step in hand may rest on a test that hands the block over when it fails. */
  get maySpeculate(): boolean {
    const { distrusted } = this.compilation.options;
    return distrusted !== "all" && !distrusted.has(this.step.pc);
  }

  remember<Result>(key: unknown, compute: () => Result): Result {
    if (!this.remembered.has(key)) this.remembered.set(key, compute());
    return this.remembered.get(key) as Result;
  }

  emit(code: Code): void {
    this.strip.before.push(code);
  }

  keep(code: Code, type = ValueType.i32): Local {
    const local = this.locals.take(type);
    this.emit(set(local, code));
    return local;
  }

  scalar(code: Code, zeros = 0): Scalar {
    return zeros >= 32 ? constantScalar(0) : { local: this.keep(code), constant: 0, zeros };
  }

  /** Leaves the block to the interpreter, from the start of the segment. `avoidable` if by not speculating. */
  handOver(reason: string, avoidable = false): Code {
    const { segment, step } = this;
    const alike = (): number[] =>
      segment.steps.filter(({ primitive }) => primitive === step.primitive).map(({ pc }) => pc);
    return this.compilation.handOver(segment, () => ({ reason, doubts: avoidable ? alike() : [] }));
  }

  /** Makes sure that no lane of a word has wrapped. False if the step in hand may not assume that. */
  assumeNoWrap(word: Affine): boolean {
    if (staysInKnownBits(word)) return true;
    if (this.maySpeculate) this.testNoWrap(word, this.handOver(WRAP_REASON, true));
    return this.maySpeculate;
  }

  /** The high word that goes with `low`, given as it is for the least lane. */
  highWordOf(low: Affine, high: Code): Affine | undefined {
    if (staysInKnownBits(low)) return uniform(this.scalar(high));
    if (!this.maySpeculate) return undefined;
    return { ...uniform(this.scalar(high)), carry: { low, failure: this.handOver(WRAP_REASON, true) } };
  }

  /** Makes sure that a high word is the same in all lanes. */
  settle(value: Value): Value {
    if (value.kind === "affine" && value.carry) this.testNoWrap(value.carry.low, value.carry.failure);
    return value;
  }

  read(word: Word): Value {
    return this.settle(this.peek(word));
  }

  /** A word's value, which may not be settled. */
  peek(word: Word): Value {
    if (word.kind === "constant") return constantValue(word.bits);
    if (word.kind === "launch") return this.readLaunch(word.byteOffset);
    return this.written.get(word.id) ?? this.remember(word, () => this.readHome(word.id));
  }

  /** Whether a word has a value here that something may go on to read. */
  holds({ id }: VariableWord): boolean {
    return this.written.has(id) || this.compilation.flow.live[this.segment.index].has(id);
  }

  write({ id }: VariableWord, value: Value): void {
    this.written.set(id, value);
  }

  node({ inputs, cost, produce, origin }: Omit<Node, "strip" | "planes">, resultCount = 1): Computed[] {
    const node: Node = { inputs, cost, produce, origin, strip: this.strips.length - 1, planes: [] };
    this.strip.nodes.push(node);
    const results: Computed[] = [];
    for (let index = 0; index < resultCount; index++) results.push({ kind: "computed", node, index });
    return results;
  }

  /** Has the strip find lanes in which something went wrong. If there are any, `failure` runs after it. */
  watch(wrong: Value, failure: Code): void {
    const found = this.keep(v128.const([0, 0, 0, 0]), ValueType.v128);
    const write = (chunk: Chunk): Code => set(found, v128.or(get(found), chunk.word(wrong)));
    this.strip.outputs.push({ inputs: [wrong], cost: 1, write });
    this.verdicts.push(when(v128.anyTrue(get(found)), failure));
  }

  /** Ends the strip, so that scalar code can use what it has put out. */
  flush(): void {
    if (this.strip.nodes.length + this.strip.outputs.length === 0) return;
    this.strips.push({ before: this.verdicts.splice(0), nodes: [], outputs: [] });
  }

  temporary(): Plane {
    const plane: Plane = { kind: "plane", area: "scratch", offset: -1 };
    this.temporaries.push(plane);
    return plane;
  }

  /**
   * A plane that holds the value once the strip has ended. With `outlastsHomes`, also in the segment's ending. The last
   * strip overwrites homes chunk by chunk, so in a strip each chunk may read only its own part.
   */
  toPlane(value: Value, outlastsHomes = false): Plane {
    if (value.kind === "computed") return this.keepResult(value);
    if (value.kind === "plane" && value.area !== "threadIndices") {
      const assigns = ({ destinations }: Step): boolean =>
        destinations.some(({ id }) => id === this.sources.get(value));
      if (!outlastsHomes || !this.segment.steps.some(assigns)) return value;
    }
    if (value.kind === "affine" && !value.base.local) return this.constantPlane(value);
    return this.remember(value, () => this.copyToPlane(value));
  }

  /** A new plane that holds the value once the strip has ended. */
  copyToPlane(value: Value): Plane {
    const plane = this.temporary();
    this.strip.outputs.push(storeInto(plane, value));
    return plane;
  }

  /** The lanes that a guard leaves on, of all 32. Unless `laneBitsOf` knows them, they are ready after the strip. */
  guardBits({ word, negated }: Guard): { bits: Code; ready: boolean } {
    const value = this.read(word);
    const known = laneBitsOf(value) ?? (isUniform(value) ? value.base : undefined);
    const bits = known
      ? codeOf(known)
      : get(this.remember(`bits of ${this.idOf(value)}`, () => this.gatherBits(value)));
    return { bits: negated ? not(bits) : bits, ready: known !== undefined };
  }

  /** The lanes that run the step in hand, for scalar code from here on. */
  activeLanes(): Code {
    if (!this.step.guard) return get(MASK);
    const { bits, ready } = this.guardBits(this.step.guard);
    if (!ready) this.flush();
    return get(this.keep(i32.and(get(MASK), bits)));
  }

  /** A number for an object, to build keys from. */
  idOf(object: unknown): number {
    const ids = this.remember("ids", () => new Map<unknown, number>());
    if (!ids.has(object)) ids.set(object, ids.size);
    return ids.get(object) as number;
  }

  /** The segment's code, which starts with `entry`. Every home has its place by now. */
  finish(entry: Code): SegmentCode {
    const { compilation, locals, diverges } = this;
    if (this.verdicts.length > 0) this.flush();
    const commits = [...this.written].map(([id, value]) => this.commit(id, value));
    this.pruneNodes();
    this.temporaries.forEach((plane, index) => {
      plane.offset = compilation.scratch.plane(`temporary ${index}`);
    });
    const settings = { locals, scratch: compilation.scratch, diverges };
    const strips = this.strips.map((strip) => [strip.before, locals.borrow(() => emitStrip(strip, settings))]);
    const cost = this.strips.reduce((total, strip) => total + emittedCostOf(strip), ENDING_COST);
    return { code: [entry, strips, commits, this.ending], cost };
  }

  /** The home of a word, as a plane. Its place is looked up late. */
  homePlane(home: Home): Plane {
    return {
      kind: "plane",
      get area() {
        return home.area;
      },
      get offset() {
        return home.offset;
      },
    };
  }

  private testNoWrap(word: Affine, failure: Code): void {
    const key = `${this.idOf(word.base.local)} + ${word.base.constant} has room for ${word.pattern.span}`;
    this.remember(key, () => this.emit(when(wraps(word), failure)));
  }

  private readLaunch(byteOffset: number): Value {
    const known = this.compilation.constants.get(byteOffset);
    if (known !== undefined) return constantValue(known);
    return this.remember(byteOffset, () => uniform(this.scalar(i32.load(runField(CompiledRun.launch), byteOffset))));
  }

  private readHome(id: number): Value {
    const home = this.compilation.homeToRead(id, this.segment);
    const { shape } = home;
    const stored = (): Code => frameField(home.offset);
    if (shape.kind === "bits") return { kind: "bits", bits: this.scalar(stored) };
    if (shape.kind === "affine") {
      const { pattern, zeros, residue, isPredicate } = shape;
      return { kind: "affine", base: offsetBy(this.scalar(stored, zeros), residue), pattern, isPredicate };
    }
    const plane = this.homePlane(home);
    this.sources.set(plane, id);
    return plane;
  }

  private constantPlane({ base, pattern }: Affine): Plane {
    const words = pattern.distances.map((distance) => (base.constant + distance) | 0);
    const { scratch } = this.compilation;
    return {
      kind: "plane",
      area: "scratch",
      get offset() {
        return scratch.table(words);
      },
    };
  }

  private gatherBits(value: Value): Local {
    const bits = this.keep(i32.const(0));
    const write = (chunk: Chunk): Code =>
      set(bits, i32.or(get(bits), i32.shl(i32x4.bitmask(chunk.word(value)), chunk.firstLane)));
    this.strip.outputs.push({ inputs: [value], cost: 1, write });
    return bits;
  }

  private keepResult(value: Computed): Plane {
    const { node, index } = value;
    const known = node.planes[index];
    if (known) return known;
    const plane = this.temporary();
    node.planes[index] = plane;
    this.strips[node.strip].outputs.push(storeInto(plane, value));
    return plane;
  }

  /** Brings a word's home up to date: a plane in a strip, a scalar by the code that this gives. */
  private commit(id: number, value: Value): Code {
    const home = this.compilation.homeToWrite(id, this.segment);
    if (!home || isConstant(home.shape)) return [];
    const { shape, offset } = home;
    const blends = this.compilation.flow.isHeld(this.segment, id);
    if (shape.kind === "affine") return setFrameField(offset, codeOf(offsetBy((value as Affine).base, -shape.residue)));
    if (shape.kind === "bits") {
      const bits = codeOf(laneBitsOf(value) as Scalar);
      const blended = i32.or(i32.and(bits, get(MASK)), i32.and(frameField(offset), not(get(MASK))));
      return setFrameField(offset, blends ? blended : bits);
    }
    // A home that the interpreter would not ask for can be written before the last test has passed.
    const isFree = !blends && !this.compilation.flow.live[this.segment.index].has(id);
    const strip = isFree && value.kind === "computed" ? this.strips[value.node.strip] : this.strip;
    if (this.sources.get(value) !== id) strip.outputs.push(storeInto(this.homePlane(home), value, blends));
    return [];
  }

  /** Drops the nodes that nothing needs, and keeps in planes the results that a later strip reads. */
  private pruneNodes(): void {
    const needed = new Set<Node>();
    for (let index = this.strips.length - 1; index >= 0; index--) {
      const strip = this.strips[index];
      const need = (value: Value): void => {
        if (value.kind !== "computed") return;
        if (value.node.strip === index) needed.add(value.node);
        else this.keepResult(value);
      };
      for (const { inputs } of strip.outputs) inputs.forEach(need);
      for (const node of strip.nodes.toReversed()) if (needed.has(node)) node.inputs.forEach(need);
      strip.nodes = strip.nodes.filter((node) => needed.has(node));
    }
  }
}

/** With `blends`, lanes outside the mask keep what the plane holds. */
function storeInto(plane: Plane, value: Value, blends = false): Output {
  const write = (chunk: Chunk): Code => {
    const address = chunk.within(startOf(plane));
    if (!blends) return v128.store(...address, chunk.word(value));
    return v128.store(...address, v128.bitselect(chunk.word(value), v128.load(...address), chunk.activeLanes));
  };
  return { inputs: [value], cost: blends ? 2 : 1, write };
}
