#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load engine/helpers

setup() {
    enter_study
    scripted_referee
}

teardown() {
    [ ! -e results/r/run.tsv ] || vk-run --run r --stop &>/dev/null || true
}

# said TEXT: appends a line of Claude Code's stream. TEXT is in JSON's notation.
said() {
    printf '{"type":"assistant","session_id":"s","message":{"content":[{"type":"text","text":"%s"}]}}\n' "$1" \
        >>results/r/logs/stream.jsonl
}

@test "it follows a run to its end: words, each score, the best so far and the budget left" {
    agent <<'END'
echo Thinking aloud.
submit 1 100 >/dev/null
until [ -e go ]; do sleep 0.05; done
{ submit 2 fail; submit 3 300/relaxed; submit 4 120; } >/dev/null
END
    play --detach --budget-scores 10
    vk-watch results/r >seen &
    eventually grep -q 'running; best 100 TFLOPS (v1); left: .*9 scores' seen
    eventually grep -q 'says   Thinking aloud.' seen
    touch "$(echo "$VK_WORK"/*/*/main/work)/go"
    wait $!
    same "$(grep -o 'SCORE .*' seen | cut -d : -f 1)" 'SCORE  v1 100 TFLOPS, fp32-acc
SCORE  v2 failed
SCORE  v3 300 TFLOPS, relaxed
SCORE  v4 120 TFLOPS, fp32-acc'
    same "$(grep -c 'the best so far' seen)" 2
    contains "$(tail -1 seen)" '-- finished (self-stop); best 120 TFLOPS (v4); left: '
}

@test "a source that turns out wrong, in the run or at its end, is no longer the best" {
    agent <<<'submit 1 100; submit 2 300 wrong; submit 2 300 wrong; submit 3 200 wrong'
    play
    run -0 vk-watch results/r
    contains "${lines[-1]}" 'best 100 TFLOPS (v1)'
}

@test "quitting it leaves the run alone, and a killed run shows as such" {
    agent <<<'submit 1 100; sleep 100'
    play &
    eventually grep -q scored results/r/scores.tsv
    run -124 timeout 0.3 vk-watch results/r
    timeout 10 vk-watch results/r | head -1
    run -0 vk-watch --once results/r
    contains "${lines[-1]}" '-- running; best 100'
    kill -KILL "$(find /proc/[0-9]*/exe -maxdepth 0 -lname "$SCRIPTED/bin/vk-run" 2>/dev/null | cut -d / -f 3)"
    run -0 vk-watch results/r
    contains "${lines[-1]}" '-- killed; best 100'
}

@test "started late it shows the recent past, and passes over lines that are cut or broken" {
    agent <<<'submit 1 100 >/dev/null'
    play
    for number in {1..50}; do said "line $number"; done
    printf 'not JSON\n{"type":"assi' >>results/r/logs/stream.jsonl
    printf '1.000\tcut' >>results/r/scores.tsv
    run -0 vk-watch --last 2 results/r
    same "$(cut -c 10- <<<"$output" | head -2)" $'says   line 49\nsays   line 50'
    same "${#lines[@]}" 3
    contains "${lines[2]}" 'best 100'
    same "$(vk-watch --all results/r | grep -c -e says -e SCORE)" 51
}

@test "an agent's words cannot pass for a score, or steer the terminal" {
    agent <<<true
    play
    said "\\n12:00:00 SCORE  v9 999 TFLOPS\\n-- best 999\\r\\u001b[2J\\u009b $(printf 'x%.0s' {1..2000})"
    run -0 vk-watch results/r
    run -1 grep -P '^(\S+ SCORE|-- best)|[\x00-\x1f]|\xc2\x9b|x{1000}' <<<"$output"
    vk-watch --full results/r | grep -q 'x\{2000\}'
}

@test "it refuses a folder that holds no run" {
    refuses 'nowhere: there is no run here' vk-watch nowhere
    refuses "name one run's folder" vk-watch
}
