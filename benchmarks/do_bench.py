"""Triton's do_bench on the kernels of accuracy.cpp: do_bench.py build/bin/libsubjects.so"""

import ctypes
import sys
import time
from collections.abc import Callable
from functools import partial

import torch
from triton.testing import do_bench

MIB = 1 << 20


def cases(library: ctypes.CDLL) -> dict[str, Callable[[], object]]:
    """The same 14 launches, by name."""
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
    cycles_per_us = torch.cuda.get_device_properties(0).clock_rate // 1000
    source = torch.rand(64 * MIB, device="cuda") * 2 - 1
    target = torch.empty_like(source)

    def over(kernel: Callable[..., object], size: int) -> None:
        kernel(stream, ctypes.c_void_p(source.data_ptr()), ctypes.c_void_p(target.data_ptr()), ctypes.c_size_t(size))

    found: dict[str, Callable[[], object]] = {"empty": partial(library.subject_empty, stream)}
    for us in (2, 10, 100):
        found[f"spin {us} us"] = partial(library.subject_spin, stream, ctypes.c_longlong(us * cycles_per_us))
    for name, kernel in (("read", library.subject_read), ("copy", library.subject_copy)):
        for mib in (1, 4, 16, 64, 256):
            found[f"{name} {mib} MiB"] = partial(over, kernel, mib * MIB)
    return found


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    launches = cases(ctypes.CDLL(sys.argv[1]))
    do_bench(launches["empty"])  # its one-off costs are left out, as bench's are
    start = time.perf_counter()
    medians_ms = {name: do_bench(launch, return_mode="median") for name, launch in launches.items()}
    print(f"figure\tdo_bench on the 14 kernels, s\t{time.perf_counter() - start}\t")
    print(torch.cuda.get_device_name())
    for name, median_ms in medians_ms.items():
        print(f"{name:14}{median_ms * 1e3:8.2f} us")


if __name__ == "__main__":
    main()
