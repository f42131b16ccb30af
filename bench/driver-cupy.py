"""CuPy's side of driver.ts: runs each action that is named on standard input, and prints its milliseconds."""

import sys
import time

import cupy
import numpy

burst, copy_bytes = map(int, sys.argv[1:])
synchronize = cupy.cuda.runtime.deviceSynchronize

tiny = cupy.RawKernel('extern "C" __global__ void tiny(unsigned* out, unsigned n, float x) { *out = n; }', "tiny")
args = (cupy.zeros(1, "u4"), numpy.uint32(1), numpy.float32(2.5))
stream = cupy.cuda.Stream()
host = numpy.ones(copy_bytes, "u1")
buffer = cupy.empty(copy_bytes, "u1")


def launch():
    with stream:
        for _ in range(burst):
            tiny((1,), (32,), args)


def upload():
    buffer.set(host)
    synchronize()


def download():
    buffer.get(out=host)


for line in sys.stdin:
    action = {"launch": launch, "upload": upload, "download": download}[line.strip()]
    start = time.perf_counter()
    action()
    elapsed = time.perf_counter() - start
    synchronize()
    print(elapsed * 1000, flush=True)
