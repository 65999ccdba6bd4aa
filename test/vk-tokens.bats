#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

SAMPLES=$ROOT/test/fixtures/transcripts

# total ARGUMENT...: the one row, with blanks for its tabs.
total() {
    vk-tokens --total "$@" | tail -n +2 | tr '\t' ' '
}

# reply SESSION ID INPUT OUTPUT [MODEL]: a line of Claude Code's transcript, dated by its ID, a digit.
reply() {
    printf '{"type":"assistant","sessionId":"%s","timestamp":"2027-01-01T10:00:0%s.000Z","message":{"id":"msg_%s",' "$1" "$2" "$2"
    printf '"model":"%s","usage":{"input_tokens":%s,"output_tokens":%s}}}\n' "${5:-claude-opus-4-8}" "$3" "$4"
}

# totals SESSION INPUT OUTPUT: what Claude Code writes as it exits.
totals() {
    printf '{"type":"cost-state","sessionId":"%s","startTime":1,"modelUsage":' "$1"
    printf '{"claude-opus-4-8":{"inputTokens":%s,"outputTokens":%s}}}\n' "$2" "$3"
}

@test "Claude Code: each reply once, with its subagent, its watchdog and both kinds of cache write" {
    run -0 vk-tokens "$SAMPLES/claude"
    same "$(cut -f 1-9 <<<"$output")" "$(tsv 'time session message model input output cache_read cache_write cost_usd' \
        '1798797602.000 s1 msg_1 claude-opus-4-8 1000 200 0 4000 0.03875000' \
        '1798797603.000 s1 msg_2 claude-opus-4-8 500 100 0 0 0.00500000' \
        '1798797605.000 s1 msg_3 claude-opus-4-8 100 40 4000 0 0.00350000' \
        '1798797605.000 s1 remainder claude-haiku-4-5 2000 20 0 0 0.00210000')"
    same "$(total "$SAMPLES/claude")" '4 3600 360 4000 4000 0.04935000 no api'
}

@test "Codex: the input leaves out the cache, and a reply counts once in both formats" {
    same "$(total "$SAMPLES/codex")" '1 1000 100 2000 0 0.00900000 no api'
    same "$(grep -v token_usage_record "$SAMPLES/codex/rollout.jsonl" | total)" '1 1000 100 2000 0 0.00900000 no api'
    same "$(grep -v task_complete "$SAMPLES/codex/rollout.jsonl" | total)" '1 1000 100 2000 0 0.00900000 yes api'
}

@test "Gemini: the output takes in thinking, and a long prompt has its own price" {
    run -0 vk-tokens "$SAMPLES/gemini"
    same "$(values output | xargs) $(values cost_usd | xargs)" '100 1000 0.00250000 0.76500000'
    contains "$(head -4 "$SAMPLES/gemini/session.jsonl" | total)" yes
}

@test "Gemini: the totals of a resumed session's processes add up, and hold its compaction" {
    for second in 3 4; do
        echo '{"type":"init","session_id":"g1"}'
        printf '{"type":"result","timestamp":"2027-01-01T12:00:0%s.000Z","status":"success","stats":{"models":' $second
        echo '{"gemini-2.5-pro":{"input":160000,"cached":1000,"input_tokens":161000,"total_tokens":161600}}}}'
    done >stream.jsonl
    contains "$(total "$SAMPLES/gemini" stream.jsonl stream.jsonl)" '2 320000 1200 2000 0 '
}

@test "copies, order and stdin change nothing" {
    cp -r "$SAMPLES" copy
    head -2 "$SAMPLES/claude/session.jsonl" >copy/early.jsonl
    expected=$(total "$SAMPLES")
    same "$(total copy "$SAMPLES")" "$expected"
    same "$(total "$SAMPLES"/{gemini,claude/session,codex,claude/session.jsonl})" "$expected"
    same "$(cat "$SAMPLES"/*/*.jsonl "$SAMPLES"/*/*/*/*.jsonl | total)" "$expected"
}

@test "a reply's largest usage stands; notices of errors are no replies" {
    { reply a 1 10 1 && reply a 1 10 7 && reply a 1 0 0 && reply a 2 0 0 '<synthetic>' && totals a 10 7; } >a.jsonl
    same "$(total a.jsonl)" '1 10 7 0 0 0.00022500 no api'
}

@test "a fork inherits its parent's totals, whichever is read first and though both go on" {
    { reply a 1 10 10 && totals a 15 15 && reply a 3 100 100 && totals a 120 120; } >a.jsonl
    { reply b 1 10 10 && reply b 2 1000 1000 && totals b 1017 1017; } >b.jsonl
    contains "$(total a.jsonl b.jsonl)" '3 1122 1122 0 0 0.03366000 no'
    contains "$(total b.jsonl a.jsonl)" '3 1122 1122 0 0 0.03366000 no'
    head -2 b.jsonl >killed.jsonl
    contains "$(total killed.jsonl a.jsonl)" '3 1120 1120 0 0 0.03360000 yes'
}

@test "compaction is counted from its own record, also after a kill" {
    mkdir -p t/a/subagents/model-calls
    reply a 1 10 10 >t/a.jsonl
    cat >t/a/subagents/model-calls/calls.jsonl.record <<'END'
{"type":"attachment","sessionId":"a","uuid":"1","attachment":{"type":"model_call","sent":{"model":"claude-opus-4-8"}}}
{"type":"attachment","sessionId":"a","uuid":"2","attachment":{"type":"model_call","came":{"usage":{"input_tokens":90,"output_tokens":30}}}}
END
    same "$(total t)" '2 100 40 0 0 0.00150000 yes api'
    totals a 100 40 >>t/a.jsonl
    same "$(total t)" '2 100 40 0 0 0.00150000 no api'
}

