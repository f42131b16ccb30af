export { assertClose, type CloseOptions } from "./assert-close.ts";
export { availableBackends, type DefineTest, testOnBackends } from "./backends.ts";
