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
    sed -i 's/\tfinished\t/\tstopped\t/' results/r/run.tsv
    printf '1.000\tcut' >>results/r/scores.tsv
    run -0 vk-watch --last 2 results/r
    same "$(cut -c 10- <<<"$output" | head -2)" $'says   line 49\nsays   line 50'
    same "${#lines[@]}" 3
    contains "${lines[2]}" 'best 100'
    same "$(vk-watch --all results/r | grep -c -e says -e SCORE)" 51
}

@test "a long past comes whole and in order, in little memory" {
    mkdir -p results/long/logs
    tsv 'format method cycle state' '1 m 1 finished' >results/long/run.tsv
    tsv 'time event detail' '0.5 note early' '30.5 note midway' '100 note late' >results/long/events.tsv
    speech() {
        printf '{"type":"assistant","timestamp":"1970-01-01T00:00:%02dZ","message":{"content":[{"type":"text","text":"%d' "$1" "$1"
        printf ' %*s"}]}}\n' "$2" .
    }
    for second in {1..59}; do speech "$second" $((second == 9 ? 5 << 20 : 1 << 20)); done >results/long/logs/stream.jsonl
    command time -o peak -f %M vk-watch --all results/long >seen
    same "$(awk '/^[0-9]/ { print $2 == "RUN" ? $4 : $3 }' seen | xargs)" "$(echo early {1..30} midway {31..59} late)"
    [ -n "${VK_BIN:-}" ] || holds "$(cat peak) < 56000"
}

@test "a finished run's tables may have been saved by a spreadsheet" {
    cp -r "$ROOT/results/example/naive_cycle2" saved
    before=$(vk-watch --all saved)
    tr '\n' '\r' <"$ROOT/results/example/naive_cycle2/scores.tsv" | head -c -1 | iconv -t UTF-16 >saved/scores.tsv
    same "$(vk-watch --all saved)" "$before"
}

@test "it follows a ledger that gains a column" {
    agent <<<'echo Here.; sleep 100'
    play --detach
    eventually grep -q Here. results/r/logs/stdout.txt
    tsv 'time verdict' '1 failed' >>results/r/scores.tsv
    vk-watch results/r >seen &
    for version in 1 2; do
        {
            [ $version = 2 ] || tsv 'time more verdict tier tflops version'
            tsv "1 time scored fp32-acc $version $version"
        } >>results/r/scores.tsv
        eventually grep -q "best $version TFLOPS" seen
    done
    kill $!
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
