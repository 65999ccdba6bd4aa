# shellcheck shell=bash
if role judge; then
    asked "best so far is version 3" && say "Nothing is left." "**VERDICT: met**"
    say "The peak is far off: $(grep -o 'Turn [0-9]' <<<"${prompt:?}"), $(ls -A)." "VERDICT: not-met"
fi
try 1 100
rest "Turn 1 is over."
try 2 110
rest "Turn 2 is over."
try 3 120
