// What only the observed build exports.

export { mbarrierAgent } from "./checks/access";
// Exported only so that Binaryen does not fold them into their callers.
export { spreadUndefined } from "./checks/arithmetic";
export { addBeside } from "./checks/cells";
export { checkContents } from "./checks/contents";
export { checkAccess, checkWarpOperation, finishOperation } from "./checks/index";
export { attachMarks, copyMarks, markMemory } from "./checks/marks";
export { checkRaces, enterPage, searchRivals, touchWord } from "./checks/races";
