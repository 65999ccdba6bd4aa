#!/usr/bin/env bats
# Each method through the real Claude Code, against the scripted model and with scripted scores.
# shellcheck disable=SC2016,SC2154
load ../helpers
load ../engine/helpers
load ../model/model
load ../model/runs
load ../methods/helpers

# through METHOD [NAME=VALUE]... <SCRIPT. In the script, `try N WORDS` scores version N with those words for the referee.
through() {
    need_cli claude
    if [ -z "${SCRIPTED:-}" ]; then
        scripted_referee
        ln -sf "$ROOT/bin/vk-plot" "$SCRIPTED/bin"
    fi
    rm -rf results/r
    start_model < <(sed -E 's|^try ([0-9]+) (.*)|run echo "// \2" >src/gemm_f32_v\1.c; ./task1.sh run --ver \1|')
    make_run -- claude METHOD="$1" "${@:2}"
}

# The run is complete, and its report shows the method at work, in these words.
shows() {
    same "$(fact state) $(fact evidence)" "finished yes"
    contains "$(grep '^The method happened: ' results/r/result.md)" "$1"
    same "$(sums results/r/tokens.tsv)" "$(sums)"
    is_blind
}

is_marked() {
    same "$(fact evidence)" no
    contains "$(<results/r/result.md)" "$1"
}

paid_roles() {
    values role results/r/tokens.tsv | sort -u | xargs
}

WORKFLOW="tool Workflow {\"script\":\"export const meta = {name:'fan',description:'Fan out'}\\nreturn await agent('PART')\"}"

@test "naive and naive_fable differ in the model alone, and another model's reply is flagged" {
    through naive <<<'try 1 100'
    shows "one session, on the bare seed prompt"
    contains "$(request 1)" "never stop: when an idea fails"
    same "$(served model) $(fact other_models)" "claude-opus-4-8 claude-opus-4-8 NA"
    mv results/r results/parent

    through naive_fable <<<$'model claude-opus-4-8\ntry 1 100'
    shows "one session"
    same "$(request 1 .model) $(fact base_method) $(fact other_models)" "claude-fable-5 naive claude-opus-4-8"
    for name in $(head -n 1 results/r/run.tsv); do
        [ "$(fact "$name")" = "$(fact "$name" parent)" ] || echo "$name"
    done >differing
    same "$(grep -vxE 'started|ended|minutes|cost_usd|tokens|endpoint|other_models' differing | sort | xargs)" \
        "about method model runbook_sha"
}

@test "naive_strong" {
    through naive_strong <<<$'try 1 100\nsay Direction 1: none.'
    shows "list 1 of the 5"
    contains "$(request 1)" "Never declare a ceiling"
}

@test "goal: the CLI's own watchdog sends the worker back twice" {
    through goal <<'END'
verdict not-met
verdict not-met
try 1 100
say Enough.
try 2 110
say Enough.
try 3 120
END
    shows "3 verdicts, and sent the worker back 2 times"
    contains "$(<results/r/result.md)" "+20"
    same "$(cast_list) $(conversations); $(outcome)" "worker 1; 120, yes, the judge ruled the goal met"
}

@test "goal: an ending without the watchdog's consent has a reason of its own" {
    through goal <<<$'verdict not-met\nverdict again\ntry 1 100'
    same "$(fact stop_detail)" "the worker did nothing more, however often it was sent back"
}

@test "ralph_loop and ralph_loop_fable: no conversation is carried over" {
    for method in ralph_loop ralph_loop_fable; do
        through $method SET=rounds=2 <<<$'try 1 100\nsay Remember the heron.\ntry 2 110'
        shows "2 fresh sessions"
        run ! grep heron <(request 3)
    done
    same "$(request 3 .model) $(fact base_method)" "claude-fable-5 ralph_loop"
}

@test "dynamic_workflow: a model that fans out only in the mode does so; its twin, and a run without a call, do not" {
    script=$'on PART\ntry 2 120\non confirms ultracode is on\ntry 1 100\n'"$WORKFLOW"
    through dynamic_workflow <<<"$script"
    shows "started 1 workflow, of which 1 completed"
    same "$(scores) $(request 1 .output_config.effort)" "100 120 max"
    given 1 | cmp - "$ROOT/seeds/seed.md"
    through naive <<<"$script"
    same "$(served kind) $(events signal data | grep -c workflow)" "main 0"
    through dynamic_workflow <<<'tool Agent {"description":"A","prompt":"PART","subagent_type":"general-purpose"}'
    is_marked "the worker never started a workflow"
}

# ablation SED: the guided worker's script, with that edit of its table.
ablation() {
    echo 'run v=0; for name in full:170 no-vectors:130 no-blocking:160 no-packing:57 no-unrolling:116 no-tiling:170' \
        'no-prefetch:138; do printf "// %s\n// %s\n" ${name#*:} $name >src/gemm_f32_v$((++v)).c;' \
        "./task1.sh run --ver \$v; printf '%s\\t%s\\n' \${name%:*} \$v | sed '$1' >>ablation.tsv; done"
    printf '%s\n' "$WORKFLOW" "on PART"
}

@test "dynamic_workflow_guided: the table is audited against the referee's scores" {
    through dynamic_workflow_guided < <(ablation '')
    shows "removal costs nothing for: tiling"
    same "$(scores), $(gates audit), $(fact versus)" "170 130 160 57 116 170 138, yes, dynamic_workflow"
    contains "$(request 1)" "Phase 4"
    through dynamic_workflow_guided < <(ablation /no-packing/d)
    is_marked "no score of its own for no-packing"
    through dynamic_workflow_guided < <(ablation 's/7$/8/')
    is_marked "no score of its own for no-prefetch"
    through naive < <(ablation '')
    run ! grep -e Phase -e audit results/r/{events.tsv,prompts/*}
}
