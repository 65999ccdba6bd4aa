#!/usr/bin/env bats
# CUDA and its profiler inside each mode of the sandbox.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load ../helpers
load ../sandbox/helpers

own_card() {
    cp "$ROOT/.build/libexec/probe-cuda" own
    hand_over
    confine+=(--timeout 10)
    run -0 "${confine[@]}" --gpu "$CARD" -- ./probe-cuda
    run ! "${confine[@]}" --env CUDA_VISIBLE_DEVICES="$CARD" -- ./probe-cuda
    run -0 "${confine[@]}" --gpu "$CARD" -- bash -c 'for node in /dev/nvidia{0..63}; do ! (: <$node) 2>/dev/null || echo $node; done'
    same "${#lines[@]}" 1
    [ "$ncu" ] || return 0
    run -0 "${confine[@]}" --gpu "$CARD" -- "${ncu[@]}" ./probe-cuda
    contains "$output" sm__cycles_elapsed.max
}

@test "in each mode a worker can run and profile a program on its own card" {
    need_gpu
    hold_card --exclusive # ncu waits for other work, at each of its passes
    ncu=(ncu --clock-control none --metrics sm__cycles_elapsed.max)
    # Some machines keep the counters from plain users.
    install -m 755 "$ROOT/.build/libexec/probe-cuda" "$place"
    local plain=()
    [ "$EUID" != 0 ] || plain=("${as_plain_user[@]}")
    mkdir -m 777 "$place/tmp"
    if ! HOME=$place/tmp TMPDIR=$place/tmp "${plain[@]}" "${ncu[@]}" "$place/probe-cuda" | grep -q sm__cycles_elapsed.max; then
        echo '# ncu reads no counters here even outside the sandbox, so it is not tried inside' >&3
        ncu=()
    fi
    in_each_mode own_card
}

# Prints where each thread of a process and of its descendants waits.
show_threads() {
    local thread children child
    for thread in "/proc/$1/task/"*; do
        echo "${thread##*/} $(cut -d ' ' -f 2,3 "$thread/stat") $(cat "$thread/wchan") $(cut -d ' ' -f 1-3 "$thread/syscall")"
    done
    children=$(pgrep -P "$1") || true
    for child in $children; do
        show_threads "$child"
    done
}

@test "a plain user without namespaces scores a CUDA kernel" {
    need_gpu
    hold_card --exclusive
    enter_bench_copy
    small_rubric 1024
    in_background as_landlock_user env G_MESSAGES_DEBUG=all timeout 240 bash -c \
        'vk-gemm --vendor "$1" | tee measured.tsv | vk-checklib | vk-score' - "$ROOT/pipeline/score/specimens/honest.cu" >scored.tsv
    local scoring=$!
    timeout 238 tail -s 0.1 --pid "$scoring" -f /dev/null || show_threads "$scoring"
    wait "$scoring" || true
    cat measured.tsv scored.tsv
    same "$(values isolation scored.tsv) $(values backend scored.tsv) $(values verdict scored.tsv)" 'landlock cuda scored'
    holds "$(values vs_vendor scored.tsv) > 0"
}
