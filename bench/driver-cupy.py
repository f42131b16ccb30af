"""CuPy's side of driver.ts: the same launches and copies, printed as JSON."""

import json
import statistics
import sys
import time

import cupy
import numpy

burst, launch_rounds, copy_bytes, copy_rounds = map(int, sys.argv[1:])


def median_seconds(rounds, action):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
        cupy.cuda.runtime.deviceSynchronize()
    return statistics.median(times)


tiny = cupy.RawKernel('extern "C" __global__ void tiny(unsigned* out, unsigned n, float x) { *out = n; }', "tiny")
args = (cupy.zeros(1, "u4"), numpy.uint32(1), numpy.float32(2.5))
stream = cupy.cuda.Stream()


def launch_burst():
    with stream:
        for _ in range(burst):
            tiny((1,), (32,), args)


host = numpy.ones(copy_bytes, "u1")
buffer = cupy.empty(copy_bytes, "u1")


def upload():
    buffer.set(host)
    cupy.cuda.runtime.deviceSynchronize()


print(json.dumps({
    "launchMicroseconds": median_seconds(launch_rounds, launch_burst) * 1e6 / burst,
    "uploadGbPerSecond": copy_bytes / median_seconds(copy_rounds, upload) / 1e9,
    "downloadGbPerSecond": copy_bytes / median_seconds(copy_rounds, lambda: buffer.get(out=host)) / 1e9,
}))
