import type { DeclarationNode, Expression } from "../syntax/tree.ts";
import { isPtxType, type PtxType } from "../types.ts";
import { checkOptions, quote, refuse } from "./error.ts";
import { declarationNode, integerNode, qualifierNode } from "./nodes.ts";
import { type Mention, operandNode, PtxNamed, type PtxOperand } from "./operands.ts";

export type PtxLinkage = "visible" | "extern" | "weak" | "common";

export interface ShapeOptions {
  /** Makes an array: one size, or one for each dimension. An `extern` array may have the size 0, for `[]`. */
  readonly length?: number | readonly number[];
  readonly vector?: 2 | 4;
  /** In bytes. */
  readonly align?: number;
}

export interface VariableOptions extends ShapeOptions {
  readonly linkage?: PtxLinkage;
  /** A list makes an array of its own length, unless `length` or `vector` is given. */
  readonly init?: PtxOperand | ArrayLike<number | bigint>;
}

export const SHAPE_OPTIONS = ["length", "vector", "align"];

/** A register, a variable or a parameter. */
export class PtxVariable extends PtxNamed {
  /** @internal */
  readonly declaration: DeclarationNode;

  /** @internal */
  constructor(
    readonly type: PtxType,
    declaration: DeclarationNode,
    owner: object,
  ) {
    super(declaration.declarators[0].name, owner);
    this.declaration = declaration;
  }
}

/** @internal */
export interface VariableRequest {
  readonly space: string;
  readonly type: PtxType;
  readonly name: string;
  readonly options: VariableOptions;
}

/** @internal */
export function newVariable(request: VariableRequest, owner: object, mention: Mention): PtxVariable {
  const { space, type, name, options } = request;
  checkOptions(name, options, [...SHAPE_OPTIONS, "linkage", "init"]);
  if (!isPtxType(type)) refuse(`${quote(type)} is not a PTX type, such as "u32"`);
  const { linkage, align, vector } = options;
  const init = ArrayBuffer.isView(options.init) ? Array.from(options.init as ArrayLike<number>) : options.init;
  const qualifiers = [
    ...(linkage === undefined ? [] : [qualifierNode(linkage)]),
    qualifierNode(space),
    ...(align === undefined ? [] : [qualifierNode("align", align)]),
    ...(vector === undefined ? [] : [qualifierNode(`v${vector}`)]),
    qualifierNode(type),
  ];
  const { length = Array.isArray(init) && vector === undefined ? init.length : [] } = options;
  const dimensions = [length].flat().map((size): Expression | null => (size === 0 ? null : integerNode(size)));
  const initializer = init === undefined ? undefined : operandNode(init as PtxOperand, mention, type);
  return new PtxVariable(type, declarationNode(qualifiers, [{ name, dimensions, initializer }]), owner);
}
