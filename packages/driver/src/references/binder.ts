import { type BackendKernel, type ImageDescriptor, invalidValue } from "@ptxkit/backend";
import type { Variable } from "@ptxkit/parser";
import { DriverImage, findReference, type Sampling, samplingOf, setSampling } from "../image.ts";
import type { Owner } from "../ownership.ts";
import type { Pairing } from "./rewrite.ts";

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

/** Before each launch, points the references that `pairReferences` made at their images and samplers. */
export class ReferenceBinder {
  private readonly bound = new Map<string, DriverImage>();
  private readonly references = new Map<Pairing, bigint>();

  constructor(
    private readonly owner: Owner,
    module: bigint,
    pairings: readonly Pairing[],
  ) {
    for (const pairing of pairings) {
      const reference = findReference(module, pairing.reference, pairing.type === "surfref");
      if (reference !== undefined) this.references.set(pairing, reference);
    }
  }

  set(name: string, image: DriverImage): void {
    this.bound.set(name, image);
  }

  bindFor(kernel: BackendKernel, parameters: Uint8Array): void {
    for (const [pairing, reference] of this.references) {
      const { owner, type } = pairing;
      if (owner.isEntry && owner.name !== kernel.name) continue;
      const find = (source: Variable): DriverImage | undefined => {
        const layout = kernel.parameterLayout[owner.parameters.indexOf(source)];
        if (!layout) return this.bound.get(source.name);
        const handle = new DataView(parameters.buffer, parameters.byteOffset).getBigUint64(layout.byteOffset, true);
        const kind = type === "surfref" ? "surface" : "texture";
        const image = DriverImage.withHandle(this.owner, kind, handle);
        if (image) return image;
        throw invalidValue(
          `parameter ${source.name} of ${kernel.name} needs a ${source === pairing.sampler ? "sampler" : kind}`,
        );
      };
      const image = find(pairing.image);
      if (image) image.bind(reference, pairing.sampler && this.sampling(image, pairing.sampler, find(pairing.sampler)));
      // An unbound reference can still be asked about its initialiser.
      else if (type === "texref") setSampling(reference, presetSampling(pairing.image, false), false);
    }
  }

  private sampling({ descriptor }: DriverImage, variable: Variable, sampler: DriverImage | undefined): Sampling {
    if (!sampler) return presetSampling(variable, descriptor.normalizedCoords);
    const sampling = samplingOf(sampler.descriptor);
    return { ...sampling, normalizedCoords: sampling.normalizedCoords || descriptor.normalizedCoords };
  }
}
