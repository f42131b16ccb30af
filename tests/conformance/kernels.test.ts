import { replayFolders } from "./replay.ts";

replayFolders(["kernels", "defects", "legacy"]);
