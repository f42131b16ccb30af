/** Data that cannot be read as asked. The message names the cause and is meant for the user. */
export class DataError extends Error {
  override readonly name: string = "DataError";
}

/** Runs `read`, and says where a DataError from it arose. */
export function within<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof DataError) throw new DataError(`${place}: ${error.message}`, { cause: error });
    throw error;
  }
}

/** A user's text, cut short and escaped so that it fits in a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);
}
