// Version 1 of the link format, which docs/playground.md states. Old links must open for ever: change it only by
// adding optional members, or under a new version.

import { isElementType } from "@ptxkit/api/values/element-types.ts";
import { type ArgumentSetting, DEFAULT_LAUNCH, FILLS, type Launch, MAX_PTX_BYTES, MIB, type Sketch } from "./sketch.ts";

const VERSION = 1;
const LINK = /^#v(\d+)=(.*)$/s;
const MAX_LINK_LENGTH = MIB;
const MAX_JSON_BYTES = 2 * MAX_PTX_BYTES;
/** Deflate grows data a thousandfold at most, so feeding it this much at a time keeps a bomb small. */
const INFLATE_BYTES = 1024;

export class LinkError extends Error {}

function damaged(cause: string): LinkError {
  return new LinkError(`This link is damaged: ${cause}. Ask for it again, and take care to copy all of it.`);
}

export function isShareLink(fragment: string): boolean {
  return LINK.test(fragment);
}

/** Gives the fragment, with its "#". */
export async function encodeLink(sketch: Sketch): Promise<string> {
  const json = new Blob([JSON.stringify(sketch)]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const fragment = `#v${VERSION}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  if (json.size <= MAX_JSON_BYTES && fragment.length <= MAX_LINK_LENGTH) return fragment;
  throw new LinkError("This kernel is too large for a link. Save it, and send the file.");
}

export async function decodeLink(fragment: string): Promise<Sketch> {
  if (fragment.length > MAX_LINK_LENGTH) {
    throw new LinkError(`This link is too large: the limit is ${MAX_LINK_LENGTH / MIB} MiB.`);
  }
  const [, version, payload] = LINK.exec(fragment) ?? [];
  if (version === undefined) throw damaged("it names no version");
  if (Number(version) !== VERSION) {
    throw new LinkError("This link comes from another version of the playground. Open it in the newest one.");
  }
  let json: unknown;
  try {
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    json = JSON.parse(await inflate(Uint8Array.from(binary, (character) => character.charCodeAt(0))));
  } catch (error) {
    throw error instanceof LinkError ? error : damaged("it is cut short, or a character has changed");
  }
  return readSketch(json);
}

async function inflate(packed: Uint8Array<ArrayBuffer>): Promise<string> {
  let [read, written] = [0, 0];
  const pieces = new ReadableStream<BufferSource>({
    pull(controller) {
      if (read >= packed.length) return controller.close();
      controller.enqueue(packed.subarray(read, read + INFLATE_BYTES));
      read += INFLATE_BYTES;
    },
  });
  const reader = pieces.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    written += next.value.length;
    if (written > MAX_JSON_BYTES) {
      await reader.cancel();
      throw new LinkError(`This link is too large: it unpacks to more than ${MAX_JSON_BYTES / MIB} MiB.`);
    }
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}

type Members = Readonly<Record<string, unknown>>;

function membersOf(value: unknown, what: string): Members {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Members;
  throw damaged(`${what} is not an object`);
}

/** A member that is left out takes the default, and any other must have the default's type. */
function member<Value>(members: Members, name: string, byDefault: Value): Value {
  const value = members[name] ?? byDefault;
  if (typeof value === typeof byDefault && Array.isArray(value) === Array.isArray(byDefault)) return value as Value;
  throw damaged(`"${name}" has the wrong type`);
}

/** Keeps only the members that it knows. */
export function readSketch(json: unknown): Sketch {
  const members = membersOf(json, "its content");
  if (typeof members.ptx !== "string") throw damaged("it holds no PTX");
  const launch = readLaunch(membersOf(members.launch ?? {}, '"launch"'));
  return { name: member(members, "name", "kernel.ptx"), ptx: members.ptx.replace(/\r\n?/g, "\n"), launch };
}

function readLaunch(members: Members): Launch {
  const read = <Name extends keyof Launch>(name: Name): Launch[Name] => member(members, name, DEFAULT_LAUNCH[name]);
  return {
    entry: read("entry"),
    grid: read("grid"),
    block: read("block"),
    sharedBytes: read("sharedBytes"),
    arch: read("arch"),
    checks: read("checks"),
    args: read("args").map((setting) => readArgument(membersOf(setting, "an argument"))),
  };
}

function readArgument(members: Members): ArgumentSetting {
  const { type } = members;
  if (type === undefined) return { value: member(members, "value", "0") };
  if (!isElementType(type)) throw damaged("a buffer has an unknown type");
  if (members.values !== undefined) return { type, values: member(members, "values", "") };
  const fill = FILLS.find((known) => known === members.fill);
  if (!fill) throw damaged("a buffer has an unknown fill");
  return { type, count: member(members, "count", 1), fill };
}
