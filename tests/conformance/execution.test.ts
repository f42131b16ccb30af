import { replayFolders } from "./replay.ts";

replayFolders(["execution", "validation"]);
