#!/usr/bin/env bash
# Measures every rung that this machine can run. REPEAT sets the number of measurements of each.
set -euo pipefail
cd "$(dirname "$0")"
measure() {
    vk-gemm --vendor --repeat "${REPEAT:-3}" "$@"
}
arch=$(vk-device | datamash --header-in first arch)
{
    measure cpu/*.c
    [[ $arch != sm_* ]] || measure --float f32 f32/*.cu
    [[ $arch != sm_* ]] || measure sm80/*.cu
    [[ $arch != sm_90a ]] || measure sm90/*.cu
} | ./medians.sh
