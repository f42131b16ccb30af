import {
  allowsConstant,
  isReproducible,
  mayBeGuarded,
  mayRepeatRegisters,
  needsLoadedSource,
  settleNaN,
  storeNarrowed,
} from "./assembler-limits.ts";
import { constantFor, takesConstants } from "./constants.ts";
import { type ArithmeticForm, arithmeticForms, type Place } from "./forms.ts";
import { COLUMNS, kindOf, OPERAND_KINDS, SLOT_BYTES } from "./operands.ts";
import {
  type Block,
  INPUT_ROWS,
  MAX_DEPTH,
  MAX_THREADS,
  PRIVATE_BYTES,
  type RandomKernel,
  REGISTERS,
  type Statement,
} from "./program.ts";
import { Random } from "./random.ts";

export interface GeneratorOptions {
  /** About how many statements a kernel has. */
  readonly size?: number;
  /** Which instructions it may use. */
  readonly allows?: (form: ArithmeticForm) => boolean;
}

/** Which threads are sure to reach a statement together. */
type Convergence = "block" | "warp" | "none";

/** What compilers emit most is drawn more often. */
const EVERYDAY = ["add", "sub", "mul", "mad", "fma", "and", "or", "xor", "shl", "shr", "setp", "selp", "cvt", "cvt"];
const ATOMICS = ["add.u32", "min.s32", "max.u32", "xor.b32"];

function fitsRegisters({ sources, destinations }: ArithmeticForm): boolean {
  return [...sources, ...destinations].every(({ bits }) => bits in REGISTERS);
}

const formGroups = new WeakMap<object, Map<string, ArithmeticForm[]>>();
const allowsAll = (): boolean => true;

function formsByOpcode(allows: (form: ArithmeticForm) => boolean): Map<string, ArithmeticForm[]> {
  const known = formGroups.get(allows);
  if (known) return known;
  const groups = new Map<string, ArithmeticForm[]>();
  for (const form of arithmeticForms().filter(fitsRegisters).filter(isReproducible).filter(allows)) {
    const key = `${form.opcode}${form.isFloat ? ".float" : ""}`;
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      ?.push(form);
  }
  formGroups.set(allows, groups);
  return groups;
}

/** Folds a register into the thread's checksum, so that no result is dead. */
function observe(register: string, bits: number): string[] {
  const fold = (word: string): string => `mad.lo.u32 checksum, checksum, 0x01000193, ${word};`;
  if (bits === 1) return [`selp.u32 scratch, 1, 2, ${register};`, fold("scratch")];
  if (bits === 16) return [`cvt.u32.u16 scratch, ${register};`, fold("scratch")];
  return bits === 32 ? [fold(register)] : [`mov.b64 {scratch, other}, ${register};`, fold("scratch"), fold("other")];
}

class Generator {
  private readonly groups: ArithmeticForm[][];
  private readonly everyday: ArithmeticForm[][];

  constructor(
    private readonly random: Random,
    private readonly threads: number,
    private budget: number,
    allows: (form: ArithmeticForm) => boolean,
  ) {
    const groups = formsByOpcode(allows);
    this.groups = [...groups.values()];
    this.everyday = EVERYDAY.flatMap((opcode) => this.groups.filter(([form]) => form.opcode === opcode));
  }

  block(convergence: Convergence, depth: number): Block {
    const statements: Statement[] = [];
    const length = depth === 0 ? Number.POSITIVE_INFINITY : this.random.below(6);
    while (statements.length < length && this.budget-- > 0) statements.push(this.statement(convergence, depth));
    return statements;
  }

  private statement(convergence: Convergence, depth: number): Statement {
    const roll = this.random.below(100);
    if (roll < 12 && depth < MAX_DEPTH) return this.branch(convergence, depth);
    if (roll < 19 && depth < MAX_DEPTH) return this.loop(convergence, depth);
    let lines: string[];
    if (roll < 29) lines = this.privateAccess();
    else if (roll < 32) lines = this.atomic();
    else if (roll < 37 && convergence === "block") lines = this.exchange();
    else if (roll < 44 && convergence !== "none" && this.threads % 32 === 0) lines = this.collective();
    else lines = this.arithmetic();
    return { kind: "lines", lines };
  }

  private register(bits: number): string {
    return this.random.pick(REGISTERS[bits]);
  }

  /** A value that decides control flow, and who still moves together after it has. */
  private decider(convergence: Convergence): [string, Convergence] {
    const roll = this.random.below(8);
    if (roll === 0) return ["block", convergence];
    if (roll === 1) return ["warp", convergence === "none" ? "none" : "warp"];
    return [roll === 2 ? "thread" : this.random.pick(["checksum", this.register(32)]), "none"];
  }

  private test(value: string): string[] {
    const mask = value === "block" || value === "warp" ? 1 : this.random.pick([1, 2, 3, 4, 16, 24, 0x100]);
    return [`and.b32 scratch, ${value}, ${mask};`, `setp.${this.random.pick(["eq", "ne"])}.u32 flag, scratch, 0;`];
  }

  private branch(convergence: Convergence, depth: number): Statement {
    const [value, inner] = this.decider(convergence);
    return { kind: "if", test: this.test(value), arms: [this.block(inner, depth + 1), this.block(inner, depth + 1)] };
  }

  private loop(convergence: Convergence, depth: number): Statement {
    const [count, inner] = this.random.chance(0.3) ? ["3", convergence] : this.decider(convergence);
    const leave = this.random.chance(0.3) ? this.test("checksum") : undefined;
    return { kind: "loop", count, leave, arms: [this.block(leave ? "none" : inner, depth + 1)] };
  }

