# shellcheck shell=bash
if role supervisor; then
    asked "round 1 of" && say "PARENT: none" "Brief one."
    asked "round 2 of" && say "PARENT: 1" "Brief two."
    asked "round 3 of" && say "**PARENT:** variant 2" "Brief three: $(head -qn 1 variants/2/*)."
    say "STOP: all is tried."
fi
look start sources
look inherited ls lessons.md
if asked "Brief two."; then
    try 2 90
    try 3 80
    put traps.md "The clock drifts."
elif asked "Brief three"; then
    look known grep -c -e "clock drifts" -e "A lesson" known.md
    try 3 130
else
    try 1 100
fi
put lessons.md "A lesson."
