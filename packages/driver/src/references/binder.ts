import { type BackendKernel, type ImageDescriptor, invalidValue } from "@ptxkit/backend";
import type { Variable } from "@ptxkit/parser";
import { cu } from "../calls.ts";
import { DriverImage, findReference, type Sampling, samplingOf } from "../image.ts";
import { write } from "../memory/transfers.ts";
import type { Owner } from "../ownership.ts";
import { ANSWERS, type Queried } from "./queries.ts";
import { answerName, type Pairing } from "./rewrite.ts";

const ADDRESS_MODES = new Map<unknown, ImageDescriptor["addressMode"]>([
  ["wrap", "wrap"],
  ["mirror", "mirror"],
  ["clamp_to_border", "border"],
]);

/** What a sampler's initialiser asks for, over a texture whose coordinates are or are not normalised. */
function presetSampling({ members }: Variable, isNormalized: boolean): Sampling {
  const wantsNormalized = isNormalized || Boolean(members?.get("normalized_coords"));
  return {
    filter: members?.get("filter_mode") === "linear" ? "linear" : "point",
    addressModes: [0, 1, 2].map((axis) => ADDRESS_MODES.get(members?.get(`addr_mode_${axis}`)) ?? "clamp"),
    normalizedCoords: wantsNormalized && !members?.get("force_unnormalized_coords"),
  };
}

function samplingThrough(variable: Variable, sampler: DriverImage | undefined, isNormalized: boolean): Sampling {
  if (!sampler) return presetSampling(variable, isNormalized);
  const sampling = samplingOf(sampler.descriptor);
  return { ...sampling, normalizedCoords: sampling.normalizedCoords || isNormalized };
}

/** Before each launch, points the references that `pairReferences` made at their images and samplers. */
export class ReferenceBinder {
  private readonly bound = new Map<string, DriverImage>();
  private readonly answers = new Map<string, number>();

  constructor(
    private readonly owner: Owner,
    private readonly module: bigint,
    private readonly pairings: readonly Pairing[],
  ) {}

  set(name: string, image: DriverImage): void {
    this.bound.set(name, image);
  }

  bindFor(kernel: BackendKernel, parameters: Uint8Array): void {
    for (const pairing of this.pairings) {
      if (pairing.owner.isEntry && pairing.owner.name !== kernel.name) continue;
      const image = this.find(pairing.image, pairing, kernel, parameters);
      const descriptor = image?.descriptor;
      const sampler = pairing.sampler ? this.find(pairing.sampler, pairing, kernel, parameters) : image;
      const sampling = samplingThrough(
        pairing.sampler ?? pairing.image,
        sampler,
        descriptor?.normalizedCoords ?? false,
      );
      const reference = findReference(this.module, pairing.reference, pairing.type === "surfref");
      if (reference !== undefined) image?.bind(reference, sampling);
      this.answer(pairing, { variable: pairing.image, descriptor, sampling });
    }
  }

  /** Undefined for a variable of the module that nothing is bound to. */
  private find(source: Variable, pairing: Pairing, kernel: BackendKernel, parameters: Uint8Array) {
    const layout = kernel.parameterLayout[pairing.owner.parameters.indexOf(source)];
    if (!layout) return this.bound.get(source.name);
    const handle = new DataView(parameters.buffer, parameters.byteOffset).getBigUint64(layout.byteOffset, true);
    const kind = pairing.type === "surfref" ? "surface" : "texture";
    const image = DriverImage.withHandle(this.owner, kind, handle);
    if (image) return image;
    const wanted = source === pairing.sampler ? "sampler" : kind;
    throw invalidValue(`parameter ${source.name} of ${kernel.name} needs a ${wanted}`);
  }

  /** A new answer waits for earlier launches, which may still read the old one. */
  private answer(pairing: Pairing, queried: Queried): void {
    for (const query of pairing.queries) {
      const [name, value] = [answerName(pairing, query), ANSWERS[query](queried)];
      if (this.answers.get(name) === value) continue;
      const address = new BigUint64Array(1);
      cu.cuModuleGetGlobal_v2(address, null, this.module, name);
      write(this.owner.primary, address[0], new Uint8Array(Uint32Array.of(value).buffer));
      this.answers.set(name, value);
    }
  }
}
