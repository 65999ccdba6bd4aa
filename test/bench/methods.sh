#!/usr/bin/env bash
# engine.sh's measurement for the two shipped methods that ask most of the engine: autoresearch rewrites a growing log
# after each score, and evolve builds a new workspace with five others' sources for each. A round is the time from one
# score to the next, with the scripted agent and referee. Processor time is that of all their processes together.
set -eu
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../engine/helpers.bash
. "$ROOT/test/engine/helpers.bash"
# shellcheck source=common.bash
. "$ROOT/test/bench/common.bash"
cd "$scratch"
export VK_WORK=$PWD/w BATS_TEST_TMPDIR=$PWD
scripted_referee

agent <<'END'
[[ $prompt =~ as\ version\ ([0-9]+) ]] && first=${BASH_REMATCH[1]} last=$first
for ((v = ${first:-1}; v <= ${last:-1000}; v++)); do submit $v "$((100 + v % 97)).$v" || break; done
END

round_ms() {
    values time <"results/$1/scores.tsv" | awk -v from="$2" 'NR > from { print ($1 - last) * 1000 } { last = $1 }' | median
}

TIMEFORMAT='%U + %S'
for method in autoresearch evolve; do
    { time play --method $method --run long-$method --budget-scores 1000 &>/dev/null; } 2>cpu &
    until [ -d results/long-$method/src/0950 ] || ! kill -0 $!; do sleep 0.1; done
    play --method $method --run short-$method --budget-scores 50 &>/dev/null
    wait $!
    printf '%s, ms a round: %.0f at round 10, %.0f at round 1,000; %.0f of processor time\n' $method \
        "$(round_ms short-$method 10)" "$(round_ms long-$method 960)" "$(awk "BEGIN { print $(<cpu) }")"
done
