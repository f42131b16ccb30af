// A backend that runs nothing and notes what it is asked, for tests of what the API does before and after a launch.

import { CudaContext } from "../../packages/api/src/context.ts";
import { DEFAULT_DEVICE_MODEL, layoutParameters } from "../../packages/backend/src/index.ts";

const ATTRIBUTES = {
  maxThreadsPerBlock: 1024,
  sharedSizeBytes: 0,
  constSizeBytes: 0,
  localSizeBytes: 0,
  numRegs: 8,
  ptxVersion: 90,
  binaryVersion: 90,
};

class Recorder {
  readonly device = { ...DEFAULT_DEVICE_MODEL, name: "recorder", ordinal: 0, totalMemoryBytes: 2 ** 40 };
  readonly lost = false;
  readonly live = new Set();
  readonly calls = [];
  request;
  onLaunch = () => {};
  #allocations = 0n;

  constructor(readonly name) {}

  own(kind, fields = {}) {
    const resource = { kind, ...fields, dispose: () => this.live.delete(resource) };
    this.live.add(resource);
    return resource;
  }

  count(kind) {
    return [...this.live].filter((resource) => resource.kind === kind).length;
  }

  allocate(byteLength) {
    const index = ++this.#allocations;
    return this.own("memory", { address: (index << 32n) | ((index << 12n) & 0xffff_ffffn), byteLength });
  }

  write(_address, bytes) {
    this.calls.push(`write ${bytes.length}`);
  }

  read(_address, into) {
    this.calls.push(`read ${into.length}`);
  }

  loadModule({ checked }) {
    const kernels = checked.functions
      .filter(({ isEntry }) => isEntry)
      .map((entry) => ({
        name: entry.name,
        attributes: ATTRIBUTES,
        parameterLayout: layoutParameters(entry),
        launch: (request) => {
          this.request = { ...request, parameters: Buffer.from(request.parameters) };
          this.onLaunch();
          return { wallTimeMs: 0, diagnostics: [], engine: "interpreter" };
        },
      }));
    return this.own("module", { kernels, infoLog: "" });
  }

  createStream() {
    return this.own("stream", { synchronize() {}, async synchronizeAsync() {}, wait() {} });
  }

  createEvent() {
    return this.own("event", { record() {} });
  }

  synchronize() {}

  dispose() {
    this.calls.push("dispose");
  }
}

export function record(name = "cuda") {
  const backend = new Recorder(name);
  return { backend, context: new CudaContext(backend) };
}
