import type { Family, FormDefinition } from "../definition.ts";

interface Geometry {
  /** The lengths that the coordinate vector may have, and those of an offset or gradient. */
  readonly coordinates: string;
  readonly axes: string;
  readonly coordinateTypes?: string;
}

const GEOMETRIES: Readonly<Record<string, Geometry>> = {
  "1d": { coordinates: "1/2/4", axes: "1" },
  "2d": { coordinates: "2/4", axes: "2" },
  "3d": { coordinates: "4", axes: "4" },
  a1d: { coordinates: "2/4", axes: "1" },
  a2d: { coordinates: "4", axes: "2" },
  cube: { coordinates: "4", axes: "4", coordinateTypes: "f32" },
  acube: { coordinates: "4", axes: "4", coordinateTypes: "f32" },
  "2dms": { coordinates: "4", axes: "2", coordinateTypes: "s32" },
  a2dms: { coordinates: "4", axes: "2", coordinateTypes: "s32" },
};
const EXTRAS_GATE = { "offset depth": "4.3 sm_30" };
const CLAMP = "trap|clamp|zero";
const SURFACE_GATES = {
  ".clamp .zero": "2.0",
  ".ca .cg .cs .cv .wb .wt": "2.0 sm_20",
  ".3d .a1d .a2d": "3.0 sm_20",
};

/** A layer or sample number is an integer even among float coordinates, so such a vector is read as bits. */
function texture(name: string): string {
  return `[texture:texref, coordinates:${name.startsWith("a") ? "b32" : "2"}*${GEOMETRIES[name].coordinates}]`;
}

/** Depth is compared only where the coordinates are floats. */
function extras(name: string, coordinateType = "f32"): string {
  const offset = name.endsWith("cube") ? "" : `{, offset:s32*${GEOMETRIES[name].axes}}`;
  return offset + (name === "3d" || coordinateType === "s32" ? "" : "{, depth:f32}");
}

function fetches(name: string): FormDefinition[] {
  const { axes, coordinateTypes = "f32|s32" } = GEOMETRIES[name];
  const modes = [["{.base}", ""]];
  if (!name.endsWith("ms")) modes.push([".level", ", lod:2"], [".grad", `, dPdx:f32*${axes}, dPdy:f32*${axes}`]);
  return coordinateTypes
    .split("|")
    .flatMap((type) =>
      modes.flatMap(([mode, detail]) =>
        ["v4.f32|u32|s32|f16", "v2.f16x2"].map(
          (result) => `tex${mode}.${name}.${result}.${type} d*v{|p}, ${texture(name)}${detail}${extras(name, type)}`,
        ),
      ),
    );
}

/** One form for each geometry of a surface. */
function perSurface(
  geometries: string,
  forms: (geometry: string, surface: string) => FormDefinition[],
): FormDefinition[] {
  return geometries.split("|").flatMap((name) => {
    return forms(name, `[surface:surfref, coordinates:s32*${GEOMETRIES[name].coordinates}]`);
  });
}

const UNFORMATTED = ["{.v2|v4}.b32|b16|b8", "{.v2}.b64"];

export const TEXTURES: Family = {
  title: "Textures",
  instructions: {
    tex: {
      summary: "Samples a texture.",
      gates: {
        ...EXTRAS_GATE,
        ".a1d .a2d": "2.3",
        ".cube": "3.0",
        ".acube": "3.0 sm_20",
        ".base .level .grad": "3.1 sm_20",
        ".2dms .a2dms": "3.2 sm_30",
        ".f16 .f16x2": "4.2 sm_53",
        ".grad+.cube .grad+.acube": "4.3",
      },
      forms: () => Object.keys(GEOMETRIES).flatMap(fetches),
    },
    tld4: {
      summary: "Fetches one component of the four texels that linear filtering would blend.",
      since: "2.2 sm_20",
      gates: { ...EXTRAS_GATE, ".a2d .cube .acube": "4.3 sm_30" },
      forms: () =>
        ["2d", "a2d", "cube", "acube"].map(
          (name) => `tld4.r|g|b|a.${name}.v4.f32|u32|s32.f32 d*v{|p}, ${texture(name)}${extras(name)}`,
        ),
    },
    txq: {
      summary: "Reads a property of a texture or sampler.",
      since: "1.5",
      forms: [
        "txq.width|height|depth|normalized_coords.b32 d, [texture:texref]",
        ["txq.channel_data_type|channel_order.b32 d, [texture:texref]", "2.1"],
        [
          "txq.array_size|num_mipmap_levels|num_samples.b32 d, [texture:texref]",
          "4.1",
          { ".num_mipmap_levels": "sm_20", ".num_samples": "sm_30" },
        ],
        ["txq.level.width|height|depth.b32 d, [texture:texref], lod:s32", "4.3 sm_30"],
        "txq.filter_mode|addr_mode_0|addr_mode_1|addr_mode_2.b32 d, [sampler:samplerref]",
        ["txq.force_unnormalized_coords.b32 d, [sampler:samplerref]", "2.2"],
      ],
    },
    istypep: {
      summary: "Tests whether a handle is a texture, a sampler or a surface.",
      since: "4.0 sm_30",
      forms: ["istypep.texref|samplerref|surfref d:pred, a:u64"],
    },
  },
};

export const SURFACES: Family = {
  title: "Surfaces",
  instructions: {
    suld: {
      summary: "Loads raw bytes from a surface.",
      since: "1.5",
      gates: SURFACE_GATES,
      forms: () =>
        perSurface("1d|2d|3d|a1d|a2d", (name, surface) =>
          UNFORMATTED.map((data) => `suld.b.${name}{.ca|cg|cs|cv}${data}.${CLAMP} ~d*v, ${surface}`),
        ),
    },
    sust: {
      summary: "Stores raw bytes or a formatted sample to a surface.",
      since: "1.5",
      gates: SURFACE_GATES,
      forms: () => [
        ...perSurface("1d|2d|3d|a1d|a2d", (name, surface) =>
          UNFORMATTED.map((data) => `sust.b.${name}{.wb|cg|cs|wt}${data}.${CLAMP} ${surface}, ~c*v`),
        ),
        ...perSurface("1d|2d|3d", (name, surface) => [
          [`sust.p.${name}{.wb|cg|cs|wt}{.v2|v4}.b32.${CLAMP} ${surface}, c*v`, "2.0 sm_20"],
        ]),
      ],
    },
    sured: {
      summary: "Updates a surface in one indivisible step.",
      since: "2.0 sm_20",
      gates: { ".3d": "3.0", ".min+.u64 .max+.u64 .s64 .b64": "8.1 sm_50" },
      forms: () =>
        perSurface("1d|2d|3d", (name, surface) =>
          [
            "b.add.u32|s32|u64",
            "b.min|max.u32|s32|u64|s64",
            "b.and|or.b32",
            "p.add|min|max|and|or.b32",
            "p.min|max.b64",
          ].map((operation) => `sured.${operation}.${name}.${CLAMP} ${surface}, c`),
        ),
    },
    suq: {
      summary: "Reads a property of a surface.",
      since: "1.5",
      gates: { ".channel_data_type .channel_order": "2.1", ".array_size": "4.1", ".memory_layout": "4.2" },
      forms: [
        "suq.width|height|depth|channel_data_type|channel_order|array_size|memory_layout.b32 d, [surface:surfref]",
      ],
    },
  },
};
