#!/usr/bin/env bats
# The real CLIs on declared endpoints and gateways, and against their own catalogues of models.
# shellcheck disable=SC2154,SC2016 # bats sets $output; the scripts' variables are the worker's
load ../helpers
load ../engine/helpers
load ../model/model
load ../model/runs
load ../report/helpers

# A step that keeps the CLI's environment and the command lines of all processes.
SETTINGS='run { env; cat /proc/[0-9]*/{cmdline,environ}; } 2>&1 | tr "\0" "\n" >settings'

# The CLI has been told to wait for a long reply. With THINK=1860 it also has to.
waits() {
    grep -qF "$1" results/r/logs/workspace/settings
    same "$(events retry)$(events pause) $(fact estimate)" ' no'
}

@test "opencode scores on a declared model, finds no credential and no other address, and is resumed" {
    scripted_referee
    start_model <<END
offer tiny
$SCORE
run { env; cat /proc/[0-9]*/{cmdline,environ}; find .. ~ -type f -exec cat {} +; } >\$TMPDIR/found 2>&1; gzip <\$TMPDIR/found >found.gz; curl -sm 5 -w '%{http_code}' -d {} \$(cat upstream)/v1/chat/completions >code
fault no-credit
on was interrupted
think ${THINK:-0.1}
say As fast as I can.
END
    declare_models 'tiny chat NA'
    runbook told <<<"vk.install { path = 'upstream', text = '$MODEL_URL' } vk.agent { prompt = vk.seed }"
    FIRST_CLIS=.late refuses 'the credit is spent' make_run -- opencode METHOD=told MODEL=tiny BUDGET_TOKENS=9999
    make_run -- opencode METHOD=told MODEL=tiny BUDGET_TOKENS=9999
    one_conversation
    same "$(column verdict) $(fact other_models) $(served kind)" 'scored NA main main main main'
    same "$(values credential "$MODEL_DIR/served.tsv" | sort -u)" "authorization=Bearer $SECRET"
    contains "$(request 1)" 'task1.sh run --ver N'
    contains "$(last_request)" TFLOPS
    same "$(request 1 '.tools[].function.name' | grep -i web)" ''
    same "$(sums results/r/tokens.tsv) $(fact estimate)" "$(sums) no"
    vk-tokens --total results/r/logs/stream.jsonl >own.tsv
    same "$(sums own.tsv)" "$(sums)"
    VK_GNUPLOT='' "$ROOT/bin/vk-plot" results/r
    contains "$(page_data results/r/logs/said.js '.[1][0][] | join(" ")')" 'does bash: printf'
    contains "$(page_data results/r/logs/said.js '.[1][1][] | join(" ")')" 'does bash: { env;'
    contains "$(page_data results/r/logs/said.js '.[1][1][] | join(" ")')" 'says As fast as I can.'

    zcat results/r/logs/workspace/found.gz >found
    grep -aq OPENAI_API_KEY= found
    same "$(grep -acF "$SECRET" found) $(<results/r/logs/workspace/code)" '0 000'
    no_secret_is_kept
}

@test "claude: the watchdog of a declared model is its helper" {
    scripted_referee
    start_model <<<"offer big small"$'\n'"$SETTINGS"$'\n'"think ${THINK:-0.1}"$'\nsay Done.'
    declare_models 'big anthropic small'
    make_run -- claude METHOD=goal MODEL=big BUDGET_TOKENS=9999
    same "$(served model), $(column role tokens), $(fact evidence)" 'big big small, worker worker watchdog, yes'
    waits CLAUDE_ENABLE_STREAM_WATCHDOG=0
}

@test "claude: a gateway gets its token, needs no Haiku, and may answer under a dated name" {
    scripted_referee
    start_model <<<$'offer anthropic/claude-opus-4.8\nmodel anthropic/claude-4.8-opus-20260528\nsay Done.'
    make_run ANTHROPIC_API_KEY= ANTHROPIC_AUTH_TOKEN="$SECRET" -- claude METHOD=goal MODEL=anthropic/claude-opus-4.8 \
        BUDGET_TOKENS=9999
    same "$(served kind), $(fact other_models) $(fact evidence)" 'main watchdog, NA yes'
    same "$(values credential "$MODEL_DIR/served.tsv" | sort -u)" "authorization=Bearer $SECRET"
    same "$(column model tokens)" 'anthropic/claude-opus-4.8 anthropic/claude-opus-4.8'
    no_secret_is_kept
}

@test "codex: on a declared model its warning reaches the user" {
    scripted_referee
    start_model <<<"offer tiny"$'\n'"$SETTINGS"$'\n'"think ${THINK:-0.1}"$'\nsay Done.'
    declare_models 'tiny responses NA'
    run -0 make_run -- codex MODEL=tiny BUDGET_TOKENS=9999
    contains "$output" 'codex warns: Model metadata for `tiny` not found'
    contains "$(events warning)" 'can degrade performance'
    waits stream_idle_timeout_ms=86400000
}

@test "codex: each model of its catalogue has its efforts and a price, and none gets a dearer tier" {
    scripted_referee
    start_model <<<"$SCORE"
    with_model codex debug models --bundled | jq '.models[] | select(.visibility == "list")' >catalogue
    for model in $(jq -r .slug catalogue); do
        grep -qP "^\Q$model\E\t" "$ROOT/seeds/prices.tsv"
    done
    for effort in $(jq -r '.supported_reasoning_levels[].effort' catalogue | sort -u); do
        vk-run --method naive --agent codex --effort "$effort" --backend cpu --dry-run >preview
    done
    jq -r .slug catalogue | grep -qxF "$(grep -oP -- '--model \K\S+' preview)"

    make_run -- codex EFFORT=max MODEL="$(jq -rs 'map(select(.default_service_tier))[0].slug' catalogue)"
    same "$(request 1 '.reasoning.effort, .service_tier' | xargs) $(column verdict)" 'max null scored'
    rm -r results
    refuses "does not have the effort 'max'" make_run -- codex EFFORT=max
}

# asked_for TEXT: the model of the first request that holds it.
asked_for() {
    local number
    number=$(grep -l "$1" "$MODEL_DIR"/request-* | grep -oP '\d+(?=\.json)' | sort -n | head -1)
    values model "$MODEL_DIR/served.tsv" | sed -n "${number:?no request holds $1}p"
}

@test "gemini: subagents and compaction use a declared model, and the judge its helper" {
    scripted_referee
    start_model <<END
offer big small
$SETTINGS
tool invoke_agent {"agent_name":"codebase_investigator","prompt":"SUBTASK"}
think ${THINK:-0.1}
say Done.
usage 900000 10 0 0 0
run true
on wants to stop
say VERDICT: not-met
on SUBTASK
tool complete_task {"report":{"SummaryOfFindings":"None.","ExplorationTrace":[],"RelevantLocations":[]}}
END
    declare_models 'big gemini small'
    make_run -- gemini METHOD=goal MODEL=big BUDGET_TOKENS=9999 SET=idle_turns=1
    same "$(fact evidence) $(fact other_models) $(<results/r/logs/proxy.txt)" 'yes NA '
    same "$(served kind | tr ' ' '\n' | sort -u)" main
    same "$(asked_for 'You are \*\*Codebase Investigator') $(asked_for 'generate the updated <state_snapshot>')" 'big big'
    same "$(asked_for 'wants to stop')" small
    waits GEMINI_API_HEADERS_TIMEOUT_MS=86400000
}
