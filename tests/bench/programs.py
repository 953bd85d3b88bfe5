#!/usr/bin/env python3
"""programs.py BENCHMARK...: the figures of docs/performance.md for Vulkan and CUDA, on an NVIDIA card.

It needs the bundle's programs and llama-bench on the PATH, and PyTorch with NVML's bindings. Shares are NVML's, and
speeds come from what each program prints itself.
"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pynvml

here = Path(__file__).resolve().parent
scratch = Path(tempfile.mkdtemp())
os.environ.update({f"XDG_{name}": str(scratch) for name in ("RUNTIME_DIR", "STATE_HOME", "CONFIG_HOME")})
pynvml.nvmlInit()
card = pynvml.nvmlDeviceGetHandleByIndex(0)
LEASH = ["gpuleash", "run", "--quiet", "--report", scratch / "report.json", "--"]


def set_cap(cap):
    subprocess.run(["gpuleash", "cap", str(cap)], stdout=subprocess.DEVNULL, check=True)


def output_of(command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def report():
    return json.loads((scratch / "report.json").read_text())


def load_at(cap, seconds=2.0):
    set_cap(cap)
    time.sleep(seconds / 4)
    loads = []
    for _ in range(round(seconds / 0.05)):
        time.sleep(0.05)
        loads.append(pynvml.nvmlDeviceGetUtilizationRates(card).gpu)
    return round(statistics.mean(loads), 1)


class Running:
    """A program that prints lines for as long as it runs. Each has the work so far as its second word, or is one more."""

    def __init__(self, command, counts_lines=False):
        self.output = tempfile.NamedTemporaryFile("r")
        self.counts_lines = counts_lines
        with open(self.output.name, "w") as stream:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stream, text=True, bufsize=1,
                                            stderr=stream if counts_lines else None)

    def work(self):
        lines = Path(self.output.name).read_text().split("\n")[:-1]
        return len(lines) if self.counts_lines or not lines else float(lines[-1].split()[1])

    def next_progress(self):
        before = self.work()
        while (now := self.work()) == before:
            if self.process.poll() is not None:
                sys.exit(f"{self.process.args} has ended")
            time.sleep(0.001)
        return time.monotonic(), now

    def rate_during(self, meanwhile):
        """Returns the work done in a second, and what `meanwhile` returns."""
        start, before = self.next_progress()
        result = meanwhile()
        end, after = self.next_progress()
        return (after - before) / (end - start), result

    def rate(self, seconds=1.5):
        return self.rate_during(lambda: time.sleep(seconds))[0]

    def ask(self, line):
        """For cuda_load.py, which prints nothing until the new work is warm, and nothing while it is idle."""
        self.process.stdin.write(line + "\n")
        time.sleep(0.3)
        if line != "idle":
            self.next_progress()

    def stop(self):
        self.process.terminate()
        self.process.wait()


class Neighbour:
    def __init__(self):
        self.process = subprocess.Popen(["gpuleash-bench", "--draw"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True, bufsize=1)
        self.alone = self.read_p99()

    def read_p99(self):
        return float(self.process.stdout.readline().split()[-2])

    def draw(self):
        self.process.stdin.write("\n")
        return self.read_p99() / self.alone

    def show_beside(self, label, program, native_rate):
        set_cap("auto")
        rate, frames = program.rate_during(self.draw)
        print(f"auto, {label}: frame p99 ÷ alone {frames:.2f}, speed {rate / native_rate:.2f}")
        set_cap("off")


def llama(*options):
    model = Path(tempfile.gettempdir()) / "gpuleash-bench.gguf"
    if not model.exists():
        output_of([sys.executable, here / "made_up_model.py", model, "16", "4096"])
    return ["llama-bench", "-m", model, "-ngl", "99", *options]


def endless_llama(leash, prompt, generated):
    program = Running(leash + llama("-p", prompt, "-n", generated, "-r", "100000", "--progress"), counts_lines=True)
    while "run 2/" not in Path(program.output.name).read_text():
        program.next_progress()
    return program


def opencl_load():
    return Running(LEASH + ["gpuleash-load", "items=1048576", "rounds=20000", "wait=finish"])


def vulkan_load(*options):
    return ["gpuleash-vulkan-client", "load", "size=256", "rounds=6000", *options]


def measure_llama():
    command = llama("-p", "2048", "-n", "128", "-r", "7", "-o", "json")
    native, leashed = (json.loads(output_of(leash + command)) for leash in ([], LEASH))
    for name, before, after in zip(("prompt", "generation"), native, leashed):
        times = [statistics.median(test["samples_ns"]) / 1e9 for test in (before, after)]
        print(f"llama-bench, {name}: {times[0]:.3f} s natively, × {times[1] / times[0]:.3f}")
    print("  its dispatches, in ms:", report()["dispatch_ms"])


def measure_llama_caps():
    for name, sizes in (("prompt", ("2048", "0")), ("generation", ("0", "32"))):
        program = endless_llama(LEASH, *sizes)
        print(f"llama-bench, {name}: load at caps 25 and 50:", load_at(25), load_at(50))
        other = opencl_load()
        other.next_progress()
        print("  beside OpenCL:", load_at(25), load_at(50))
        set_cap("off")
        other.stop()
        program.stop()


def measure_long_submits():
    for name, shape in (("many dispatches", ("dispatches=1000", "groups=4224")), ("one", ("groups=4224", "rows=1000"))):
        command = vulkan_load(*shape, "submits=2")
        native, leashed = (float(output_of(leash + command).split()[-3]) for leash in ([], LEASH))
        print(f"two submits of {native / 2:.2f} s in {name}: × {leashed / native:.3f}, in ms", report()["dispatch_ms"])


def measure_llama_auto():
    neighbour = Neighbour()
    native = endless_llama([], "2048", "0")
    native_rate = native.rate()
    native.stop()
    program = endless_llama(LEASH, "2048", "0")
    neighbour.show_beside("a long prompt", program, native_rate)
    program.stop()


def measure_torch_cost():
    """Hosts drift and processes differ, so three of each kind take brief turns on the same cores."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, sorted(os.sched_getaffinity(0))[-4:]))]
    programs = [subprocess.Popen(pinned + leash + [sys.executable, here / "cuda_load.py"], stdin=subprocess.PIPE,
                                 stdout=subprocess.PIPE, text=True, bufsize=1) for leash in ([], LEASH) * 3]

    def time_of(program, work):
        program.stdin.write(work + "\n")
        return float(program.stdout.readline())

    for work, cap, turns in (("launch-bound 8", "off", 40), ("launch-bound 8", 50, 15), ("training 2", "off", 20)):
        set_cap(cap)
        times = [[time_of(program, work) for program in programs] for _ in range(turns)]
        ratios = [sum(turn[1::2]) / sum(turn[::2]) for turn in times]
        print(f"{work.split()[0]}, cap {cap}: × {statistics.median(ratios):.3f}; in ms, native and leashed by turns:",
              *(f"{1000 * statistics.median(of_one):.2f}" for of_one in zip(*times)))
    for program in programs:
        program.communicate()


