// What a program may rely on whichever backend it runs on. A fault would end a GPU's contexts for the whole process,
// so faults are tested with each backend's own tests.

import { suite } from "uvu";
import { testOnBackends } from "../../packages/api/src/testing/backends.ts";
import jit from "./jit.ts";
import launching from "./launching.ts";
import memory from "./memory.ts";
import streams from "./streams.ts";

const test = suite("contract");

for (const define of [memory, jit, launching, streams]) define((name, body) => testOnBackends(test, name, body));

test.run();
