#!/usr/bin/env bash
# How often vk-compare names a winner in 2,000 simulated studies of five methods with eight cycles each: with all
# equal, and with one of them three standard deviations ahead. Each study is a task of its own in the input.
set -eu

printf 'lead_sd\tstudies\tany_verdict_pct\tfirst_beats_all_pct\n'
for lead in 0 3; do
    for batch in $(seq 100); do
        mawk -v lead=$lead -v seed="$batch" 'BEGIN {
            srand(seed)
            print "shape\tmethod\ttflops"
            for (i = 0; i < 20 * 40; i++) {
                normal = sqrt(-2 * log(1 - rand())) * cos(6.2831853 * rand())
                printf "%d-%d\tm%d\t%.3f\n", seed, i / 40, i % 5, 200 + 10 * (normal + (i % 5 ? 0 : lead))
            } }' | vk-compare
    done | mawk -F '\t' -v lead=$lead '
        $1 == "a" { for (i = 1; i <= NF; i++) at[$i] = i; next }
        { study = $at["shape"]; any[study] += $at["verdict"] != "undecided"; wins[study] += $1 == "m0" && $at["verdict"] == "a" }
        END {
            for (study in any) { n++; named += any[study] > 0; swept += wins[study] == 4 }
            printf "%d\t%d\t%.2f\t%.2f\n", lead, n, 100 * named / n, 100 * swept / n
        }'
done
