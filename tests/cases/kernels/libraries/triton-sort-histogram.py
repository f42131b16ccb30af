import triton
import triton.language as tl


@triton.jit
def ranks(out, counts, x, N: tl.constexpr):
    at = tl.program_id(0) * N + tl.arange(0, N)
    row = tl.load(x + at)
    tl.store(out + at, tl.flip(tl.sort(row), 0))
    tl.atomic_add(counts + tl.arange(0, 32), tl.histogram(row & 31, 32))
