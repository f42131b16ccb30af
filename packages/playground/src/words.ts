/** A mnemonic with its modifiers, a register or another name. Use it only where `lastIndex` plays no part. */
export const WORD = /[%$a-zA-Z_][\w$]*(?:\.\w+(?:::\w+)*)*/g;
