#!/usr/bin/env bats
# The tuner under each method that needs no language, with the real referee on a small shape.
load ../helpers
load ../engine/helpers
load ../methods/helpers

setup() {
    enter_study
    small_rubric
}

tune() {
    vk-run --run r --backend cpu --method "$@"
    same "$(fact agent) $(fact state) $(fact evidence) $(column tier final)" "tuner finished yes fp32-acc"
}

# The rung of the ladder, from 1, of each version that the tuner scored.
rungs() {
    local kernel
    for kernel in $(paste <(values role results/r/scores.tsv) <(values kernel results/r/scores.tsv) | sed -n 's/^worker\t//p'); do
        sed -n '1{ s|cpu/best|cpu/top-|; s|.*cpu/\([^-]*\)-.*|\1|p }' "results/r/$kernel"
    done | xargs
}

@test "ralph_loop: a quick round that scores is not short, and the next goes on from its memory" {
    tune ralph_loop --set short_rounds=1 --budget-scores 21
    same "$(fact sessions) $(fact stop_detail) $(values sha results/r/scores.tsv | sort -u | wc -l)" "2 scores 21"
}

@test "autoresearch and autokernel: the tuner builds on the incumbent, and repeats pass the real referee" {
    tune autoresearch --budget-scores 3
    same "$(rungs) $(column parent | cut -d ' ' -f 1-2)" "1 2 3 NA 1"
    rm -r results
    tune autokernel --set margin=1e6
    same "$(fact stop_detail), $(column version final)" "5 reverts in a row, 1"
    same "$(column verdict | cut -d ' ' -f 1-4)" "scored off-rubric off-rubric scored"
    # Left to itself, it would have stayed on the top rung.
    same "$(rungs)" "1 2 3 4 top 2"
}

@test "best_of_n: each session starts at the foot of the ladder, on its share" {
    tune best_of_n --set n=2 --budget-scores 4
    same "$(rungs), $(column session)" "1 2 1 2, 1 1 2 2"
}

@test "evolve: one child in each session, and none twice" {
    tune evolve --budget-scores 4
    same "$(rungs), $(column session), $(events select score | head -n 4 | xargs)" "1 2 3 4, 1 2 3 4, $(column parent)"
}
