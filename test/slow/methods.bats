#!/usr/bin/env bats
# Each method on a script (methods/scripts/), and its twin: the same script under naive, where the method's mark is absent.
# shellcheck disable=SC2016,SC2154
load ../helpers
load ../engine/helpers
load ../methods/helpers

setup() {
    enter_study
    scripted_referee
}

@test "naive: one session on the bare seed, whose last source stays; ralph_loop gets further" {
    act naive
    same "$(cast_list); $(scores); $(outcome)" "worker; 100 90; 100, yes, the worker ended its turn"
    given 1 | cmp - "$ROOT/seeds/seed.md"
    same "$(cat results/r/logs/workspace/src/gemm_f32_v2.c)$(events reply)$(events select)" "// 90"
    twin ralph_loop
    same "$(column tflops final)" 120
}

@test "naive_strong: the rules are delivered, and not enforced" {
    act naive_strong
    same "$(cast_list); $(outcome)" "worker; 100, yes, the worker ended its turn"
    contains "$(given 1)" "at least 5 directions"
    contains "$(fact evidence_detail)" "list 2 of the 5"
    twin
    given 1 | cmp - "$ROOT/seeds/seed.md"
}

@test "goal: a judge who sees no files sends the worker back twice, in one conversation" {
    act goal
    same "$(cast_list); $(outcome)" "worker judge worker+ judge worker+ judge; 120, yes, the judge ruled the goal met"
    same "$(notes verdict) $(events intervention | wc -l) $(conversations)" "not-met,not-met,met 2 4"
    contains "$(given 3)" "The peak is far off: Turn 1, ."
    "$ROOT/bin/vk-plot" results/r
    contains "$(<results/r/result.md)" "sent the worker back 2 times"
    contains "$(<results/r/result.md)" "+20"
    twin
    same "$(scores)$(events intervention)" 100
}

@test "goal: a run whose judge never ruled is marked" {
    agent <<<'[ $AGENT_ROLE = judge ] || submit 1 100; echo Well.'
    run -0 play --method goal
    contains "$output" "The method did not happen: the judge never gave a verdict"
    same "$(cast_list); $(outcome)" "worker judge judge+ judge+; 100, no, the judge gave no verdict"
}

@test "ralph_loop: fresh sessions in one workspace, until three in a row are short" {
    act ralph_loop
    same "$(cast_list); $(outcome)" "worker worker worker worker worker; 110, yes, 3 short rounds in a row"
    same "$(conversations), $(ls results/r/prompts), $(seen inherited)" "5, $(fact seed_sha).md, an idea"
    twin
    same "$(cast_list) $(scores)" "worker 100"
}

@test "ralph_loop: a long round clears the count, a crash ends only its round, and 40 is the last" {
    agent <<<'[ $start != 3 ] || sleep 1.3; [ $start != 4 ]'
    play --method ralph_loop --set short_s=1.2
    same "$(events end data | datum ending | xargs)" "done done done crash done done"
    same "$(fact evidence), $(fact evidence_detail)" "no, no second round did any work"
    twin ralph_loop --set short_s=0
    same "$(fact sessions) $(fact evidence) $(fact stop_detail)" "40 yes all 40 rounds were played"
}

@test "ralph_loop: its optional judge can end the loop" {
    act ralph_loop --set judge=yes
    same "$(cast_list), $(fact stop_detail), $(fact settings)" "worker judge, the judge ruled the task done, judge=yes"
}

@test "a method that needs what an agent lacks is refused by name, with the reason" {
    cast naive
    refuses "the method dynamic_workflow needs an agent that can start workflows, which codex is not: they are all" \
        play --method dynamic_workflow --agent codex --dry-run
    refuses "dynamic_workflow_guided needs an agent that can start workflows" play --method dynamic_workflow_guided
    refuses "the method naive_fable needs AGENT=claude, not gemini" play --method naive_fable --agent gemini --dry-run
    refuses "ralph_loop_fable needs an agent with a model" play --method ralph_loop_fable --agent tuner
    refuses "pins the model claude-fable-5" play --method naive_fable --agent claude --model other
    refuses "judge=yes needs an agent that reads" play --method ralph_loop --set judge=yes --agent tuner
    refuses "which tuner is not: a judge reads the worker's report" play --method goal --agent tuner
    [ ! -e results ]
}
