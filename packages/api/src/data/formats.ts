import { readCsv, writeCsv } from "./csv.ts";
import { DataError, within } from "./data-error.ts";
import { convertElements, type DataArray, type ElementType, elementSize } from "./elements.ts";
import { readJsonArray, writeJsonArray } from "./json.ts";
import { isNpy, readNpy, writeNpy } from "./npy.ts";
import { decodeText } from "./text.ts";

type DataFormat = "npy" | "json" | "csv" | "raw";

const FORMATS_BY_EXTENSION = new Map<string, DataFormat>([
  ["npy", "npy"],
  ["json", "json"],
  ["csv", "csv"],
  ["tsv", "csv"],
  ["txt", "csv"],
]);

/** Formats that hold data, but would be nonsense if read as raw elements. */
const ADVICE_BY_EXTENSION = new Map([
  ["npz", "save each array by itself with numpy.save"],
  ["xlsx", "save the sheet as CSV"],
  ["xls", "save the sheet as CSV"],
  ["ods", "save the sheet as CSV"],
  ["gz", "unpack it first"],
  ["zip", "unpack it first"],
]);

function extensionOf(file: string): string {
  return /\.(\w+)$/.exec(file)?.[1].toLowerCase() ?? "";
}

function formatOf(file: string): DataFormat {
  return FORMATS_BY_EXTENSION.get(extensionOf(file)) ?? "raw";
}

/** Whether the file's format leaves the element type open, and cannot do without one. */
export function needsType(file: string): boolean {
  return formatOf(file) === "json" || formatOf(file) === "csv";
}

/** Reads by the name's extension. A .npy file is converted to `type`; a raw file without one gives bytes. */
export function readDataFile(file: string, bytes: Uint8Array, type?: ElementType): DataArray {
  return within(file, () => {
    const format = isNpy(bytes) ? "npy" : formatOf(file);
    if (format === "npy") return type ? convertElements(readNpy(bytes), type) : readNpy(bytes);
    if (format === "raw") {
      const advice = ADVICE_BY_EXTENSION.get(extensionOf(file));
      if (advice) throw new DataError(`this format cannot be read; ${advice}`);
      return rawElements(bytes, type ?? "u8");
    }
    if (!type) throw new DataError("the element type is not given");
    return (format === "json" ? readJsonArray : readCsv)(decodeText(bytes), type);
  });
}

export function rawElements(bytes: Uint8Array, type: ElementType): DataArray {
  if (bytes.length % elementSize(type) === 0) return { type, bytes };
  throw new DataError(`${bytes.length} bytes are not a whole number of ${type} elements`);
}

export function writeDataFile(file: string, array: DataArray): Uint8Array | string {
  switch (formatOf(file)) {
    case "npy":
      return writeNpy(array);
    case "json":
      return writeJsonArray(array);
    case "csv":
      return extensionOf(file) === "csv" ? writeCsv(array) : writeCsv(array).replaceAll(",", "\t");
    case "raw":
      return array.bytes;
  }
}
