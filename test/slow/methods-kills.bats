#!/usr/bin/env bats
# Every method, killed again and again, comes to the same end as when it is left alone. The kills fall on both sides of
# the journal's writes, a few steps apart; with KILL_EVERY_STEP=1, on both sides of every one.
# shellcheck disable=SC2154
load ../helpers
load ../engine/helpers
load ../methods/helpers

setup() {
    enter_study
    scripted_referee
}

# All that the method did and found. The hash of each call covers its prompt or text, but an id is new in each run.
story() {
    echo "$(outcome), $(fact evidence_detail)"
    for name in version tflops parent role session; do column $name; done
    awk -F '\t' '$8 ~ /(^| )call=/ { print $2, $2 == "end" ? "" : $3, $5, $6, $7 }' results/r/events.tsv
    (cd results/r && ls prompts)
}

# under_fire FIRST_KILL AFTER OPTION...: starts the run until it finishes. Each start is killed a few steps on.
under_fire() {
    local at=$1 after=$2 status
    rm -r results/r
    find "$SCRIPTED" -maxdepth 1 -type f -delete
    for ((kills = 0; kills < 400; kills++)); do
        status=0
        env ${after:+KILL_AFTER=1} KILL_AT="$at" LD_PRELOAD="$ROOT/.build/test/kill.so" \
            vk-run --run r --agent ./agent --method "${@:3}" &>log 3>&- || status=$?
        [ $status = 137 ] || break
        [ "${KILL_EVERY_STEP:-}" ] || at=$((2 + RANDOM % 16)) after=$([ "$after" ] || echo yes)
        [ "$after" ] || at=$((at > 2 ? at : 2))
    done 2>/dev/null
    same "$status $(tail -n 1 log | cut -c -8)" "0 Archive:"
    [ $kills -gt 0 ]
    story | diff expected -
    [ -z "${KILL_EVERY_STEP:-}" ] || echo "# $3: $kills kills" >&3
}

survives() {
    cast "$1"
    # An agent that is killed at every step never hears a refusal, and would ask for ever.
    [ -z "${KILL_EVERY_STEP:-}" ] || sed -i '/# refused$/d' agent
    play --method "$@"
    story >expected
    RANDOM=1
    if [ "${KILL_EVERY_STEP:-}" ]; then
        under_fire 1 yes "$@"
        under_fire 1 '' "$@"
    else
        under_fire 3 yes "$@"
    fi
}

@test "naive" { survives naive; }
@test "naive_strong" { survives naive_strong; }
@test "goal" { survives goal; }
@test "ralph_loop" { survives ralph_loop; }
@test "autoresearch" { survives autoresearch --budget-scores 6; }
@test "autokernel" { survives autokernel; }
@test "best_of_n" { survives best_of_n --set n=3; }
@test "evolve" { survives evolve --set population=3 --budget-scores 5; }
@test "kda" { survives kda; }
@test "ai_infra" { survives ai_infra --set target=0.2; }
@test "ako4all" { survives ako4all; }
@test "ako4x" { survives ako4x; }
@test "heuristic_learning" { survives heuristic_learning --budget-scores 6; }
@test "k_search" { survives k_search; }
