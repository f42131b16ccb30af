import type { CheckedFunction, Parameter, Register, Variable } from "../checked.ts";
import { PTX_LIMITS } from "../limits.ts";
import type { NameNode } from "../syntax/tree.ts";
import { allowsTarget, type Gate, gate, isOpen, isRetired } from "../table/gate.ts";
import type { Match, Need } from "../table/match.ts";
import { SPECIAL_REGISTERS, specialRegisterNamed } from "../table/special-registers.ts";
import { formatVersion } from "../table/targets.ts";
import type { Reporter } from "../text/reporter.ts";
import { WARP_SIZE_NAME } from "./constants.ts";
import type { Header } from "./header.ts";
import { ECHO, fail, Problem } from "./problem.ts";
import { type Entity, Scope, splitNumber } from "./scope.ts";
import { didYouMean, listOf } from "./wording.ts";

export interface Place {
  readonly start: number;
}

/** The function whose body is being checked, and what it has declared and used so far. */
export interface CurrentFunction {
  readonly owner: CheckedFunction;
  readonly formals: ReadonlyMap<Parameter, "parameter" | "result">;
  readonly registers: Set<Register>;
  readonly variables: Variable[];
}

/** The last two are the keywords of `.loc`. */
const RESERVED_NAMES = new Set(["_", WARP_SIZE_NAME, "function_name", "inlined_at"]);

/** The names that CUDA C++ gives to special registers. */
const CUDA_NAMES = new Map([
  ["threadIdx", "%tid"],
  ["blockDim", "%ntid"],
  ["blockIdx", "%ctaid"],
  ["gridDim", "%nctaid"],
]);

/** The state of checking one module. */
export class Context {
  readonly moduleScope = new Scope();
  scope = this.moduleScope;
  current?: CurrentFunction;
  readonly variables: Variable[] = [];
  /** Each with its latest declaration. */
  readonly functions = new Map<CheckedFunction, Place>();
  /** The first use of each gate. */
  readonly needs = new Map<Gate, Need & Place>();
  /** The first call of each function. */
  readonly calls = new Map<CheckedFunction, Place>();
  /** By mnemonic. */
  readonly matches = new Map<string, readonly Match[]>();
  /** By the index of their `.file`. */
  readonly sourceFiles = new Map<number, string>();
  /** Whether a global or generic address has been held in 32 bits. */
  hasNarrowAddress = false;
  initializerBytes = 0;
  branchTargets = 0;
  /** Statements were dropped, or braces are amiss. */
  readonly isIncomplete: boolean;
  private readonly met = new Set<readonly Need[]>();
  private readonly undeclared = new Map<string, CurrentFunction | undefined>();

  constructor(
    readonly reporter: Reporter,
    readonly header: Header,
    private readonly skippedNames: ReadonlySet<string>,
  ) {
    this.isIncomplete = reporter.hasErrors;
  }

  /** PTX 1.0 and 1.1 may leave the brackets off an address, or off a texture and its coordinates. */
  get mayOmitBrackets(): boolean {
    return this.header.version < 12;
  }

