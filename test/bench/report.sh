#!/usr/bin/env bash
# make report on 100 and on 1,000 invented runs of 200 scores, with sources. The runs' own curves count as drawn:
# one picture stands in for them all.
set -eu
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export VK_CACHE=$scratch/cache

measure() {
    command time -o "$scratch/time" -f '%e\t%U\t%S\t%M' make report RESULTS="$study" 2>/dev/null
    printf '%s\t%s\t%s\n' $((5 * cycles)) "$1" "$(cat "$scratch/time")"
}

printf 'runs\tcase\twall_s\tuser_s\tsystem_s\tpeak_kib\n'
for cycles in 20 200; do
    study=$scratch/$cycles
    test/report/study.sh "$study" $cycles 200 naive:540 goal:600 ralph_loop:610 dynamic_workflow:570 best_of_n:548
    env PATH=/nonexistent bin/vk-plot "$study"/* 2>/dev/null
    bin/vk-plot "$study/naive_cycle1"
    for run in "$study"/*; do [ -e "$run/curve.png" ] || ln "$study/naive_cycle1/curve.png" "$run"; done
    measure "whole report"
    measure "nothing changed"
done
