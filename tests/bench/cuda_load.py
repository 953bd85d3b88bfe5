#!/usr/bin/env python3
"""Does the PyTorch work that the last line of its input names. After each step, it prints the clock and the steps.
If a number follows the name, it does only that many steps, and prints the seconds for each."""
import functools
import select
import sys
import time

import torch
import torchvision


@functools.cache
def training():
    model = torchvision.models.resnet50().cuda()
    optimizer = torch.optim.SGD(model.parameters(), 0.001, momentum=0.9)
    pictures, labels = torch.randn(64, 3, 224, 224, device="cuda"), torch.randint(1000, (64,), device="cuda")

    def step():
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(pictures), labels)
        loss.backward()
        optimizer.step()
        return loss

    return step


@functools.cache
def transformer(tokens):
    layer = torch.nn.TransformerEncoderLayer(512, 8, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 12).cuda()
    text = torch.randn(1, tokens, 512, device="cuda")
    return torch.no_grad()(lambda: model(text).sum())


@functools.cache
def graph():
    forward = transformer(2048)
    forward()
    recorded = torch.cuda.CUDAGraph()
    with torch.cuda.graph(recorded):
        result = forward()

    def step():
        recorded.replay()
        return result

    return step


@functools.cache
def products():
    """Each takes about 20 ms on an H100."""
    matrix = torch.randn(8192, 8192, device="cuda")
    return lambda: (matrix @ matrix @ matrix)[0, 0]


works = {"training": training, "launch-bound": lambda: transformer(8), "graph": graph, "products": products}
steps = 0


@functools.cache
def warm(name):
    one_step = works[name]()
    for _ in range(25):
        one_step().item()
    return one_step


for line in iter(sys.stdin.readline, ""):
    name, *count = line.split()
    if name == "idle":
        continue
    one_step = warm(name)
    one_step().item()
    if count:
        start = time.monotonic()
        for _ in range(int(count[0])):
            one_step().item()
        print((time.monotonic() - start) / int(count[0]), flush=True)
        continue
    while not select.select([sys.stdin], [], [], 0)[0]:
        one_step().item()
        steps += 1
        print(time.monotonic(), steps, flush=True)