def measure_torch():
    neighbour = Neighbour()
    native, leashed = (Running(leash + [sys.executable, here / "cuda_load.py"]) for leash in ([], LEASH))
    native.ask("training")
    native_rate = native.rate()
    native.ask("launch-bound")
    print("launch-bound: a native load of", load_at("off", 1))
    native.stop()

    for work, seconds in (("graph", 2), ("products", 4), ("training", 2)):
        set_cap("off")
        leashed.ask(work)
        print(f"{work}: load at caps 10, 25, 50 and 75:", *(load_at(cap, seconds) for cap in (10, 25, 50, 75)))
    neighbour.show_beside("training", leashed, native_rate)

    leashed.ask("idle")
    programs, rates_alone = [leashed], [native_rate]
    for start in (opencl_load, lambda: Running(LEASH + vulkan_load("dispatches=20", "groups=4224"))):
        alone = start()
        alone.rate(0.3)
        rates_alone.append(alone.rate(0.7))
        alone.stop()
    programs += [opencl_load(), Running(LEASH + vulkan_load("dispatches=20", "groups=4224"))]
    leashed.ask("training")
    print("CUDA, OpenCL and Vulkan at cap 60: load", load_at(60))
    with ThreadPoolExecutor() as pool:
        rates = pool.map(Running.rate, programs, [3] * 3)
    print("  speeds ÷ alone:", *(round(rate / alone, 3) for rate, alone in zip(rates, rates_alone)))
    for program in programs:
        program.stop()


def measure_start_up():
    """A shell starts `true` many times."""
    command = ["bash", "-c", "start=$EPOCHREALTIME; for i in {1..300}; do /bin/true; done; echo $start $EPOCHREALTIME"]
    spans = [map(float, output_of(leash + command).split()) for leash in ([], LEASH)]
    native, leashed = (end - start for start, end in spans)
    print(f"added to a child that never uses the GPU: {(leashed - native) / 0.3:.2f} ms")


benchmarks = {"llama": measure_llama, "llama-caps": measure_llama_caps, "long-submits": measure_long_submits,
              "llama-auto": measure_llama_auto, "torch-cost": measure_torch_cost, "torch": measure_torch,
              "start-up": measure_start_up}
sys.stdout.reconfigure(line_buffering=True)
for benchmark in sys.argv[1:] or benchmarks:
    set_cap("off")
    benchmarks[benchmark]()