  private arithmetic(): string[] {
    const { random } = this;
    const form = random.pick(random.pick(random.chance(0.5) && this.everyday.length > 0 ? this.everyday : this.groups));
    const lines: string[] = [];
    const row = random.below(INPUT_ROWS - MAX_THREADS);
    const variable = random.below(form.sources.length);
    const sources: string[] = [];
    for (const [column, place] of form.sources.entries()) {
      const register = this.register(place.bits);
      const mustLoad = needsLoadedSource(form, column) || (sources.includes(register) && !mayRepeatRegisters(form));
      const constant =
        column !== variable && random.chance(0.4) && takesConstants(form) && constantFor(form, column, random);
      if (place.bits === 1) {
        sources.push(register);
      } else if (constant && allowsConstant(form, column, constant)) {
        sources.push(constant);
      } else if (!mustLoad && random.chance(0.5)) {
        sources.push(register);
      } else {
        lines.push(loadOperand(place, column, row));
        sources.push(`operand${place.bits}_${column}`);
      }
    }
    const first = this.register(form.destinations[0].bits);
    const destinations = form.destinations.map(({ bits }, index) =>
      index === 0 ? first : random.pick(REGISTERS[bits].filter((name) => name !== first)),
    );

    const spelt = form.spell(destinations, sources);
    const isGuarded = spelt.length === 1 && mayBeGuarded(form) && random.chance(0.1);
    const guard = isGuarded ? `@${random.pick(["", "!"])}${this.register(1)} ` : "";
    lines.push(...spelt.map((line) => guard + line));
    lines.push(...settleNaN(form, first));
    return [...lines, ...destinations.flatMap((name, index) => observe(name, form.destinations[index].bits))];
  }

  private privateAccess(): string[] {
    const { random } = this;
    const bits = random.pick([8, 16, 32, 64]);
    const [space, base] = random.pick([
      [".local", "localBase"],
      [".global", "privateBase"],
      ["", "privateBase"],
      ["", "genericBase"],
    ]);
    const held = Math.max(bits, random.pick([16, 32]));
    const value = this.register(held);
    const lines = [
      `and.b32 scratch, ${this.register(32)}, ${PRIVATE_BYTES - bits / 8};`,
      `mad.wide.u32 address, scratch, 1, ${base};`,
    ];
    if (random.chance(0.5)) {
      const store = `st${space}.u${bits}`;
      return [...lines, ...(bits < held ? storeNarrowed(store, value, held) : [`${store} [address], ${value};`])];
    }
    return [...lines, `ld${space}.${random.pick(["u", "s"])}${bits} ${value}, [address];`, ...observe(value, held)];
  }

  /** Each operation has its own words, so their order does not show. */
  private atomic(): string[] {
    const index = this.random.below(ATOMICS.length);
    return [
      `and.b32 scratch, ${this.register(32)}, 12;`,
      "mad.wide.u32 address, scratch, 1, output;",
      `red.global.${ATOMICS[index]} [address+${16 * index}], ${this.register(32)};`,
    ];
  }

  private exchange(): string[] {
    const result = this.register(32);
    if (this.threads % 32 === 0 && this.random.chance(0.25)) {
      return [`bar.red.popc.u32 ${result}, 0, ${this.register(1)};`, ...observe(result, 32)];
    }
    return [
      "mad.lo.u32 scratch, thread, 4, sharedBase;",
      `st.shared.u32 [scratch], ${this.register(32)};`,
      "bar.sync 0;",
      `rem.u32 scratch, ${this.register(32)}, ${this.threads};`,
      "mad.lo.u32 scratch, scratch, 4, sharedBase;",
      `ld.shared.u32 ${result}, [scratch];`,
      "bar.sync 0;",
      ...observe(result, 32),
    ];
  }

  private collective(): string[] {
    const { random } = this;
    const [result, value, lane] = [this.register(32), this.register(32), this.register(32)];
    const mode = random.pick(["up", "down", "bfly", "idx"]);
    const bounds = random.pick([0, 0x1000, 0x1800]) | (mode === "up" ? 0 : 31);
    const instruction = random.pick([
      `shfl.sync.${mode}.b32 ${result}, ${value}, ${random.below(32)}, ${bounds}`,
      `shfl.sync.${mode}.b32 ${result}|${this.register(1)}, ${value}, ${lane}, ${bounds}`,
      `vote.sync.ballot.b32 ${result}, ${this.register(1)}`,
      `redux.sync.${random.pick(ATOMICS)} ${result}, ${value}`,
      `match.any.sync.b32 ${result}, ${value}`,
    ]);
    return [`${instruction}, 0xffffffff;`, ...observe(result, 32)];
  }
}

function loadOperand({ type, bits }: Place, column: number, row: number): string {
  const slot = (OPERAND_KINDS.indexOf(kindOf(type)) * COLUMNS + column) * INPUT_ROWS + row;
  return `ld.global.b${bits} operand${bits}_${column}, [input+${slot * SLOT_BYTES}];`;
}

export function randomKernel(seed: number, { size = 30, allows = allowsAll }: GeneratorOptions = {}): RandomKernel {
  const random = new Random(seed);
  const block = random.pick([32, 64, 96, 128, 48]);
  const body = new Generator(random, block, size, allows).block("block", 0);
  return { name: `random_${seed}`, grid: 1 + random.below(2), block, body };
}
