// What makes a legal module too much for a device.

import { type DeviceModel, layoutParameters, layoutSize, packVariables, reachableFrom } from "@ptxkit/backend";
import type { CheckedFunction, CheckedModule, Diagnostic, ModuleTarget, Position, Variable } from "@ptxkit/parser";

const NOWHERE: Position = { line: 0, column: 0 };

export function loadError(file: string, kind: string, message: string, position = NOWHERE): Diagnostic {
  return { severity: "error", kind, message, file, line: position.line, column: position.column };
}

const family = (sm: number): number => (sm === 101 ? 11 : Math.floor(sm / 10));

function whyNotOn({ name, sm }: ModuleTarget, model: DeviceModel): string | undefined {
  if (sm > model.sm) return `needs ${name} or later`;
  if (name.endsWith("a") && sm !== model.sm) return `runs only on sm_${sm}`;
  if (name.endsWith("f") && family(sm) !== family(model.sm)) return `runs only on the family of sm_${sm}`;
  return undefined;
}

export function checkTarget(module: CheckedModule, model: DeviceModel): Diagnostic[] {
  const reason = whyNotOn(module.target, model);
  if (!reason) return [];
  const message = `this module has .target ${module.target.name} and ${reason}, but it is loaded for ${model.arch}`;
  return [loadError(module.file, "target", message)];
}

function sizeIn(space: Variable["space"], variables: readonly Variable[]): number {
  return layoutSize(packVariables(variables.filter((variable) => variable.space === space)));
}

interface Demand {
  readonly who: string;
  readonly what: string;
  readonly bytes: number;
  readonly limit: number;
}

function constDemands(variables: readonly Variable[], model: DeviceModel): Demand[] {
  const banks = new Set(variables.map(({ bank = 0 }) => bank));
  return [...banks].map((bank) => ({
    who: "this module",
    what: bank === 0 ? "const memory" : `const memory in bank ${bank}`,
    bytes: sizeIn(
      "const",
      variables.filter((variable) => (variable.bank ?? 0) === bank),
    ),
    limit: model.maxConstBytes,
  }));
}

/** `all` is every variable of the module. If even those fit, there is no need to find out which a kernel reaches. */
function kernelDemands(
  kernels: CheckedFunction[],
  all: Variable[],
  space: "shared" | "local",
  limit: number,
): Demand[] {
  if (sizeIn(space, all) <= limit) return [];
  return kernels.map((kernel) => ({
    who: kernel.name,
    what: `${space} memory`,
    bytes: sizeIn(space, reachableFrom(kernel).variables),
    limit,
  }));
}

/** `isChosen`: the caller named the model. */
export function checkLimits(module: CheckedModule, model: DeviceModel, isChosen: boolean): Diagnostic[] {
  const variables = [...module.variables, ...module.functions.flatMap(({ body }) => body?.variables ?? [])];
  const kernels = module.functions.filter(({ isEntry }) => isEntry);
  // Only architecture-specific code may declare all of a block's shared memory. Left to itself, the driver of the
  // default model compiles every module as such.
  const isSpecific = module.target.name.endsWith("a") || !isChosen;
  const sharedLimit = isSpecific ? model.maxSharedBytesPerBlock : model.maxStaticSharedBytes;
  // From sm_20 local memory is a stack, whose size is found wanting only at launch.
  const localLimit = model.sm < 20 ? model.maxLocalBytesPerThread : Number.POSITIVE_INFINITY;
  const demands = [
    ...constDemands(variables, model),
    ...kernelDemands(kernels, variables, "shared", sharedLimit),
    ...kernelDemands(kernels, variables, "local", localLimit),
    ...kernels.map((kernel) => ({
      who: kernel.name,
      what: "parameters",
      bytes: layoutSize(layoutParameters(kernel)),
      limit: model.maxParameterBytes,
    })),
  ];
  return demands
    .filter(({ bytes, limit }) => bytes > limit)
    .map(({ who, what, bytes, limit }) =>
      loadError(
        module.file,
        "limit",
        `${who} declares ${bytes} bytes of ${what}; ${model.arch} allows at most ${limit}`,
      ),
    );
}
