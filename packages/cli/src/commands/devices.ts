import { CudaDriver, type DeviceInfo } from "@ptxkit/api";
import { formatDim3, WARP_SIZE } from "@ptxkit/backend";
import type { Command } from "commander";
import { jsonOption } from "../options.ts";
import { print, printJson } from "../output.ts";

export function configure(command: Command): void {
  command.addOption(jsonOption()).action(listDevices);
}

function listDevices({ json }: { readonly json?: boolean }): void {
  const { version, devices } = CudaDriver;
  if (json) printJson({ ok: true, version, devices });
  else print([`CUDA driver ${version}`, ...devices.map(describeDevice)].join("\n\n"));
}

function describeDevice(device: DeviceInfo): string {
  const rows = Object.entries({
    memory: `${Math.round(device.totalMemoryBytes / 2 ** 20)} MiB`,
    multiprocessors: device.multiprocessorCount,
    "threads per block": device.maxThreadsPerBlock,
    "largest block": formatDim3(device.maxBlock),
    "largest grid": formatDim3(device.maxGrid),
    "blocks per cluster": device.maxBlocksPerCluster || "no clusters",
    "cooperative launches": device.supportsCooperativeLaunch ? "yes" : "no",
    "shared bytes per block": `${device.maxSharedBytesPerBlock} (${device.maxStaticSharedBytes} static)`,
    "local bytes per thread": device.maxLocalBytesPerThread,
    "const bytes": device.maxConstBytes,
    "parameter bytes": device.maxParameterBytes,
    "registers per thread": device.maxRegistersPerThread,
    "threads per multiprocessor": device.maxWarpsPerMultiprocessor * WARP_SIZE,
    "blocks per multiprocessor": device.maxBlocksPerMultiprocessor,
    "registers per multiprocessor": device.registersPerMultiprocessor,
    "shared bytes per multiprocessor": device.sharedBytesPerMultiprocessor,
  });
  const width = Math.max(...rows.map(([label]) => label.length));
  const lines = rows.map(([label, value]) => `  ${label.padEnd(width)}  ${value}`);
  return [`device ${device.ordinal}: ${device.name} (${device.arch})`, ...lines].join("\n");
}
