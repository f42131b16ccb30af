// Most instructions take about as long as any other, so counting them bounds a block's time. A few can fill or copy
// megabytes, or call the host, and these also draw on a budget of bytes.

import { FREE_BULK_BYTES } from "../generated/abi";
import { worker } from "./worker";

/** False once the budget is spent. */
export function spend(bytes: u32): bool {
  if (bytes < FREE_BULK_BYTES) return true;
  worker.bulkBytes += bytes;
  return worker.bulkBytes <= worker.launch.maxBulkBytes;
}