  /** Runs one step of the check; its problem, if any, is reported. */
  attempt<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      if (problem.kind !== ECHO) this.reporter.error(problem.kind, problem.message, problem.offset);
      return undefined;
    }
  }

  allows(needed: Gate): boolean {
    return isOpen(needed, this.header.version, this.header.architecture);
  }

  /** Reports a feature that the header does not allow. The statement can still be checked. */
  require(needed: string, subject: string, place: Place): void {
    const wanted = gate(needed);
    if (!this.needs.has(wanted) || !this.allows(wanted)) this.requireAll([{ gate: wanted, subject }], place);
  }

  /** Of several unmet needs, only the greatest is reported. */
  requireAll(needs: readonly Need[], place: Place): void {
    if (this.met.has(needs)) return;
    let greatest: Need | undefined;
    for (const need of needs) {
      if (!this.needs.has(need.gate)) this.needs.set(need.gate, { ...need, start: place.start });
      if (!this.allows(need.gate) && (!greatest || need.gate.version > greatest.gate.version)) greatest = need;
    }
    if (greatest) this.reportUnmet(greatest, place);
    else this.met.add(needs);
  }

  reportUnmet({ gate: wanted, subject, successor }: Need, place: Place): void {
    const { version, architecture } = this.header;
    const lacksVersion = version < wanted.version;
    const lacksTarget = !allowsTarget(wanted, architecture);
    const has = `PTX ${formatVersion(version)}`;
    if (isRetired(wanted, version, architecture)) {
      const ends = [
        wanted.lastVersion && `PTX ${formatVersion(wanted.lastVersion)}`,
        wanted.lastSm && `sm_${wanted.lastSm}`,
      ];
      const until = listOf(ends.filter((end) => typeof end === "string"));
      const message = `${subject} is allowed only up to ${until}; this module is ${has} for ${architecture.name}`;
      this.reporter.error("retired", successor ? `${message}; write ${successor}` : message, place.start);
      return;
    }
    const wants = [];
    if (lacksVersion) wants.push(`PTX ${formatVersion(wanted.version)}`);
    if (lacksTarget) wants.push(listOf(wanted.targets.map((target) => target.name)));
    const actual = [lacksVersion && `is ${has}`, lacksTarget && `targets ${architecture.name}`].filter(Boolean);
    const message = `${subject} needs ${wants.join(" and ")}; this module ${actual.join(" and ")}`;
    this.reporter.error(lacksVersion ? "version" : "target", message, place.start);
  }

  define(name: string, entity: Entity, place: Place): void {
    if (RESERVED_NAMES.has(name)) fail("syntax", `${name} is reserved, and cannot be declared`, place);
    if (this.scope.own(name)) fail("duplicate", `${name} is already declared in this scope`, place);
    this.scope.define(name, entity);
  }

  resolve(node: NameNode): Entity {
    const entity = this.scope.lookup(node.name) ?? this.failUndeclared(node, () => this.describeUndeclared(node.name));
    return entity.kind === "broken" ? fail(ECHO, "", node) : entity;
  }

  useNarrowAddress(place: Place): void {
    if (this.header.addressSize === 64) {
      fail("type", "a global or generic address needs 64 bits, as this module has .address_size 64", place);
    }
    this.hasNarrowAddress = true;
  }

  /** What a `.param` variable is to the function being checked. */
  roleOf(variable: Variable): "parameter" | "result" | "argument" {
    return this.current?.formals.get(variable) ?? "argument";
  }

  use(register: Register, place: Place): void {
    const registers = this.current?.registers;
    if (!registers || registers.has(register)) return;
    registers.add(register);
    if (registers.size === PTX_LIMITS.registersPerFunction + 1) {
      fail("limit", `this function uses more than ${PTX_LIMITS.registersPerFunction} registers`, place);
    }
  }

  /** Each missing name is reported once in a function, and not at all if a broken statement may have declared it. */
  failUndeclared({ name, start }: NameNode, describe: () => string): never {
    const isEcho = (this.undeclared.has(name) && this.undeclared.get(name) === this.current) || this.wasSkipped(name);
    this.undeclared.set(name, this.current);
    throw isEcho
      ? new Problem(ECHO, "", start)
      : new Problem("undeclared", this.reporter.wantsHints ? describe() : "", start);
  }

  wasSkipped(name: string): boolean {
    return this.skippedNames.has(name) || this.skippedNames.has(splitNumber(name)[0]);
  }

  private describeUndeclared(name: string): string {
    if (specialRegisterNamed(name)) return `${name} cannot stand here; move it to a register first`;
    const missing = `${name} is not declared`;
    const [stem] = splitNumber(name);
    const count = this.scope.patternCount(stem);
    if (count) return `${missing}; ${stem}<${count}> declares ${stem}0 to ${stem}${count - 1}`;
    if (this.scope.label(name)) return `${name} is a label, and cannot be used as a value`;
    const bare = name.replace(/^%/, "");
    const otherSigil = bare === name ? `%${name}` : bare;
    const meant = this.scope.lookup(otherSigil) || SPECIAL_REGISTERS.has(name) ? otherSigil : CUDA_NAMES.get(bare);
    if (meant) return `${missing}; did you mean ${meant}?`;
    const hint = didYouMean(name, this.scope.visibleNames("entities"));
    return missing + (hint || (bare === name ? "" : didYouMean(bare, SPECIAL_REGISTERS.keys(), "%")));
  }
}
