#!/usr/bin/env bash
# Fuzzes one harness, and leaves its corpus, its log and what it finds in .build/fuzz/NAME.work/.
# Usage: run.sh NAME CPU_SECONDS
set -u
work=.build/fuzz/$1.work
test/fuzz/seeds.sh "$1" "$work/corpus" || exit

# The parsers compare their input with these words inside GLib and simdjson, where libFuzzer cannot see it.
sed -n 's|^#include "\(.*\)\.h"|pipeline/\1|p' "test/fuzz/$1.c" | xargs dirname | sort -u |
    xargs -I{} grep -rhoE '"[-A-Za-z0-9_.:/=#]{2,40}"' {} | sed 'p; s/\./"\n"/g' | grep -v '^""$' | sort -u >"$work/words"

echo "== $1" >&2
TIMEFORMAT='%0U s user, %0S s system, %0R s wall'
time {
    (
        ulimit -S -t "$2"
        G_SLICE=always-malloc TMPDIR=/dev/shm exec ".build/fuzz/$1" -dict="$work/words" -artifact_prefix="$work/" \
            -max_len=8192 -timeout=20 -print_final_stats=1 "$work/corpus" &>"$work/log"
    )
    status=$?
}
[ $status = 0 ] || { tail -n 60 "$work/log" >&2 && exit 1; }
grep -a '^#[0-9]' "$work/log" | tail -n 1 | grep -o 'cov: .* corp: [^ ]*'
grep -aE '^stat::(number|peak)' "$work/log"
