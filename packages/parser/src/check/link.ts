// What can be said of functions only once the whole module has been read.

import type { CheckedFunction, Parameter } from "../checked.ts";
import type { Context, Place } from "./context.ts";

/** Functions that the driver supplies to every module. */
const BUILT_IN_FUNCTIONS = /^(vprintf|malloc|free|__assertfail|__profile|cuda[A-Z]\w*|__cuda\w+|cnp[A-Z]\w*)$/;

/** The types that the calling convention has no place for. */
const NARROW_TYPES = new Set(["pred", "u8", "s8", "u16", "s16"]);
/** Before this version the convention was optional, and the assemblers of the time took any type. */
const CONVENTION_VERSION = 30;

export function link(context: Context, aliases: ReadonlyMap<CheckedFunction, CheckedFunction>): void {
  // An alias shares the body of its function, so every use of it, earlier ones too, reaches that code.
  for (const [alias, { parameters, results, body }] of aliases) Object.assign(alias, { parameters, results, body });
  for (const [declared, place] of context.functions) checkDefined(context, declared, place);
  // One function of several results makes ptxas drop the convention for the whole module.
  if ([...context.functions.keys()].some(({ results }) => results.length > 1)) return;
  for (const [callee, call] of context.calls) checkConvention(context, callee, call);
}

function checkDefined(context: Context, declared: CheckedFunction, place: Place): void {
  const { name, body, linkage } = declared;
  if (body || BUILT_IN_FUNCTIONS.test(name) || context.wasSkipped(name)) return;
  const call = context.calls.get(declared);
  if (!call && (linkage === "extern" || context.reporter.hasErrors)) return;
  const hint = name.startsWith("__nv_") ? "; it is part of libdevice, which the compiler must link in" : "";
  const message = `${name} is ${call ? "called" : "declared"}, but this module does not define it${hint}`;
  context.reporter.warning("undefined-function", message, (call ?? place).start);
}

function isNarrow(formal: Parameter): boolean {
  const isScalar = formal.vectorLength === 1 && (formal.kind === "register" || formal.dimensions.length === 0);
  return isScalar && NARROW_TYPES.has(formal.type);
}

function checkConvention(context: Context, { name, parameters, results }: CheckedFunction, call: Place): void {
  const narrow = [...results, ...parameters].find(isNarrow);
  if (!narrow) return;
  const message = `a current GPU cannot pass the .${narrow.type} ${narrow.name} to or from ${name}; make it 32 bits wide`;
  if (context.header.version < CONVENTION_VERSION) context.reporter.warning("narrow-parameter", message, call.start);
  else context.reporter.error("call", message, call.start);
}
