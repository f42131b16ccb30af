import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { COMMANDS } from "./commands.ts";
import { ExitStatus, reportFailure } from "./failure.ts";

async function main(args: readonly string[]): Promise<void> {
  const program = new Command("ptxkit")
    .description("Run NVIDIA PTX anywhere: on an emulator that needs no GPU, or on the CUDA driver.")
    .version(manifest.version)
    .showHelpAfterError("(add --help to see the usage)")
    .exitOverride();
  const asked = args[0] === "help" ? args[1] : args[0];
  for (const { name, summary, load } of COMMANDS) {
    const command = program.command(name, { hidden: summary === undefined }).description(summary ?? "");
    if (name === asked) (await load()).configure(command);
  }
  await program.parseAsync(args, { from: "user" });
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit(process.exitCode ?? ExitStatus.fine);
});

const args = process.argv.slice(2);
main(args).catch((error) => reportFailure(error, args.includes("--json")));
