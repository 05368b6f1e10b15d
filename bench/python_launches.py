"""Times a small and a large launch of a user's kernel on QUERN_DEVICE; on CUDA, beside CuPy's."""

import importlib
import importlib.util
import time
from collections.abc import Callable

import numpy as np

from quern.kernel import Buffer, Kernel, Module, read, update

SOURCE = """
#include "kernels/language.h"
QK_KERNEL(add, u64, 256) {
    QK_BUFFERS((float, y)(const float, x));
    QK_FOR_EACH (i, args) y[i] += x[i];
}
"""
CUDA_SOURCE = """
extern "C" __global__ void add(float *y, const float *x, unsigned long long count) {
    unsigned long long i = blockIdx.x * 256ull + threadIdx.x;
    if (i < count) y[i] += x[i];
}
"""
ROUNDS = 20


def report(what: str, calls: int, call: Callable[[], object], wait: Callable[[], object]) -> None:
    """Prints the least time of a call, over rounds that each end with a wait."""
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        times.append(time.perf_counter() - start)
    print(f"  {what:28}{1e6 * min(times) / calls:12.2f} us")


def time_quern(add: Kernel, count: int, calls: int) -> None:
    x, y, args = np.ones(count, np.float32), np.zeros(count, np.float32), np.uint64(count)
    held_x, held_y = Buffer.from_array(x, add.context), Buffer.from_array(y, add.context)
    wait = add.context.wait
    report("buffers, bound", calls, add.bind(update(held_y), read(held_x), args=args, count=count), wait)
    report("buffers", calls, lambda: add(update(held_y), read(held_x), args=args, count=count), wait)
    report("NumPy's arrays", calls, lambda: add(update(y), read(x), args=args, count=count), wait)
    if not ((y == ROUNDS * calls).all() and (held_y.read() == 2 * y).all()):
        raise SystemExit("the sums are wrong")
    report("NumPy itself", calls, lambda: np.add(y, x, out=y), wait)


def time_cupy(add: Kernel, count: int, calls: int) -> None:
    cupy = importlib.import_module("cupy")
    theirs, shape = cupy.RawKernel(CUDA_SOURCE, "add"), ((-(-count // 256),), (256,))
    x, y, args = np.ones(count, np.float32), np.zeros(count, np.float32), np.uint64(count)
    held_x, held_y, wait = cupy.asarray(x), cupy.asarray(y), cupy.cuda.runtime.deviceSynchronize

    def from_numpy() -> None:
        held_x.set(x)
        held_y.set(y)
        theirs(*shape, (held_y, held_x, args))
        held_y.get(out=y)

    report("CuPy's arrays", calls, lambda: add(update(held_y), read(held_x), args=args, count=count), wait)
    if not (held_y == ROUNDS * calls).all():
        raise SystemExit("the sums are wrong")
    report("RawKernel", calls, lambda: theirs(*shape, (held_y, held_x, args)), wait)
    report("RawKernel, NumPy's arrays", calls, from_numpy, wait)


def main() -> None:
    add = Module(SOURCE).kernel("add")
    device = add.context.device.id
    for count, calls in ((256, 200), (1 << 26, 1)):
        print(f"{count} floats on {device}")
        time_quern(add, count, calls)
        if device.startswith("cuda") and importlib.util.find_spec("cupy"):
            time_cupy(add, count, calls)


if __name__ == "__main__":
    main()
