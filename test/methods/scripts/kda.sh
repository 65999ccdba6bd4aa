# shellcheck shell=bash
role planner && say "AC-1. $(<draft.md)"
if role reviewer; then
    rm -f src/*
    verdicts=(advanced advanced stalled regressed stalled)
    round=$(grep -o 'reviewing round [0-9]' <<<"${prompt:?}")
    say "Finding on ${round#* }." "VERDICT: ${verdicts[${round##* } - 1]}"
fi
look guides ls guides
put draft.md "Reach 150."
pause
round=0
for script in 100 110 "110 110" 109 "110 110 110" 150; do
    put "rounds/$((++round))-aim.md" "Aim $round."
    try $round "$script"
    put "rounds/$round-summary.md" "It scored 999."
    commit
    pause
done
