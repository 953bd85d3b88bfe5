"""Reductions, scans and sorts from pyopencl, which caches binaries and whose loader is opened by Python."""
import hashlib

import numpy as np
import pyopencl as cl
import pyopencl.array as array
from pyopencl.algorithm import RadixSort
from pyopencl.scan import InclusiveScanKernel

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
numbers = np.random.default_rng(1).integers(0, 256, 5000, dtype=np.int32)


def show(name, result, expected):
    assert np.allclose(result.get(), expected), name
    print(name, hashlib.sha256(result.get().tobytes()).hexdigest())


show("sum", array.sum(array.to_device(queue, numbers / np.float32(7))), numbers.sum() / 7)
show("scan", InclusiveScanKernel(context, np.int32, "a + b", neutral="0")(array.to_device(queue, numbers)), numbers.cumsum())
sort = RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
show("sort", sort(array.to_device(queue, numbers), key_bits=8)[0][0], np.sort(numbers))
