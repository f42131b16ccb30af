// The driver's structs on a 64-bit host. Only the fields in use are listed; every other byte is zero.

type Field = readonly [byteOffset: number, byteSize: 4 | 8];

export const STRUCTS = {
  CUmemAllocationProp: { byteSize: 32, fields: { type: [0, 4], "location.type": [8, 4], "location.id": [12, 4] } },
  CUmemAccessDesc: { byteSize: 12, fields: { "location.type": [0, 4], "location.id": [4, 4], flags: [8, 4] } },
  CUlaunchConfig: {
    byteSize: 56,
    fields: {
      gridDimX: [0, 4],
      gridDimY: [4, 4],
      gridDimZ: [8, 4],
      blockDimX: [12, 4],
      blockDimY: [16, 4],
      blockDimZ: [20, 4],
      sharedMemBytes: [24, 4],
      hStream: [32, 8],
      attrs: [40, 8],
      numAttrs: [48, 4],
    },
  },
  CUlaunchAttribute: {
    byteSize: 72,
    fields: {
      id: [0, 4],
      "value.cooperative": [8, 4],
      "value.clusterDim.x": [8, 4],
      "value.clusterDim.y": [12, 4],
      "value.clusterDim.z": [16, 4],
    },
  },
  CUDA_ARRAY3D_DESCRIPTOR: {
    byteSize: 40,
    fields: { Width: [0, 8], Height: [8, 8], Depth: [16, 8], Format: [24, 4], NumChannels: [28, 4], Flags: [32, 4] },
  },
  CUDA_MEMCPY3D: {
    byteSize: 200,
    fields: {
      srcMemoryType: [32, 4],
      srcDevice: [48, 8],
      srcArray: [56, 8],
      srcPitch: [72, 8],
      srcHeight: [80, 8],
      dstMemoryType: [120, 4],
      dstDevice: [136, 8],
      dstArray: [144, 8],
      dstPitch: [160, 8],
      dstHeight: [168, 8],
      WidthInBytes: [176, 8],
      Height: [184, 8],
      Depth: [192, 8],
    },
  },
  CUDA_RESOURCE_DESC: {
    byteSize: 144,
    fields: {
      resType: [0, 4],
      "res.array.hArray": [8, 8],
      "res.linear.devPtr": [8, 8],
      "res.linear.format": [16, 4],
      "res.linear.numChannels": [20, 4],
      "res.linear.sizeInBytes": [24, 8],
    },
  },
  CUDA_TEXTURE_DESC: {
    byteSize: 104,
    fields: {
      "addressMode[0]": [0, 4],
      "addressMode[1]": [4, 4],
      "addressMode[2]": [8, 4],
      filterMode: [12, 4],
      flags: [16, 4],
    },
  },
} as const satisfies Record<string, { byteSize: number; fields: Record<string, Field> }>;

type StructName = keyof typeof STRUCTS;

export type StructValues<Name extends StructName> = {
  readonly [Key in keyof (typeof STRUCTS)[Name]["fields"]]?: number | bigint;
};

/** One struct, or several as a C array. */
export function encodeStruct<Name extends StructName>(name: Name, ...elements: StructValues<Name>[]): Uint8Array {
  const { byteSize, fields }: { byteSize: number; fields: Record<string, Field> } = STRUCTS[name];
  const view = new DataView(new ArrayBuffer(byteSize * elements.length));
  elements.forEach((values, index) => {
    for (const [key, value] of Object.entries(values) as [string, number | bigint][]) {
      const [byteOffset, size] = fields[key];
      if (size === 4) view.setUint32(index * byteSize + byteOffset, Number(value), true);
      else view.setBigUint64(index * byteSize + byteOffset, BigInt(value), true);
    }
  });
  return new Uint8Array(view.buffer);
}
