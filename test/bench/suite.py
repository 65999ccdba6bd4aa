"""Times the suite's top rungs beside PyTorch's fastest way, and holds the referee's times against PyTorch's events.

Usage: suite.py DRAWN TASK...   DRAWN drawn cases follow each task's scored ones; vk-tasks gives both.
Prints a row for each case, and the geometric means. The exit status is 1 if a row's status is not ok:

    differs   the output is not that of one of PyTorch's ways (a rough check: the exact one is the referee's)
    denied    the referee did not put the kernel in the top tier on this case, or found it wrong on any
    gap       the referee's time and that of the events are over 3% apart
    failed    the case could not be measured; stderr says why

Both sides are timed alike. L2 is emptied, the GPU rests, and then the calls run back to back between two events, on
inputs that rotate. All are queued during the rest, so the host's speed does not count. `events_us` is one more such
window round our kernel, with the referee's rest and number of calls.
"""

import csv
import ctypes
import math
import multiprocessing
import os
import statistics
import subprocess
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

MOST_CALLS, WINDOWS = 28, 2  # more calls of torch.topk would overflow the queue of launches
REST_MS, REFEREE_REST_MS, CYCLES_PER_MS = 20, 100, 2_000_000
ROTATED_BYTES = 2**29  # at least, unless every call of a window has inputs of its own
MOST_DIFFERENCE, MOST_GAP = 0.03, 0.03
TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16, "e4m3": torch.float8_e4m3fn,
         "u8": torch.uint8}
STUDY_LADDERS = {"gemm_f16": "sm90", "gemm_f32": "f32"}  # the study's own tasks, whose entry is gemm
COLUMNS = "task kind case status us tflops gb_s pytorch pytorch_us vs_pytorch referee_us events_us gap_pct".split()


# Each task's function gives PyTorch's ways for a case of these sizes: a name, a function, and what prepares its
# inputs, untimed. torch.compile is among them only where it has something to fuse. In the other tasks it would call
# the same library as eager mode, and compiling is most of this script's time.


def compiled(function):
    return "compiled", torch.compile(function, dynamic=False), None


def topk_ways(rows, cols):
    return [("eager", lambda x: torch.topk(x, 64).values, None)]


def softmax(x):
    return torch.softmax(x, -1)


def softmax_ways(rows, cols):
    return [("eager", softmax, None), compiled(softmax)]


def w4a16(x, w, scales, zeros):
    q = torch.stack([w & 15, w >> 4], -1).view(len(w), -1, 128).to(x.dtype)
    return x @ ((q - zeros.T[..., None]) * scales.T[..., None]).flatten(1).T


def w4a16_ways(m, n, k):
    def repack(x, w, scales, zeros):  # its weights are (q - 8) * scale + offset
        offsets = (8 - zeros.to(x.dtype)) * scales
        return x, torch._convert_weight_to_int4pack(w << 4 | w >> 4, 8), 128, torch.stack([scales, offsets], -1)

    # The compiled form writes the weights out in bf16, which can pay only for many rows.
    return [("int4pack_mm", torch._weight_int4pack_mm, repack)] + [compiled(w4a16)] * (m > 8)


def gemm_bf16_ways(m, n, k):
    def through(library):
        def multiply(x, w):
            torch.backends.cuda.preferred_blas_library(library)
            y = F.linear(x, w)
            torch.backends.cuda.preferred_blas_library("cublas")
            return y

        return library, multiply, None

    return [through("cublas"), through("cublaslt")]


def gemm_f16_ways(m, n, k):
    return [("eager", torch.mm, None)]


gemm_f32_ways = gemm_f16_ways


def gemm_fp8_ways(m, n, k):
    def pad(x, w, x_scales, w_scales):  # PyTorch needs n to be a multiple of 16
        w = F.pad(w.view(torch.uint8), (0, 0, 0, -n % 16)).view(w.dtype)
        return x, w.T, x_scales.view(-1, 1), F.pad(w_scales, (0, -n % 16)).view(1, -1)

    def multiply(*operands):
        return torch._scaled_mm(*operands, out_dtype=torch.bfloat16, use_fast_accum=False)[:, :n]

    return [("scaled_mm", multiply, pad)]


def swiglu(x, gate, up):
    return F.silu(F.linear(x, gate)) * F.linear(x, up)


def swiglu_ways(m, n, k):
    return [("eager", swiglu, None), compiled(swiglu)]


