#!/usr/bin/env bash
# The engine's own time in a round (check out a parent, install a file, one session, one score), early and late
# in a run of 1,000 rounds, beside the same agent and scripted referee called directly. Then the time to resume.
set -eu
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BATS_TEST_TMPDIR=$(mktemp -d)
trap 'rm -rf "$BATS_TEST_TMPDIR"' EXIT
cd "$BATS_TEST_TMPDIR"
export VK_WORK=$PWD/w
# shellcheck source=../engine/helpers.bash
. "$ROOT/test/engine/helpers.bash"
scripted_referee
rounds=${ROUNDS:-1000}

runbook rounds <<'END'
while true do
    vk.select { parent = vk.best() }
    vk.install { path = "round", text = tostring(#vk.scores + 1) }
    vk.agent { prompt = vk.seed }
end
END
agent <<<'read -r round <round; submit "$round" "$((100 + round % 97)).$round"'
play --method rounds --budget-scores "$rounds" >/dev/null 2>&1

start=$EPOCHREALTIME
for _ in {1..20}; do
    source=results/r/src/0001/src/gemm_f32_v1.c
    vk-checklib --list $source >/dev/null
    vk-gemm $source >rows && vk-checklib <rows >checked && vk-score <checked >/dev/null
done
referee=$(awk "BEGIN { print ($EPOCHREALTIME - $start) * 1000 / 20 }")

median_ms() {
    awk -F '\t' -v from="$1" -v to="$2" '$2 == "agent" { if (++n > from && n <= to) print ($1 - last) * 1000; last = $1 }' \
        results/r/events.tsv | sort -n | awk '{ at[NR] = $1 } END { print at[int((NR + 1) / 2)] }'
}
early=$(median_ms 2 32) late=$(median_ms $((rounds - 30)) "$rounds")

start=$EPOCHREALTIME
play --method rounds --budget-scores $((rounds + 1)) >/dev/null 2>&1
awk "BEGIN {
    printf \"a round, with the agent and the scripted referee: %.0f ms at round 10, %.0f ms at round $rounds\n\", $early, $late
    printf \"of that, the scripted referee: %.0f ms\n\", $referee
    printf \"resuming after $rounds rounds, one more round, and archiving: %.2f s\n\", $EPOCHREALTIME - $start
}"
