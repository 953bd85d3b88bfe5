#!/usr/bin/env python3
"""made_up_model.py FILE LAYERS WIDTH: writes a language model of seeded random weights, as GGUF for llama.cpp."""
import struct
import sys

import numpy

path, layers, width = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
hidden, head = 3 * width, min(128, width // 2)
tokens = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
tokens += [f"word{number}" for number in range(320 - len(tokens))]
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
ALIGNMENT = 32


def encoded(kind, value):
    if kind == STRING:
        return struct.pack("<Q", len(value)) + value.encode()
    if kind == ARRAY:
        return struct.pack("<IQ", value[0], len(value[1])) + b"".join(encoded(value[0], item) for item in value[1])
    return struct.pack({UINT32: "<I", INT32: "<i", FLOAT32: "<f"}[kind], value)


facts = {
    "general.architecture": (STRING, "llama"),
    "llama.context_length": (UINT32, 8192),
    "llama.embedding_length": (UINT32, width),
    "llama.block_count": (UINT32, layers),
    "llama.feed_forward_length": (UINT32, hidden),
    "llama.attention.head_count": (UINT32, width // head),
    "llama.attention.layer_norm_rms_epsilon": (FLOAT32, 1e-5),
    "tokenizer.ggml.model": (STRING, "llama"),
    "tokenizer.ggml.tokens": (ARRAY, (STRING, tokens)),
    "tokenizer.ggml.token_type": (ARRAY, (INT32, [2, 3, 3] + [6] * 256 + [1] * (len(tokens) - 259))),
}
shapes = {"token_embd": (width, len(tokens)), "output_norm": (width,), "output": (width, len(tokens))}
for layer in range(layers):
    parts = {"attn_norm": (width,), "ffn_norm": (width,), "ffn_gate": (width, hidden), "ffn_up": (width, hidden),
             "ffn_down": (hidden, width), **{f"attn_{part}": (width, width) for part in ("q", "k", "v", "output")}}
    shapes |= {f"blk.{layer}.{name}": shape for name, shape in parts.items()}

# Each matrix is another stretch of the same numbers, so that a model of gigabytes is written in seconds.
numbers = (numpy.random.default_rng(1).standard_normal(hidden * width + 4096, numpy.float32) / width**0.5).astype("<f2")
arrays = [numpy.ones(shape, "<f4") if len(shape) == 1 else numbers[place:place + shape[0] * shape[1]]
          for place, shape in enumerate(shapes.values())]

with open(path, "wb") as file:
    file.write(b"GGUF" + struct.pack("<IQQ", 3, len(shapes), len(facts)))
    for name, (kind, value) in facts.items():
        file.write(encoded(STRING, name) + struct.pack("<I", kind) + encoded(kind, value))
    offset = 0
    for (name, shape), array in zip(shapes.items(), arrays):
        file.write(encoded(STRING, name + ".weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape,
                                                                   len(shape) - 1, offset))
        offset += array.nbytes
    file.write(bytes(-file.tell() % ALIGNMENT))
    for array in arrays:
        file.write(array.data)