def sdpa_ways(prepare, **options):
    def through(name, backend):
        def attend(q, k, v):
            with sdpa_kernel(backend):
                return F.scaled_dot_product_attention(q, k, v, **options)

        return name, attend, prepare

    return [through("cudnn", SDPBackend.CUDNN_ATTENTION), through("flash", SDPBackend.FLASH_ATTENTION)]


def attention_ways(batch, heads, length):
    return sdpa_ways(None, is_causal=True)


def decode_attention_ways(batch, length):
    return sdpa_ways(lambda q, k, v: (q.view(batch, -1, 1, 128), k, v), enable_gqa=True)


def sizes_of(case):
    return [int(size) for size in case["case"].split(",")[0].split("x")]


def make_tensors(word, count):
    """`count` tensors as a word of vk-tasks' column `tensors` describes them, each on a 4096-byte boundary."""
    name, sides, values, *parameters = word.split(":")
    shape, parameters = [int(side) for side in sides.split("x")], [float(number) for number in parameters]
    trend = parameters.pop() if len(parameters) == 3 else 0
    elements = math.prod(shape)
    drawn_as = torch.float32 if name == "e4m3" else TYPES[name]
    block = torch.empty(count, elements + -elements % 4096, dtype=drawn_as, device="cuda")
    if values == "output":
        block.fill_(math.nan)
    elif values == "normal":
        block.normal_(*parameters)
    elif name == "u8":
        block.random_(int(parameters[0]), int(parameters[1]) + 1)
    else:
        block.uniform_(*parameters)
    if trend:
        block += torch.arange(block.shape[1], device="cuda") % shape[-1] * (trend / shape[-1])
    if name == "e4m3":
        block = block.clamp_(-448, 448).to(TYPES[name])
    return [row[:elements].view(shape) for row in block]


def make_sets(case, count):
    return list(zip(*(make_tensors(word, count) for word in case["tensors"].split())))


class Loop:
    """Calls a function on sets of inputs in turn. Its results are kept, so that the outputs rotate too."""

    def __init__(self, function, sets):
        self.function, self.sets = function, sets
        self.results = [function(*inputs) for inputs in sets]

    def window(self, warmup, calls, rest_ms):
        """Microseconds a call."""
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        for doubling in range(4):
            torch.empty(2**26, device="cuda").sum()
            torch.cuda._sleep(rest_ms * CYCLES_PER_MS << doubling)
            for i in range(warmup + calls):
                if i == warmup:
                    start.record()
                self.results[i % len(self.sets)] = self.function(*self.sets[i % len(self.sets)])
            end.record()
            queued_in_time = not start.query()
            end.synchronize()
            if queued_in_time:
                return 1000 * start.elapsed_time(end) / calls
        raise RuntimeError("the calls cannot be queued ahead of the GPU")


def pytorch_loops(case, sets):
    """A Loop for each way that PyTorch has for this case. cuDNN, for one, refuses a single key."""
    loops = {}
    for way, function, prepare in globals()[case["task"] + "_ways"](*sizes_of(case)):
        try:
            loops[way] = Loop(function, [prepare(*tensors[:-1]) if prepare else tensors[:-1] for tensors in sets])
        except RuntimeError as error:
            print(case["task"], case["case"], f"is not timed with {way}: {str(error)[:300]}", file=sys.stderr)
    return loops


def start_worker():
    torch.manual_seed(2027)
    # Each would be a lower tier, as would tf32, which is off by default.
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch._dynamo.config.recompile_limit = torch._dynamo.config.accumulated_recompile_limit = 10000


def warm_up(case):
    """Has torch.compile and cuDNN build their kernels."""
    pytorch_loops(case, make_sets(case, 1))


def agree(ours, theirs):
    ours, theirs = ours.float().flatten(), theirs.float().flatten()
    return bool((ours - theirs).norm() <= MOST_DIFFERENCE * theirs.norm())


def measure(case, library):
    entry = getattr(ctypes.CDLL(library), "gemm" if case["task"] in STUDY_LADDERS else case["task"])
    sizes = sizes_of(case)
    warmup, iters, moved = int(case["warmup"]), int(case["iters"]), float(case["bytes"])
    calls = min(iters, MOST_CALLS)
    sets = make_sets(case, min(calls + 2, 2 + int(ROTATED_BYTES / moved)))
    ours = Loop(entry, [sizes + [ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors] for tensors in sets])
    loops = pytorch_loops(case, sets)
    row = {"status": "ok" if all(agree(sets[0][-1], loop.results[0]) for loop in loops.values()) else "differs"}

    loops["ours"] = ours
    windows = [[loop.window(2, calls, REST_MS) for loop in loops.values()] for _ in range(WINDOWS)]
    times = dict(zip(loops, map(min, zip(*windows))))
    us = times.pop("ours")
    way = min(times, key=times.get)
    if case["kind"] == "scored":
        row["events_us"] = ours.window(warmup, iters, REFEREE_REST_MS)
    return {**row, "us": us, "tflops": float(case["flops"]) / us / 1e6, "gb_s": moved / us / 1e3, "pytorch": way,
            "pytorch_us": times[way], "vs_pytorch": times[way] / us}


