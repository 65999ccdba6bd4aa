"""Holds the CPU tasks' references against NumPy in float64, on their scored shapes and on ragged and extreme ones.

Usage: references.py FOLDER   FOLDER holds TASK.so. The exit status is 1 if a reference is off by more than a
fifth of its task's first bound.
"""

import ctypes
import sys

import numpy as np

rng = np.random.default_rng(1)


def normal(shape, mean=0.0, sd=1.0):
    return rng.normal(mean, sd, shape).astype(np.float32)


def softmax(x):
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def attention(q, k, v):
    scores = q @ k.swapaxes(1, 2) / 8
    return softmax(np.where(np.tri(q.shape[1], dtype=bool), scores, -np.inf)) @ v


def topk(x):
    return -np.sort(-x)[:, :64]


def cases():
    """Yields the task, its sizes, its inputs, the truth as a function of them, and the largest error."""
    for m, n, k in (512, 512, 512), (201, 333, 250):
        yield "gemm_f32", (m, n, k), (normal((m, k)), normal((k, n))), np.matmul, 2e-6
    for *shape, mean, sd in (512, 1024, 0, 3), (16, 32768, 0, 3), (3, 1001, 100, 3), (9, 65535, 0, 1000), (1, 1, 0, 3):
        yield "softmax", shape, (normal(shape, mean, sd),), softmax, 2e-6
    for *shape, sd in (8, 256, 1), (1, 1024, 1), (2, 333, 60), (1, 2203, 4), (1, 1, 1):
        yield "attention", shape, [normal((*shape, 64), 0, s) for s in (sd, 1, 1)], attention, 2e-6
    for *shape, mean, sd in (128, 4096, 0, 1), (64, 32768, 0, 1), (5, 64, -100, 1), (4, 4099, 1e6, 0.1):
        yield "topk", shape, (normal(shape, mean, sd),), topk, 0


faults = 0
for task, sizes, inputs, truth, limit in cases():
    wanted = truth(*(x.astype(np.float64) for x in inputs))
    got = np.full(wanted.shape, np.nan, np.float32)
    ctypes.CDLL(f"{sys.argv[1]}/{task}.so").reference(*sizes, *(ctypes.c_void_p(x.ctypes.data) for x in (*inputs, got)))
    error = np.linalg.norm(got - wanted) / np.linalg.norm(wanted)
    faults += not error <= limit
    print(f"{task:10} {'x'.join(map(str, sizes)):12} off by {error:.2g}{'' if error <= limit else '  FAULT'}")
sys.exit(faults > 0)
