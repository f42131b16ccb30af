import { CaseSetup } from "@ptxkit/api/cases/setup.ts";
import { DebugSession } from "@ptxkit/api/debug/session.ts";
import { Timeline } from "@ptxkit/api/debug/timeline.ts";
import type { FlagLaunch } from "../launch/launch-flags.ts";
import { type ContextFlags, contextOptions } from "../options.ts";

/** Stops before the first instruction of a launch that was given by flags. */
export function openSession({ testCase, folder }: FlagLaunch, flags: ContextFlags, profile: boolean): DebugSession {
  const timeline = new Timeline(contextOptions(flags), (context) => {
    const [launch] = new CaseSetup(context, testCase, folder).launches;
    return { ...launch, config: { ...launch.config, profile } };
  });
  return new DebugSession(timeline);
}
