#!/usr/bin/env bash
# The top rungs beside the vendor library, on the rubric's shape and on others. LADDERS picks among them;
# `drawn` is the Hopper kernel on random shapes.
set -euo pipefail
cd "$(dirname "$0")/../.."

# sweep FLOAT FILE SHAPE...
sweep() {
    for shape in "${@:3}"; do
        vk-gemm --vendor --repeat "${REPEAT:-10}" --float "$1" --shape "$shape" "$2"
    done
}

# Forty seeded shapes that nothing was tuned to: sides from 64 to 16384, of every size and kind of raggedness.
drawn_shapes() {
    local seed=2027 grains=(1 8 32 64 128 256) count=0 sides grain octave
    while ((count < 40)); do
        sides=()
        grain=${grains[count % 6]}
        for _ in m n k; do
            seed=$((seed * 48271 % 2147483647)) octave=$((64 << seed % 8))
            sides+=($(((octave + seed / 8 % octave + grain - 1) / grain * grain)))
        done
        ((sides[0] * sides[1] * sides[2] >= 10 ** 8 && sides[0] * sides[1] * sides[2] <= 10 ** 11)) || continue
        echo "${sides[0]}x${sides[1]}x${sides[2]}"
        count=$((count + 1))
    done
}

case $(vk-device | datamash --header-in first arch) in
sm_90a) runnable="cpu f32 sm80 sm90 drawn" ;;
sm_*) runnable="cpu f32 sm80" ;;
*) runnable=cpu ;;
esac

for ladder in ${LADDERS:-$runnable}; do
    case $ladder in
    cpu) sweep f32 kernels/cpu/best.c 512x512x512 200x200x200 333x777x201 1024x1024x1024 2047x203x1025 \
        201x2048x1500 2048x2048x200 2048x257x1024 2048x1024x300 ;;
    f32) sweep f32 kernels/f32/best.cu 4096x4096x4096 ;;
    sm80) sweep f16 kernels/sm80/best.cu 4096x4096x4096 ;;
    sm90) sweep f16 kernels/sm90/best.cu 4096x4096x4096 1024x1024x1024 2048x2048x2048 8192x8192x8192 \
        4096x4096x512 8192x1024x4096 128x8192x8192 3000x5000x4104 ;;
    drawn) drawn_shapes | while read -r shape; do REPEAT=1 sweep f16 kernels/sm90/best.cu "$shape"; done ;;
    esac
done | kernels/medians.sh
