import triton
import triton.language as tl


@triton.jit
def matmul(out, a, b, depth, TILE: tl.constexpr):
    left = tl.make_block_ptr(a, (TILE, depth), (depth, 1), (0, 0), (TILE, 32), (1, 0))
    right = tl.make_block_ptr(b, (depth, TILE), (TILE, 1), (0, 0), (32, TILE), (1, 0))
    total = tl.zeros((TILE, TILE), tl.int32)
    for _ in range(0, depth, 32):
        x = tl.load(left, boundary_check=(1,), padding_option="zero")
        y = tl.load(right, boundary_check=(0,), padding_option="zero")
        total = tl.dot(x, y, total, out_dtype=tl.int32)
        left = tl.advance(left, (0, 32))
        right = tl.advance(right, (32, 0))
    tl.store(out + tl.arange(0, TILE)[:, None] * TILE + tl.arange(0, TILE)[None, :], total.to(tl.bfloat16))
