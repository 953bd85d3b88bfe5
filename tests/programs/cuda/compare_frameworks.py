#!/usr/bin/env python3
"""On an NVIDIA card: runs each framework natively and under `gpuleash run`, and compares the results. With PyTorch's
profiler, it also compares the kernels that each has seen. Name some of the checks, or none for all."""
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor


def show(*arrays):
    print(*(hashlib.md5(array.tobytes()).hexdigest()[:12] for array in arrays))


def small_network():
    import torch
    torch.manual_seed(1)
    torch.use_deterministic_algorithms(True)
    layers = torch.nn
    return layers.Sequential(layers.Conv2d(3, 32, 3), layers.BatchNorm2d(32), layers.ReLU(), layers.Flatten(),
                             layers.Linear(32 * 30 * 30, 10)).cuda()


def training():
    import torch
    model = small_network()
    optimizer = torch.optim.Adam(model.parameters())
    data = torch.utils.data.TensorDataset(torch.randn(640, 3, 32, 32), torch.randn(640, 10))
    for pictures, wanted in torch.utils.data.DataLoader(data, 32, num_workers=2, pin_memory=True):
        optimizer.zero_grad()
        (model(pictures.cuda(non_blocking=True)) - wanted.cuda()).square().mean().backward()
        optimizer.step()
    show(model[0].weight.detach().cpu().numpy())

    model.eval().requires_grad_(False)
    pictures = pictures.cuda()
    for mode in ("global", "thread_local", "relaxed"):
        model(pictures)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, capture_error_mode=mode):
            result = model(pictures)
        for _ in range(50):
            graph.replay()
        show(result.cpu().numpy())


def compiled():
    import torch
    torch.manual_seed(1)
    function = torch.compile(lambda x: (x.sin() @ x).softmax(0), mode="reduce-overhead")
    matrix = torch.randn(512, 512, device="cuda")
    show(*(function(matrix).cpu().numpy() for _ in range(4)))


def profiled():
    """All of its launches are made under the profiler."""
    import torch
    import torchvision
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        model = torchvision.models.resnet50().cuda()
        for _ in range(3):
            model(torch.ones(8, 3, 224, 224, device="cuda")).sum().backward()
        torch.fft.fft2(torch.ones(600, 512, device="cuda"))
        torch.cuda.synchronize()
    on_device = [event.name for event in profiler.events() if event.device_type.name == "CUDA"]
    print(sum(not name.startswith(("Memcpy", "Memset")) for name in on_device))


def jax():
    import jax
    import numpy
    step = jax.jit(lambda x: jax.lax.fori_loop(0, 20, lambda _, y: jax.numpy.tanh(y @ y.T / 512), x))
    matrix = jax.random.normal(jax.random.key(1), (512, 512))
    for _ in range(20):
        matrix = step(matrix) + 0.1
    show(numpy.asarray(matrix))


def cupy():
    import cupy
    values = cupy.arange(1 << 20, dtype=cupy.float32).reshape(1024, 1024) % 17
    for _ in range(50):
        with cupy.cuda.Stream():
            spectrum = cupy.fft.fft2(values).get()
    show(spectrum)


def triton():
    global tl
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def stir(values):
        places = values + tl.program_id(0) * 128 + tl.arange(0, 128)
        tl.store(places, tl.sin(tl.load(places)) + 1)

    values = torch.arange(1 << 16, dtype=torch.float32, device="cuda")
    for _ in range(200):
        stir[(512,)](values)
    show(values.cpu().numpy())


def numba():
    global cuda
    import numpy
    numpy.row_stack = numpy.vstack  # which numba-cuda still expects
    from numba import cuda

    @cuda.jit
    def stir(values):
        values[cuda.grid(1)] = values[cuda.grid(1)] * 31 + 7

    values = cuda.to_device(numpy.arange(1 << 16))
    for _ in range(200):
        stir[512, 128](values)
    show(values.copy_to_host())


def nvcc():
    source = """#include <cstdio>
        __global__ void stir(unsigned *v, int n) { for (int i = 0; i < n; i++) *v = (*v ^ *v >> 7) * 31 + 1; }
        int main() {
            unsigned *v, result;
            cudaMalloc(&v, 4), cudaMemset(v, 0, 4);
            for (int i = 0; i < 1000; i++) stir<<<1, 1>>>(v, i);
            stir<<<0, 1>>>(v, 1);
            int error = cudaGetLastError();
            cudaMemcpy(&result, v, 4, cudaMemcpyDeviceToHost), printf("%u %d\\n", result, error);
            cudaDeviceReset();
            cudaMalloc(&v, 4), stir<<<1, 1>>>(v, 100000);
        }"""
    with tempfile.TemporaryDirectory() as folder:
        with open(folder + "/a.cu", "w") as file:
            file.write(source)
        subprocess.run("nvcc -arch=native -c a.cu && nvcc -arch=native a.o -o a && ./a && "
                       "nvcc -arch=native --default-stream per-thread a.cu -o a && ./a", shell=True, cwd=folder, check=True)


def compare(name):
    command = [sys.executable, __file__, "--one", name]
    with tempfile.NamedTemporaryFile() as file, ThreadPoolExecutor() as pool:
        native, leashed = pool.map(lambda words: subprocess.run(words, capture_output=True, text=True),
                                   (command, ["gpuleash", "run", "--cap", "50", "--report", file.name, "--", *command]))
        with open(file.name) as text:
            report = json.load(text)
    launches = sum(kernel["launches"] for kernel in report["kernels"])
    is_same = native.returncode == leashed.returncode == 0 and native.stdout == leashed.stdout
    is_seen = launches == int(native.stdout) if name == "profiled" and is_same else launches > 0
    print(f"{name}: {'the same' if is_same else 'DIFFERENT'}, {launches} launches of {len(report['kernels'])} kernels",
          "" if is_seen else "NOT ALL SEEN", *report["notes"], flush=True)
    if not (is_same and is_seen):
        print(native.stdout, native.stderr[-600:], leashed.stdout, leashed.stderr[-600:], flush=True)
    return is_same and is_seen


checks = {check.__name__: check for check in (training, compiled, profiled, jax, cupy, triton, numba, nvcc)}
os.environ.update(CUBLAS_WORKSPACE_CONFIG=":4096:8", XLA_PYTHON_CLIENT_PREALLOCATE="false",
                  XLA_FLAGS="--xla_gpu_autotune_level=0")
if sys.argv[1:2] == ["--one"]:
    checks[sys.argv[2]]()
else:
    with ThreadPoolExecutor(3) as workers:
        sys.exit(not all(list(workers.map(compare, sys.argv[1:] or checks))))
