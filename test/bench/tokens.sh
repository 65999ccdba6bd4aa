#!/usr/bin/env bash
# vk-tokens against jq on a transcript of 500 MB, and alone on one of 5 GB. Needs 5 GB in $TMPDIR.
set -eu
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"
# shellcheck source=transcript.bash
. "$(dirname "$0")/transcript.bash"

# shellcheck disable=SC2016 # jq's variables
TALLY='reduce (inputs | select(.type == "assistant") | .message) as $m ({}; .[$m.id] = ($m.usage |
    [.input_tokens, .output_tokens, .cache_read_input_tokens, .cache_creation_input_tokens])) | [.[]] | transpose | map(add) | @tsv'

# measure NAME MEGABYTES COMMAND...: a row with the medians of three runs.
measure() {
    rm -f "$scratch/times"
    for _ in 1 2 3; do
        /usr/bin/time -a -o "$scratch/times" -f '%e %U %S %M' "${@:3}" >"$scratch/$1.out"
    done
    printf '%s\t%s\t%s\t%s\t%s\n' "$1" "$2" "$(cut -d ' ' -f 1 "$scratch/times" | median)" \
        "$(awk '{ print $2 + $3 }' "$scratch/times" | median)" "$(awk '{ print $4 / 1000 }' "$scratch/times" | median)"
}

file=$scratch/transcript.jsonl
{
    printf 'tool\tmegabytes\tseconds\tcpu_seconds\tpeak_mb\n'
    transcript 500 >"$file"
    measure vk-tokens 500 vk-tokens --total "$file"
    measure jq 500 jq -nr "$TALLY" "$file"
    tail -1 "$scratch/vk-tokens.out" | cut -f 2-5 | cmp - "$scratch/jq.out"
    transcript "${LARGE_MB:-5000}" >"$file"
    measure vk-tokens "${LARGE_MB:-5000}" vk-tokens --total "$file"
} >"$scratch/table"
cat "$scratch/table"
awk 'NR == 2 { wall = $3; cpu = $4 } NR == 3 { printf "times as fast as jq: %.1f (in CPU time %.1f)\n", $3 / wall, $4 / cpu }' "$scratch/table"
