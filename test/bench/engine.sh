#!/usr/bin/env bash
# The time of a round (check out a parent, install a file, one session, one score by a scripted referee) at rounds
# 10 to 50 of one run and 960 to 1,000 of another. The two are timed side by side, so that the machine's other load
# falls on both. Then the time to resume the long one.
set -eu
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../engine/helpers.bash
. "$ROOT/test/engine/helpers.bash"
# shellcheck source=common.bash
. "$ROOT/test/bench/common.bash"
cd "$scratch"
export VK_WORK=$PWD/w BATS_TEST_TMPDIR=$PWD
scripted_referee

runbook rounds <<'END'
while true do
    vk.select { parent = vk.best() }
    vk.install { path = "round", text = tostring(#vk.scores + 1) }
    vk.agent { prompt = vk.seed }
end
END
agent <<'END'
read -r round <round
submit "$round" "$((100 + round % 97)).$round"
END

round_ms() {
    awk -F '\t' -v from="$2" '$2 == "agent" { if (++n > from) print ($1 - last) * 1000; last = $1 }' \
        "results/$1/events.tsv" | median
}

play --method rounds --run long --budget-scores 1000 &>/dev/null &
until [ -d results/long/src/0950 ] || ! kill -0 $!; do sleep 0.1; done
play --method rounds --run short --budget-scores 50 &>/dev/null
wait $!
printf 'ms a round, agent and scripted referee included: %.0f at round 10, %.0f at round 1,000\n' \
    "$(round_ms short 10)" "$(round_ms long 960)"
echo "seconds to replay 1,000 rounds, play one more and archive:" \
    "$(seconds log play --method rounds --run long --budget-scores 1001 2>/dev/null)"
