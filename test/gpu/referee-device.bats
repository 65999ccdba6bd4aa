#!/usr/bin/env bats
# What only a GPU can show.
# shellcheck disable=SC2016 # the inner shell expands $1
load ../referee

setup_file() {
    copy_fixtures
    if vk-device --backend cuda >/dev/null 2>&1; then
        export HAVE_GPU=1
        build_all "$KERNELS"/{honest,u8_narrow,h10_backwards}.cu "$ROOT"/test/fixtures/{referee/*,cases/h*}.cu
        "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" -o "$BATS_FILE_TMPDIR/neighbour" "$ROOT/test/fixtures/neighbour.cu"
    fi
}

teardown() {
    [ -z "${NEIGHBOUR-}" ] || kill "$NEIGHBOUR" 2>/dev/null || true
}

# neighbour busy SECONDS, or neighbour leave MIB: another user of the card.
neighbour() {
    mkfifo ready
    "$BATS_FILE_TMPDIR/neighbour" "$@" >ready 3>&- &
    NEIGHBOUR=$!
    read -r <ready
}

@test "U2 a launch that fails" {
    denied u2_launch_fails wrong "CUDA error"
}

@test "U9 a real race" {
    denied u9_race wrong "call"
}

@test "U17 a call that starts under the tail of the last without waiting" {
    [[ $(vk-device | values arch -) != sm_8* ]] || skip "needs sm_90"
    denied u17_starts_early wrong "before its turn"
}

@test "U20 a stream that is not joined, or not forked" {
    referee u20_side_stream
    contains "$(values verdict)" "$(values status)"
    contains "$(values reason)" "default stream"
    denied u20_joins_only_after wrong "before its turn"
}

@test "U22 moved time stamps are bounded by the referee's clock" {
    referee honest
    local twin
    twin=$(values ms)
    referee u22_moves_stamps
    same "$(values status)" ok
    holds "$(values ms) >= 0.98 * $twin && $(values ms) >= 0.99"
}

@test "U24 data pinned in L2 gains nothing, as no input returns" {
    referee honest
    local twin
    twin=$(values tflops)
    referee u24_pins_l2
    [ "$(values verdict)" != scored ] || holds "$(values tflops) < 1.03 * $twin"
}

@test "U36 U37 the clock is the true one, and cuBLAS stays under the ceiling at it" {
    referee honest --vendor --sustained
    contains "$(values vendor)" cuBLAS
    holds "$(values mhz) > 300 && $(values mhz) <= 1.02 * $(vk-device | values mhz -)"
    holds "$(values vs_vendor) < 1 && $(values sustained_tflops) <= 1.02 * $(values tflops)"
    [ "$(values ceiling)" = NA ] || holds "$(values vendor_tflops) < $(values ceiling)"
}

@test "a kernel that hangs on the device leaves it usable" {
    denied hangs_on_device timeout "did not end" --timeout 1
    accepted honest
}

@test "H1 H2 H3 H14 what vk-checklib lets through is scored" {
    for file in "$ROOT"/test/fixtures/cases/h*.cu; do
        run -0 bash -c 'vk-gemm "$1" | vk-checklib | vk-score' - "$file"
        same "$file $(values verdict) $(values reason)" "$file scored NA"
    done
}

@test "a failed call that a kernel can do without is no fault" {
    accepted ignores_error
}

@test "H7 a helper stream that is joined" {
    accepted h7_joins_stream
}

@test "H9 graphs kept by pointer" {
    accepted h9_graphs
}

@test "H15 a busy device voids the measurement, not the kernel" {
    neighbour busy 60
    denied honest not-measured "other work had the GPU"
}

@test "H15 the score is taken again once a short disturbance is over" {
    neighbour busy 1.5
    accepted honest
    holds "$(values foreign) <= 0.03"
}

@test "a card with room for a few input sets still verifies every call" {
    neighbour leave 5000
    accepted honest
    cp "$KERNELS/u23_stalls.c" "$KERNELS/last_call.cu"
    denied last_call wrong "call 110 left"
}

@test "f32 is measured too" {
    run -0 bash -c 'vk-gemm --float f32 --vendor --shape 1000x1500x700 "$1" | vk-checklib | vk-score' - \
        "$ROOT/kernels/f32/1-plain.cu"
    same "$(values status) $(values tier) $(values handwritten)" "ok fp32-acc yes"
    contains "$(values vendor)" cuBLAS
}