def attempt(function, case, *arguments):
    """One case's failure must not cost the others. The memory is given back, since the workers share the GPU."""
    try:
        result = function(case, *arguments)
        torch.cuda.empty_cache()
        return result
    except Exception:
        print(case["task"], case["case"], traceback.format_exc(limit=-3), file=sys.stderr)
        return {"status": "failed"}


def rows_of(*command):
    text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def top_rung(task):
    return f"kernels/{STUDY_LADDERS.get(task, task)}/best.cu"


def build(task):
    """The very library that the referee runs."""
    row = rows_of("vk-build", "--task", task, top_rung(task))[0]
    if row["status"] != "ok":
        print(task, row["detail"], file=sys.stderr)
    return f"{row['bundle']}/kernel.so"


def referee_times(task):
    """Microseconds, for each scored case in the top tier. There are none if any case is wrong."""
    top = rows_of("vk-tasks", "--backend", "cuda", task)[0]["tiers"].split()[0]
    rows = rows_of("vk-measure", "--task", task, "--cases", top_rung(task))
    for row in rows:
        if row["status"] != "ok":
            print(task, row["shape"], row["status"], row["detail"], file=sys.stderr)
            return {}
    return {row["shape"]: 1000 * float(row["ms"]) for row in rows if (row["kind"], row["case_tier"]) == ("scored", top)}


def hold_against(row, referee_us):
    if referee_us is None:
        return {"status": "denied"}
    gap = referee_us / row["events_us"] - 1
    return {"referee_us": referee_us, "gap_pct": 100 * gap, "status": "gap" if abs(gap) > MOST_GAP else "ok"}


def show(row):
    cells = (row.get(column, "NA") for column in COLUMNS)
    print(*(f"{cell:.5g}" if isinstance(cell, float) else cell for cell in cells), sep="\t", flush=True)


def show_means(rows):
    """A mean is NaN if one of its cases failed. That of the suite leaves out the study's own tasks."""
    for kind in dict.fromkeys(row["kind"] for row in rows):
        ratios = {}
        for row in rows:
            if row["kind"] == kind:
                ratios.setdefault(row["task"], []).append(row.get("vs_pytorch", math.nan))
        means = {task: statistics.fmean(map(math.log, values)) for task, values in ratios.items()}
        if suite := [mean for task, mean in means.items() if task not in STUDY_LADDERS]:
            means["suite"] = statistics.fmean(suite)
        for task, mean in means.items():
            show({"task": task, "kind": kind, "case": "geometric mean", "vs_pytorch": math.exp(mean)})


def main(drawn, *tasks):
    cases = rows_of("vk-tasks", "--backend", "cuda", "--cases", "--drawn", drawn, *tasks)
    cases = [case for case in cases if case["kind"] != "edge"]
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    # All compiling is done side by side. Then the cases are timed one after another, each where it was compiled.
    context, count = multiprocessing.get_context("spawn"), min(len(os.sched_getaffinity(0)), len(cases), 16)
    workers = [ProcessPoolExecutor(1, context, start_worker) for _ in range(count)]
    warming = [workers[i % count].submit(attempt, warm_up, case) for i, case in enumerate(cases)]
    with ThreadPoolExecutor(len(tasks)) as builders:
        libraries = dict(zip(tasks, builders.map(build, tasks)))
    for job in warming:
        job.result()

    print(*COLUMNS, sep="\t")
    rows, refereed = [], {}
    for i, case in enumerate(cases):
        task = case["task"]
        if task not in refereed:
            refereed[task] = referee_times(task)
        row = {**case, **workers[i % count].submit(attempt, measure, case, libraries[task]).result()}
        if case["kind"] == "scored" and row["status"] == "ok":
            row.update(hold_against(row, refereed[task].get(case["case"])))
        show(row)
        rows.append(row)
    show_means(rows)
    return any(row["status"] != "ok" for row in rows)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
