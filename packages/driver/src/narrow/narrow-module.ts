import { alignUp, type BackendKernel, CudaException, type LaunchRequest } from "@ptxkit/backend";
import type { CheckedModule } from "@ptxkit/parser";
import type { OutputSink } from "../device-output.ts";
import { variablesOf } from "../editing.ts";
import type { Extent } from "../memory/heap.ts";
import { fill, read, write } from "../memory/transfers.ts";
import type { AddressWindow } from "../memory/window.ts";
import { DriverModule, type GlobalVariable, type PreparedRequest } from "../module.ts";
import { Lease, type Owner } from "../ownership.ts";
import type { PrimaryContext } from "../primary-context.ts";
import { layoutModuleMemory, type ModuleMemory, widenModule } from "./rewrite.ts";
import { driverPlacedSymbols, initialBytes, SYMBOL_TABLE } from "./variables.ts";

const REWRITE_NOTE = "ptxkit info    : the module has 32-bit pointers, and was rewritten for this 64-bit driver";
/** No reference can have this name. */
const OWN_MEMORY = "(variables)";

function outOfReach(what: string): CudaException {
  const message = `${what} lies outside the 3.5 GiB that a 32-bit module can address; dispose of other buffers first`;
  return new CudaException("CUDA_ERROR_OUT_OF_MEMORY", message);
}

function lowWord(address: bigint): number {
  return Number(BigInt.asUintN(32, address));
}

/** A module with 32-bit pointers. */
export class NarrowModule extends DriverModule {
  private readonly globals = new Map<string, GlobalVariable>();

  static load(owner: Owner, request: PreparedRequest, checked: CheckedModule, stdout: OutputSink): NarrowModule {
    const primary = owner.enter();
    const { window } = primary;
    if (!window) {
      const message = "a module with 32-bit pointers needs virtual memory management, which this device does not offer";
      throw new CudaException("CUDA_ERROR_NOT_SUPPORTED", message);
    }
    const alignment = variablesOf(checked).reduce((most, variable) => Math.max(most, variable.alignment), 512);
    const block = primary.allocate(layoutModuleMemory(checked, 0).end + alignment);
    const memory = layoutModuleMemory(checked, alignUp(lowWord(block.address), alignment));
    let module: NarrowModule;
    try {
      if (!window.contains(block.address)) throw outOfReach("the memory for its variables");
      const image = widenModule(checked, memory, window.highWord);
      module = new NarrowModule(owner, { ...request, image }, stdout, window);
    } catch (error) {
      block.release();
      throw error;
    }
    module.held.set(OWN_MEMORY, new Lease(owner.leases, primary, block.release));
    try {
      module.initialize(checked, memory, block);
    } catch (error) {
      module.dispose();
      throw error;
    }
    return module;
  }

  private constructor(
    owner: Owner,
    request: PreparedRequest,
    stdout: OutputSink,
    private readonly window: AddressWindow,
  ) {
    super(owner, request, stdout);
    this.infoLog = `${REWRITE_NOTE}\n${this.infoLog}`.trimEnd();
  }

  override findGlobal(name: string): GlobalVariable | undefined {
    this.enter();
    return this.globals.get(name) ?? super.findGlobal(name);
  }

  override prepareLaunch(kernel: BackendKernel, request: LaunchRequest): PrimaryContext {
    for (const { address, label } of request.pointers) {
      if (address !== 0n && !this.window.contains(address)) throw outOfReach(label);
    }
    return super.prepareLaunch(kernel, request);
  }

  private initialize(checked: CheckedModule, { slots }: ModuleMemory, block: Extent): void {
    const primary = this.enter();
    const symbols = driverPlacedSymbols(checked, slots);
    const table = new BigUint64Array(symbols.length);
    if (symbols.length > 0) read(primary, this.driverAddressOf(SYMBOL_TABLE), new Uint8Array(table.buffer));
    const places = new Map([...slots, ...symbols.map((symbol, index) => [symbol, lowWord(table[index])] as const)]);

    const named = new Set(checked.variables);
    fill(primary, block.address, Uint8Array.of(0), block.byteLength);
    for (const variable of variablesOf(checked)) {
      const { name, byteSize, initializer } = variable;
      const slot = slots.get(variable);
      if (slot !== undefined) {
        const address = block.address + BigInt(slot - lowWord(block.address));
        if (initializer?.bytes.length) write(primary, address, initialBytes(variable, places));
        if (named.has(variable)) this.globals.set(name, { address, byteLength: byteSize });
      } else if (initializer?.addresses.some(({ symbol }) => symbol.kind === "function" || !slots.has(symbol))) {
        write(primary, this.driverAddressOf(name), initialBytes(variable, places));
      }
    }
  }

  private driverAddressOf(name: string): bigint {
    const variable = super.findGlobal(name);
    if (variable) return variable.address;
    const message = `the driver hides ${name}, whose addresses must be filled in; declare it at module scope`;
    throw new CudaException("CUDA_ERROR_NOT_SUPPORTED", message);
  }
}
