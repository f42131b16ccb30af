import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";

/** Links like this one are out in the world. Never make it again. */
export const LINK_V1 = readFileSync(new URL("link-v1.txt", import.meta.url), "utf8").trim();

/** By the recipe in the docs, with none of the playground's code. */
export function linkOf(content) {
  const json = typeof content === "string" ? content : JSON.stringify(content);
  return `#v1=${deflateSync(json).toString("base64url")}`;
}
