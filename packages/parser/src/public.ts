// The `ptxkit/parser` subpath. What is named here is promised to users.

export type * from "./checked.ts";
export type * from "./diagnostic.ts";
export {
  type Cause,
  checkPtx,
  decodePtx,
  type FormInfo,
  formatDiagnostic,
  type InstructionInfo,
  type InstructionSample,
  listInstructions,
  type ParseResult,
  PTX_LIMITS,
  PtxInputError,
  type PtxType,
  parsePtx,
  printPtx,
  type Requirements,
  requirementsOf,
  type SourceOptions,
  type StateSpace,
} from "./index.ts";
export type * from "./syntax/tree.ts";
