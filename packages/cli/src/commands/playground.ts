import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { UsageError } from "../failure.ts";
import { wholeNumber } from "../options.ts";
import { print } from "../output.ts";

const HOST = "127.0.0.1";
const USUAL_PORT = 8032;
const HIGHEST_PORT = 65_535;
const LOCAL_HOST_HEADER = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const CONTENT_TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".css", "text/css; charset=utf-8"],
  [".svg", "image/svg+xml"],
]);

/** By the path of their URL. */
type Files = ReadonlyMap<string, { readonly type: string; readonly body: Buffer }>;

export function configure(command: Command): void {
  command
    .option("--port <number>", `the port on localhost (default: ${USUAL_PORT}, or any free one)`, wholeNumber(0))
    .option("--path", "print the folder of the static files, to host them elsewhere")
    .action(serve);
}

async function serve({ port, path }: { readonly port?: number; readonly path?: boolean }): Promise<void> {
  const folder = new URL("playground/", import.meta.url);
  if (path) return print(fileURLToPath(folder));
  if (port !== undefined && port > HIGHEST_PORT) throw new UsageError(`--port can be ${HIGHEST_PORT} at most`);

  const files = readFiles(folder);
  const server = createServer((request, response) => respond(files, request, response));
  await listen(server, port ?? USUAL_PORT).catch((error: NodeJS.ErrnoException) => {
    if (port === undefined) return listen(server, 0);
    const cause = error.code === "EADDRINUSE" ? "is in use" : `cannot be opened (${error.code})`;
    throw new UsageError(`port ${port} ${cause}; choose another, or leave --port out`);
  });
  print(`The playground is at http://${HOST}:${(server.address() as AddressInfo).port}/ (Ctrl-C stops it)`);
}

async function listen(server: Server, port: number): Promise<void> {
  await once(server.listen(port, HOST), "listening");
}

/** All are read now, so that nothing in a request ever reaches the file system. */
function readFiles(folder: URL): Files {
  const files = readdirSync(folder).flatMap((name) => {
    const type = CONTENT_TYPES.get(extname(name));
    return type ? [[`/${name}`, { type, body: readFileSync(new URL(name, folder)) }] as const] : [];
  });
  return new Map(files);
}

function respond(files: Files, { method, url = "/", headers }: IncomingMessage, response: ServerResponse): void {
  const refuse = (status: number, reason: string): void => {
    response.writeHead(status, { "Content-Type": "text/plain", Allow: "GET, HEAD" }).end(`${reason}\n`);
  };
  const [path] = url.split("?");
  const file = files.get(path === "/" ? "/index.html" : path);
  if (!LOCAL_HOST_HEADER.test(headers.host ?? "")) refuse(403, "The playground answers only as localhost.");
  else if (method !== "GET" && method !== "HEAD") refuse(405, "The playground only gives out files.");
  else if (!file) refuse(404, "The playground has no such file.");
  else {
    const fileHeaders = { "Content-Type": file.type, "Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff" };
    response.writeHead(200, fileHeaders).end(file.body);
  }
}
