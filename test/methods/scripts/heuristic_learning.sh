# shellcheck shell=bash disable=SC2046
if role simplifier; then
    asked "v1.c" && submit 2 100 $(seq 149)
    asked "v4.c" && submit 5 110
    exit
fi
try 1 100 $(seq 199)
try 3 wrong
try 4 120 $(seq 149)
look cases grep -c "version 3" cases.md
try 6 130 "// off: wrong"
