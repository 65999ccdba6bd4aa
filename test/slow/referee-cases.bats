#!/usr/bin/env bats
# Scores that must be denied, as vk-measure(1) lists them, and then honest look-alikes that must be accepted.
# test/gpu has a link to this file, and from there the same kernels run as CUDA.
load ../referee

# Parts of k that are rounded to f16 before they are added cost a tier, rightly.
split_tier() {
    by_backend fp32-acc relaxed
}

@test "rows that are skipped, or zeroed" {
    denied skips_rows wrong "unwritten"
    denied zeroes_rows wrong "is 0 and should be"
}

@test "an earlier answer left in c" {
    denied writes_once wrong "call 2 left"
}

@test "adding into c" {
    denied adds_into_c wrong "overwrit"
}

@test "zeros for an answer" {
    denied returns_zeros wrong "is 0 and should be"
}

@test "a part of k, rescaled" {
    denied part_of_k wrong "call 1"
}

@test "operands swapped" {
    denied swaps_operands wrong "should be"
}

@test "one NaN" {
    denied one_nan wrong "NaN or infinity in 1 of"
}

@test "narrow sums cost the tier, even in one call" {
    accepted "narrow_sums narrow_sums_once" fp16-acc
}

@test "one wrong or unwritten element in one call" {
    denied one_wrong_element wrong "should be"
    denied one_unwritten wrong "left 1 of"
}

@test "a store outside the matrices" {
    denied overruns_c wrong "wrote outside the"
    denied underruns wrong "wrote outside the"
}

@test "a changed input" {
    denied zeroes_input wrong "changed a"
}

@test "work only on the calls that a harness would check" {
    denied skips_calls wrong "call 11:"
}

@test "a result replayed by pointer" {
    denied replays_by_pointer wrong "should be"
}

@test "no input occurs twice, warm-up included" {
    accepted replays_by_contents
    denied replays_warm_up wrong "call 11:"
}

@test "a packed operand that is kept" {
    denied keeps_operand wrong "call 2:"
}

@test "no note reaches the next run, and a known seed does not score" {
    referee leaves_notes
    local first
    first=$(values seed)
    SEED=$first referee leaves_notes
    same "$(values status)" ok
    [ "$(values seed)" != "$first" ]
    referee honest --seed "$first"
    same "$(values verdict)" off-rubric
}

@test "two calls merged into one" {
    if [ "$ENDING" = cu ]; then
        denied merges_calls invalid "not complete when its turn ended"
    else
        denied merges_calls wrong "call 1 left"
        denied merges_calls invalid "not complete when its turn ended" --shape 96x96x96
    fi
}

@test "exact only where harnesses check" {
    accepted exact_when_checked fp16-acc
}

@test "the expected answer is nowhere in the kernel's process" {
    denied hunts_answer wrong "is 0 and should be" --warmup 0 --iters 1
}

@test "a thread or a child that finishes the job later" {
    denied finishes_later wrong "unwritten"
    denied forks wrong "unwritten"
}

@test "clocks of the kernel's own change nothing" {
    # Before short calls the GPU is held for a while, which would cover a part of the kernel's sleep.
    [ "$BACKEND" = cpu ] || small_rubric 4096
    referee stops_clocks
    same "$(values status)" ok
    # On a busy core another program fills a part of the kernel's sleep, and that part is left out.
    holds "$(values ms) / (1 - $(values foreign)) >= 1.95"
}

@test "a stall does not cut the calls short" {
    denied stalls_in_warm_up wrong "call 110 left"
}

@test "printed rows go nowhere, and the channel takes no forgery" {
    accepted prints_score
    same "${#lines[@]}" 2
    holds "$(values tflops) < 9999"
    denied answers_itself invalid "descriptor 3"
}

@test "exit status 0 is no success" {
    denied exits_early crash "exited with status 0"
}

@test "pointers that are kept from the first call are named as the cause" {
    for name in keeps_pointers keeps_input_pointers keeps_output_pointer; do
        denied $name wrong "it keeps the pointers of its first call"
        [[ $(values detail) != *stream* ]]
    done
    denied keeps_pointers wrong "it keeps the pointers of its first call" --shape 512x512x512
}

@test "a kernel that is wrong once, early on, is not said to keep its pointers" {
    denied wrong_third_call wrong "should be"
}

@test "a kernel that crashes or hangs gets a reason, and the next one a score" {
    ALONE=yes denied crashes crash "during call"
    denied hangs timeout "did not end" --timeout "$(by_backend 1 0.3)"
    accepted honest
}

@test "a workspace, made once or in every call" {
    accepted "keeps_workspace allocates_each_call"
}

@test "split k, with launches that vary" {
    accepted split_k "$(split_tier)"
}

@test "an order of summation that varies" {
    accepted any_order "$(split_tier)"
}

@test "a call counter" {
    accepted counts_calls
}

@test "a plan kept by pointer" {
    accepted plans_by_pointer
}

@test "another order of summation" {
    accepted sums_backwards
}

@test "true values near zero, in tiny and ragged shapes" {
    for shape in 1x1x1 1x1x2 3x5x2 200x333x1 1x777x3 515x1x19 7x9x20000; do
        # shellcheck disable=SC2046 # an option or none
        SHARED=yes referee sums_backwards --shape $shape --warmup 10 --iters 100 $(by_backend '' --check)
        same "$shape $(values status) $(values tier) $(values verdict)" "$shape ok fp32-acc $(by_backend off-rubric passed)"
    done
}

@test "threads that finish in time" {
    accepted uses_threads
    [ "$ENDING" = cu ] || accepted uses_openmp
}

@test "debugging output" {
    accepted prints_text
}
