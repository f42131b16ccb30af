import type { CheckedFunction } from "@ptxkit/parser";
import { FRESH_BYTE, PLANE_BYTES, SystemCall } from "../abi/index.ts";
import { type GraphNode, stronglyConnectedComponents } from "../ir/components.ts";
import { type IrFunction, jump, type Operation, type VariableWord } from "../ir/ir.ts";
import { analyzeLiveness } from "../ir/liveness.ts";
import { optimize } from "../ir/optimize.ts";
import { assignSlots, type Slots } from "../ir/slots.ts";
import { KernelScope, type LoadedModule } from "../lowering/kernel-scope.ts";
import { type Gap, lowerFunction } from "../lowering/lower-function.ts";
import { system } from "../primitives/asynchrony.ts";
import { control } from "../primitives/control.ts";
import type { Primitive } from "../primitives/define.ts";
import { type Bytecode, encode } from "./encode.ts";

export interface ProgramFunction extends IrFunction {
  readonly slots: Slots;
}

/** One kernel and all that it calls, ready for either engine. */
export interface Program {
  readonly kernel: KernelScope;
  /** Whether it keeps every instruction and register, for the observed interpreter. */
  readonly observed: boolean;
  /** A program with gaps cannot be launched. */
  readonly gaps: readonly Gap[];
  /** The entry comes first. */
  readonly functions: readonly ProgramFunction[];
  readonly primitives: ReadonlySet<Primitive>;
  readonly callsMalloc: boolean;
  readonly bytecode: Bytecode;
  /** A warp's stack, large enough for any chain of calls without recursion. */
  readonly stackBytes: number;
}

const FRESH_WORD = FRESH_BYTE * 0x0101_0101;
const TRUE = 0xffff_ffff;
const WORDS_PER_UNSET = 1024;

export function buildProgram(loaded: LoadedModule, entry: CheckedFunction, observed: boolean, seed?: number): Program {
  const kernel = new KernelScope(loaded, entry);
  const gaps: Gap[] = [];
  const lowered = kernel.functions.flatMap((source) => lowerFunction(kernel, source, gaps, seed) ?? []);
  const functions = lowered.map((ir) => prepare(ir, observed));
  const primitives = new Set<Primitive>();
  let callsMalloc = false;
  for (const prepared of functions) {
    for (const { primitive, immediates } of operationsOf(prepared)) {
      primitives.add(primitive);
      callsMalloc ||= primitive === system.systemCall && immediates[0] === SystemCall.malloc;
    }
  }
  const bytecode = encode(kernel, functions);
  const stackBytes = bytecode.firstFrame + PLANE_BYTES * deepestFrames(kernel, functions);
  return { kernel, observed, gaps, functions, primitives, callsMalloc, bytecode, stackBytes };
}

export function operationsOf({ blocks }: IrFunction): Operation[] {
  // `flatMap` takes several times as long.
  const all: Operation[] = [];
  for (const { operations } of blocks) for (const operation of operations) all.push(operation);
  return all;
}

function prepare(ir: IrFunction, observed: boolean): ProgramFunction {
  if (!observed) optimize(ir);
  const liveness = analyzeLiveness(ir);
  const slots = assignSlots(ir, liveness, observed);

  // An observer may look at any register, so none may show what an earlier block left there.
  const { operations } = ir.blocks[0];
  const start = ir.source.isEntry ? 0 : 1;
  const received = new Set(operations.slice(0, start).flatMap(({ destinations }) => destinations));
  const unset = observed ? ir.words.filter((word) => !word.temporary && !received.has(word)) : liveness.unset;
  operations.splice(start, 0, ...unsetOperations(ir, unset));
  return { ...ir, slots };
}

function unsetOperations({ registers }: IrFunction, words: readonly VariableWord[]): Operation[] {
  if (words.length === 0) return [];
  const predicates = new Set([...registers].flatMap(([{ type }, held]) => (type === "pred" ? held : [])));
  const operations: Operation[] = [];
  for (const bits of [FRESH_WORD, TRUE]) {
    const group = words.filter((word) => predicates.has(word) === (bits === TRUE));
    while (group.length > 0) {
      const destinations = group.splice(-WORDS_PER_UNSET);
      operations.push({ ...jump(), primitive: control.unset, destinations, immediates: [bits] });
    }
  }
  return operations;
}

/** A node of the call graph. The one without an owner stands for any function pointer. */
interface Callee extends GraphNode {
  readonly owner?: ProgramFunction;
}

/** The planes that the deepest chain of calls needs, counting each function of a recursion once. */
function deepestFrames(kernel: KernelScope, functions: readonly ProgramFunction[]): number {
  if (functions.length <= 1) return functions[0]?.slots.framePlanes ?? 0;
  const bySource = new Map(
    functions.map((owner, index): [CheckedFunction, Callee] => [owner.source, { index, owner }]),
  );
  // All indirect calls go by way of one node, so that the call graph stays as small as the program.
  const pointer: Callee = { index: functions.length };
  const nodesOf = (sources: readonly CheckedFunction[]): Callee[] =>
    sources.flatMap((source) => bySource.get(source) ?? []);
  const calleesOf = ({ owner }: Callee): Callee[] => {
    if (!owner) return nodesOf(kernel.addressed);
    const operations = operationsOf(owner);
    const direct = nodesOf(operations.flatMap(({ callee }) => callee ?? []));
    return operations.some(({ primitive }) => primitive === control.callIndirect) ? [...direct, pointer] : direct;
  };

  const [entry] = bySource.values();
  const depths = new Float64Array(functions.length + 1);
  for (const component of stronglyConnectedComponents(entry, calleesOf).reverse()) {
    let depth = component.flatMap(calleesOf).reduce((most, { index }) => Math.max(most, depths[index]), 0);
    for (const { owner } of component) depth += owner?.slots.framePlanes ?? 0;
    for (const { index } of component) depths[index] = depth;
  }
  return depths[entry.index];
}
