import { replayFolders } from "./replay.ts";

replayFolders(["arithmetic"]);
