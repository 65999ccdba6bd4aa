#!/usr/bin/env bash
# vk-score on a million rows, against mawk applying the same rule to the same columns.
set -eu
export LC_ALL=C
source test/bench/common.bash

vk-gemm kernels/cpu/best.c | vk-checklib | mawk 'BEGIN { FS = OFS = "\t"; srand(1) } NR == 1 { print; next } {
    for (i = 0; i < 1000000; i++) {
        $12 = i % 10 ? "ok" : "wrong"; $11 = i % 17 ? 100 : 20; $14 = 0.2 * rand() + 0.01; $16 = i % 5 ? 3e-7 : 4e-4
        print
    }
}' >"$scratch/rows"

cat >"$scratch/rule.awk" <<'END'
BEGIN { FS = OFS = "\t" }
NR == 1 { print $0, "verdict", "reason", "tier", "pct_ceiling", "best"; next }
{
    tier = $12 != "ok" ? "NA" : $16 <= 1e-5 ? "fp32-acc" : $16 <= 6e-4 ? "relaxed" : $16 <= 1.2e-2 ? "fp16-acc" : "NA"
    reason = "NA"
    if ($24 == "no") { verdict = "invalid"; reason = $25 }
    else if ($12 != "ok") { verdict = $12 == "wrong" || $12 == "invalid" ? $12 : "failed"; reason = $12 ": " $19 }
    else if ($14 <= 0 || $13 <= 0 || $14 > 1.5 * $18) { verdict = "invalid"; reason = "impossible" }
    else if (tier == "NA") { verdict = "wrong"; reason = "no tier" }
    else if ($7 != 512 || $8 != 512 || $9 != 512 || $10 != 10 || $11 != 100 || $21 == "yes") {
        verdict = "off-rubric"; reason = $10 " warm-up and " $11 " timed calls"
    } else {
        verdict = $24 == "yes" ? "scored" : "unchecked"
        if (verdict == "scored" && $14 + 0 > best[tier] + 0) best[tier] = $14
    }
    print $0, verdict, reason, tier, sprintf("%.1f", 100 * $14 / $18), best[tier] == "" ? "NA" : best[tier]
}
END

cmp <(vk-score "$scratch/rows" | cut -f 26,28,30) <(mawk -f "$scratch/rule.awk" "$scratch/rows" | cut -f 26,28,30)
ours=$(for _ in 1 2 3; do seconds /dev/null vk-score "$scratch/rows"; done | median)
theirs=$(for _ in 1 2 3; do seconds /dev/null mawk -f "$scratch/rule.awk" "$scratch/rows"; done | median)
memory=$(command time -f %M vk-score "$scratch/rows" 2>&1 >/dev/null)
awk "BEGIN { printf \"vk-score $ours s in $memory KiB, mawk $theirs s: %.2f times as fast\n\", $theirs / $ours }"
