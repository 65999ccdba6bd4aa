#!/usr/bin/env bash
# What a score costs, and how steady it is: on the CPU, and on the GPU where there is one.
set -eu
export LC_ALL=C
source test/bench/common.bash

# twenty KERNEL: twenty scores in a row, each from a process of its own.
twenty() {
    vk-checklib "$1" >/dev/null
    : >"$scratch/rows"
    for _ in {1..20}; do seconds "$scratch/rows" vk-gemm "$1"; done >"$scratch/seconds"
    vk-score "$scratch/rows" >"$scratch/table"
    wall=$(median <"$scratch/seconds")
    echo "$1: $wall s a score (median; slowest $(sort -g "$scratch/seconds" | tail -n 1))," \
        "$(values tflops <"$scratch/table" | median) TFLOPS, spread $(values tflops <"$scratch/table" | spread)%"
}

twenty kernels/cpu/4-packed.c
awk "BEGIN { printf \"the referee adds %.3f s to the kernel's 110 calls\n\", $wall - 0.11 * $(values ms <"$scratch/table" | median) }"

vk-device --backend cuda >/dev/null 2>&1 || exit 0
kernel=kernels/sm90/4-energy.cu
[[ $(vk-device | values arch) == sm_90a ]] || kernel=kernels/sm80/3-pipeline.cu
twenty $kernel

echo "a new source: $(VK_CACHE=$scratch/first seconds /dev/null vk-gemm $kernel) s;" \
    "its build alone: $(VK_CACHE=$scratch/second seconds /dev/null vk-checklib --list --arch "$(vk-device | values arch)" $kernel) s"

"${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" -O2 -arch=native -o "$scratch/plain-loop" test/bench/plain-loop.cu -lcublas
plain=$("$scratch/plain-loop" | median)
refereed=$(vk-gemm --vendor --repeat 5 $kernel | values vendor_tflops | median)
awk "BEGIN { printf \"cuBLAS: $refereed TFLOPS under the referee, $plain in a plain loop (%+.2f%%)\n\", 100 * ($refereed / $plain - 1) }"
