// Runs single arithmetic forms over columns of operands: one thread, and one slot of each column, for each input.

import { createHash } from "node:crypto";
import type { CudaContext, DeviceBuffer } from "@ptxkit/api";
import { type ArithmeticForm, arithmeticForms, type Dialect, headerOf, type Place } from "./random-kernels/forms.ts";
import { kindOf, type OperandKind, operandColumns, SLOT_BYTES } from "./random-kernels/operands.ts";

const BLOCK = 256;
const HALF_VALUES = 2 ** 16;

/** How many inputs of each form a digest covers. */
export const DIGEST_ROWS = 1024;

export function digestOf(results: readonly Uint8Array[]): string {
  const hash = createHash("sha256");
  for (const column of results) hash.update(column.subarray(0, DIGEST_ROWS * SLOT_BYTES));
  return hash.digest("hex").slice(0, 8);
}

const columnCache = new Map<string, Uint8Array[]>();

/** Where there is room, the last rows hold every 16-bit float in turn. */
export function formOperands(kind: OperandKind, count: number): Uint8Array[] {
  const key = `${kind}/${count}`;
  const columns = columnCache.get(key) ?? operandColumns(kind, count);
  if (kind.endsWith("f16") && count > HALF_VALUES && !columnCache.has(key)) {
    const halves = new Uint16Array(columns[0].buffer, (count - HALF_VALUES) * SLOT_BYTES);
    for (let code = 0; code < HALF_VALUES; code++) halves[(code * SLOT_BYTES) / 2] = code;
  }
  columnCache.set(key, columns);
  return columns;
}

function declare(name: string, { bits }: Place): string {
  return `.reg .${bits === 1 ? "pred" : `b${bits}`} ${name};`;
}

function slotAddress(name: string): string {
  return `ld.param.u64 address, [${name}_slots]; mad.wide.u32 address, row, ${SLOT_BYTES}, address;`;
}

function load(name: string, { bits }: Place): string {
  if (bits > 1) return `ld.global.b${bits} ${name}, [address];`;
  return `ld.global.u32 scratch, [address]; setp.lt.s32 ${name}, scratch, 0;`;
}

function store(name: string, { bits }: Place): string {
  if (bits > 1) return `st.global.b${bits} [address], ${name};`;
  return `selp.u32 scratch, 1, 0, ${name}; st.global.u8 [address], scratch;`;
}

function printEntry(form: ArithmeticForm, entry: string): string {
  const results = form.destinations.map((_, index) => `d${index}`);
  const sources = form.sources.map((_, index) => `s${index}`);
  const parameters = [...results, ...sources].map((name) => `.param .u64 ${name}_slots`);
  return [
    `.entry ${entry}(${parameters.join(", ")}) {`,
    ".reg .b32 row, scratch; .reg .b64 address;",
    ...results.map((name, index) => declare(name, form.destinations[index])),
    ...sources.map((name, index) => declare(name, form.sources[index])),
    `cvt.u32.u16 row, %ctaid.x; cvt.u32.u16 scratch, %tid.x; mad.lo.u32 row, row, ${BLOCK}, scratch;`,
    ...sources.map((name, index) => `${slotAddress(name)} ${load(name, form.sources[index])}`),
    ...form.spell(results, sources),
    ...results.map((name, index) => `${slotAddress(name)} ${store(name, form.destinations[index])}`),
    "}\n",
  ].join("\n");
}

/** Modules for sm_1x flush subnormals, by rules that changed after PTX 1.4. */
const LEGACY: readonly Dialect[] = [14, 23].map((version) => ({ version, target: "sm_13" }));

/** The chosen forms, in lots that share a dialect and are all float or all not. */
export function formBatches(size: number, chosen: (form: ArithmeticForm) => boolean): ArithmeticForm[][] {
  const modern = arithmeticForms();
  const groups = [
    ...[modern, ...LEGACY.map(arithmeticForms)].map((forms) => forms.filter(({ isFloat }) => isFloat)),
    modern.filter(({ isFloat }) => !isFloat),
  ];
  return groups.flatMap((group) => {
    const forms = group.filter(chosen);
    return Array.from({ length: Math.ceil(forms.length / size) }, (_, lot) =>
      forms.slice(lot * size, (lot + 1) * size),
    );
  });
}

export function printForms(forms: readonly ArithmeticForm[]): string {
  return headerOf(forms[0].dialect) + forms.map((form, index) => printEntry(form, `form${index}`)).join("");
}

export class FormRunner {
  private readonly inputs = new Map<OperandKind, DeviceBuffer[]>();
  private readonly outputs: DeviceBuffer[];
  private readonly copies: Uint8Array[];

  /** `count` is a multiple of 256. */
  constructor(
    private readonly context: CudaContext,
    readonly count: number,
  ) {
    this.outputs = [0, 1].map(() => context.alloc(count * SLOT_BYTES));
    this.copies = this.outputs.map(({ byteLength }) => new Uint8Array(byteLength));
  }

  /** Gives each form with its results: one column for each destination, valid until the next. */
  *run(forms: readonly ArithmeticForm[]): Generator<[ArithmeticForm, Uint8Array[]], void> {
    const module = this.context.loadModule(printForms(forms));
    try {
      for (const [index, form] of forms.entries()) {
        const { destinations, sources } = form;
        const outputs = destinations.map((_, column) => this.outputs[column].fill(0));
        const inputs = sources.map(({ type }, column) => this.columnsOf(kindOf(type))[column]);
        module.getFunction(`form${index}`).run(this.count / BLOCK, BLOCK, ...outputs, ...inputs);
        yield [form, outputs.map((output, column) => output.read(this.copies[column]))];
      }
    } finally {
      module.dispose();
    }
  }

  private columnsOf(kind: OperandKind): DeviceBuffer[] {
    const columns = this.inputs.get(kind) ?? formOperands(kind, this.count).map((bytes) => this.context.upload(bytes));
    this.inputs.set(kind, columns);
    return columns;
  }
}
