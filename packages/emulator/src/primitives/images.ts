import { defineFamily, warp } from "./define.ts";

export const textures = defineFamily("textures", {
  /**
   * Sources: the handle; the filter, the address mode and whether coordinates are normalised; three coordinates; a
   * layer; and three offsets. Destinations: four channels.
   */
  sampleTexture: warp("effect", "dimensions", "geometry", "integerCoordinates", "gatherChannel"),
  /** Source: a handle. Destination: a word of its Image record, or all ones if it names none. */
  imageField: warp("query", "offset"),
});

export const surfaces = defineFamily("surfaces", {
  /** Sources: the handle, three coordinates, and the data to write. Destinations: the data read. */
  accessSurface: warp("effect", "access", "size", "outOfRange", "formatted", "reduction"),
});
