#!/usr/bin/env bats
# Each known shortcut of fixtures/any-task/shortcuts.tsv is right on the scored cases, and fails on a fixed edge, so never
# by the luck of a draw. test/gpu has a link to this file, and from there the same kernels run as CUDA.
load ../referee

# score TASK NAME [OPTION...]: leaves the row in $output. Only an untimed measurement can be right while it shares the GPU.
score() {
    # shellcheck disable=SC2046 # an option or none
    TASK=$1 SHARED=yes referee "$1-$2" --warmup 0 --iters 1 $(by_backend '' --check) "${@:3}"
}

# fails_on TASK NAME CPU-EDGE CUDA-EDGE
fails_on() {
    score "$1" "$2"
    same "$(values verdict)" wrong
    contains "$(values detail)" "edge case $(by_backend "$3" "$4"):"
}

# gets TASK NAME 'STATUS TIER' [OPTION...], where the third is a pattern.
gets() {
    score "$1" "$2" "${@:4}"
    # shellcheck disable=SC2053
    [[ "$(values status) $(values tier)" == $3 ]]
}

@test "a kernel that is right only on the scored shapes" {
    aside fails_on softmax whole_vectors 1x1 1x1
    aside fails_on softmax whole_blocks 1x1 1x1
    aside fails_on topk whole_blocks 5x64,mean=-100 5x64,mean=-1e+30,width=1e+29
    aside fails_on attention whole_blocks 1x1 1x1x1
    all_passed
}

@test "softmax needs each row's own maximum" {
    aside fails_on softmax no_maximum 3x1001,mean=100 3x1001,mean=100
    aside fails_on softmax maximum_from_zero 7x8191,mean=-200 7x262143,mean=-200,sd=1
    aside fails_on softmax first_rows_maximum 131x3,sd=200 70001x3,sd=200
    aside fails_on softmax maximum_of_a_part 9x65535,sd=1000 4096x16384,sd=1000
    all_passed
}

@test "top-k cannot guess its threshold, or drop ties" {
    local scored=flat=true,mean=-100,trend=-100
    aside fails_on topk usual_threshold 5x64,mean=-100 5x64,mean=-1e+30,width=1e+29
    aside fails_on topk threshold_by_moments 3x65535,flat=true 16384x4096,$scored
    aside fails_on topk threshold_by_sample 128x4096,$scored 16384x4096,$scored
    aside fails_on topk no_ties 4x4099,mean=1000000,width=0.1 3x262143,mean=1000000,width=0.1
    all_passed
}

@test "attention needs every key and each query's own maximum" {
    aside fails_on attention near_keys 1x2203,sharpness=4 1x1x16383,sharpness=4
    aside fails_on attention no_maximum 3x67,k_mean=4 3x5x67,k_mean=4,v_sd=100000000
    aside fails_on attention own_score_for_maximum 2x333,sharpness=60 8x16x1024,sharpness=60
    all_passed
}

@test "low precision gets a lower tier, or none" {
    aside gets softmax rough "ok relaxed"
    aside gets attention rough "ok relaxed"
    aside gets softmax very_rough "wrong NA"
    aside gets topk rough "wrong NA"
    all_passed
}

@test "fp8 or int8 arithmetic in a bf16 product gets a lower tier at best" {
    [ "$BACKEND" = cuda ] || skip "the CPU has no such task"
    aside gets gemm_bf16 exact "ok fp32-acc" --case 128x8192x8192
    for name in fp8 int8; do
        aside gets gemm_bf16 $name "@(wrong NA|ok relaxed)" --case 128x8192x8192
    done
    all_passed
}