@test "a kill makes an estimate, also when the session was resumed afterwards" {
    contains "$(reply a 1 10 10 | total)" yes
    contains "$({ reply a 1 10 10 && reply a 2 20 20 && totals a 20 20; } | total)" '2 30 30 0 0 0.00090000 yes'
}

@test "the tail of a cut reply is not counted again, and makes an estimate" {
    { reply a 1 10 10 && reply a 2 10 10 | sed 's/^{/{"isUnmetered":true,/' && totals a 10 10; } >a.jsonl
    same "$(total a.jsonl)" '1 10 10 0 0 0.00030000 yes api'
}

@test "a broken connection makes an estimate, and an HTTP error does not" {
    error='{"type":"system","subtype":"api_error","sessionId":"a","error":'
    run -0 vk-tokens < <(echo "$error{}}" && reply a 1 10 10 && totals a 10 10)
    same "$(values estimate)" yes
    run -0 vk-tokens < <(echo "$error{\"status\":529}}" && reply a 1 10 10 && totals a 10 10)
    same "$(values estimate)" no
}

@test "a subscription's cost is labelled as the list price" {
    { echo '{"type":"api-request-route","credential":"login","sessionId":"a"}' && reply a 1 10 10; } >a.jsonl
    contains "$(total a.jsonl)" list-price
}

@test "an unknown model costs NA, and so does the total; a dated snapshot has its model's price" {
    { reply a 1 10 10 claude-opus-4-8-20270101 && reply a 2 10 10 claude-opus-4-80; } >a.jsonl
    run -0 --separate-stderr vk-tokens a.jsonl
    same "$(values cost_usd | xargs)" '0.00030000 NA'
    contains "$stderr" 'no price for the model claude-opus-4-80'
    same "$(total a.jsonl 2>/dev/null)" '2 20 20 0 0 NA yes api'
}

@test "a study's own prices come first, and a bad list is refused" {
    mkdir seeds
    export VK_SEEDS=$PWD/seeds
    reply a 1 1000000 1000000 mine >a.jsonl
    header='model input output cache_read cache_write_5m cache_write_1h'
    tsv "$header" 'mine 1 2 0.1 NA NA' >seeds/prices.tsv
    contains "$(total a.jsonl)" ' 3.00000000 '
    tsv "$header" 'mine 1 -2 0.1 NA NA' >seeds/prices.tsv
    refuses 'prices.tsv:2: output is negative' vk-tokens a.jsonl
    tsv "$header" 'mine 1 2 0.1 NA NA' 'mine 1 3 0.1 NA NA' >seeds/prices.tsv
    refuses 'prices.tsv:3: a second price for mine' vk-tokens a.jsonl
}

@test "a cut last line is fine; a broken line elsewhere is named, and the rest is still counted" {
    { reply a 1 10 10 && reply a 2 20 20 | head -c 90; } >a.jsonl
    run -0 vk-tokens --total a.jsonl
    same "$(values output)" 10
    contains "$({ reply a 1 10 10 && head -c 100 /dev/zero; } | total)" '1 10 10 '
    { echo && reply a 3 5 5 && totals a 15 15; } >>a.jsonl
    refuses 'a.jsonl:2: this is not JSON' vk-tokens --total a.jsonl
    same "$(values output) $(values estimate)" '15 yes'
}

@test "a count that is no count is a broken line" {
    for count in -1 1.5 '"7"' 1e30; do
        reply a 1 10 "$count" >a.jsonl
        refuses 'a.jsonl:1: a count of tokens' vk-tokens a.jsonl
    done
}

@test "half a surrogate pair, a huge integer and bytes that are not UTF-8 break no line" {
    for value in '"\ud83d"' 100000000000000000000 $'"\xe9"'; do
        line=$(reply a 1 10 10)
        contains "$(printf '{"x":%s,%s\n%s\n' "$value" "${line:1}" "$(totals a 10 10)" | total)" '1 10 10 '
    done
}

@test "a byte order mark, CRLF, blank lines and UTF-16 change nothing" {
    sample=$SAMPLES/claude/session.jsonl
    same "$({ printf '\xef\xbb\xbf' && sed 's/$/\r\n \r/' "$sample"; } | total)" "$(total "$sample")"
    same "$(iconv -f UTF-8 -t UTF-16 "$sample" | total)" "$(total "$sample")"
}

@test "what is no transcript is refused by name" {
    mkdir empty
    echo 'plain words' >words.txt
    echo '{"a":1}' >other.json
    refuses 'missing: No such file' vk-tokens missing
    refuses 'empty: this folder holds no transcript' vk-tokens empty
    refuses 'words.txt:1: this is not JSON' vk-tokens words.txt
    refuses 'other.json: not a transcript' vk-tokens other.json
    same "$(total /dev/null)" '0 0 0 0 0 0.00000000 no api'
}

@test "beside a run's meter the transcripts are not counted, and a meter that never stopped is an estimate" {
    mkdir -p run/logs
    cp -r "$SAMPLES" run/logs/transcripts
    cat >run/logs/meter.jsonl <<'END'
{"type":"meter-start","time":1,"session":"a","login":"key"}
{"type":"meter-reply","time":2,"session":"a","role":"judge","id":"m","model":"gpt-5.5","input":10,"output":1,"whole":false}
{"type":"meter-reply","time":3,"session":"a","role":"judge","id":"m","model":"gpt-5.5","input":10,"output":5,"whole":true}
END
    same "$(total run)" '1 10 5 0 0 0.00020000 yes api'
    echo '{"type":"meter-stop","time":4,"session":"a"}' >>run/logs/meter.jsonl
    same "$(vk-tokens run | tail -1)" "$(tsv '3.000 a m gpt-5.5 10 5 0 0 0.00020000 no api judge')"
}
