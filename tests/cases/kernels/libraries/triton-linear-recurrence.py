import triton
import triton.language as tl


@triton.jit
def compose(a1, b1, a2, b2):
    return a1 * a2, b1 * a2 + b2


@triton.jit
def recurrence(out, a, b, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    at = tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    _, state = tl.associative_scan((tl.load(a + at).to(tl.int64), tl.load(b + at).to(tl.int64)), 0, compose)
    tl.store(out + at, state ^ tl.xor_sum(state, 1)[:, None])
