import { replayFolders } from "./replay.ts";

replayFolders(["bench"]);
