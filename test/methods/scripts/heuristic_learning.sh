# shellcheck shell=bash disable=SC2046
if role simplifier; then
    asked "v1.c" && submit 2 100 $(seq 149)
    asked "v4.c" && submit 5 110
    exit
fi
# A session that is cut may not hear its last answer, so the prompt says how far the work has come.
asked "Go on." || submit 1 100 $(seq 199)
if ! asked "version 4, 120"; then
    try 3 wrong
    submit 4 120 $(seq 149)
fi
asked "version 4, 120" && report cases grep -c "version 3" cases.md
submit 6 130 "// off: wrong"
