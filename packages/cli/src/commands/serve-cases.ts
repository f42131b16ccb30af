// The child process in which `test`, `record` and `diff` run cases on a GPU.

import { DiskFolder } from "@ptxkit/api/cases/disk-folder.ts";
import { LocalRunner } from "@ptxkit/api/cases/runner.ts";
import type { Command } from "commander";
import { UsageError } from "../failure.ts";
import { type Exchanges, type Request, toFailure } from "../suite/child-protocol.ts";

export function configure(command: Command): void {
  command.action(serve);
}

function serve(): void {
  if (!process.send) throw new UsageError("only ptxkit itself runs this command");
  let runner: LocalRunner;
  let folder: DiskFolder | undefined;

  async function answer(request: Request): Promise<Exchanges[keyof Exchanges]["reply"]> {
    if (request.kind === "open") {
      runner = new LocalRunner(request.options);
      return { conditions: runner.conditions, deviceName: runner.deviceName };
    }
    if (folder?.caseFile !== request.caseFile) folder = new DiskFolder(request.caseFile);
    const outcome = await runner.run(request.testCase, folder);
    return { outcome, lost: runner.lost };
  }

  process.on("message", async (request: Request) => process.send?.(await answer(request).catch(toFailure)));
  // Ctrl-C reaches the parent too, and the parent decides.
  process.on("SIGINT", () => {});
  // An orderly exit would wait for a kernel that may never end.
  process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
}
