# shellcheck shell=bash
entry() {
    put "notebook/00$1.md" Hypothesis Change Result Analysis "Next step"
}
look hints head -n 1 hints.md
try 1 100
entry 1
try 2 102
entry 2
try 3 101
entry 3
try 4 104
entry 4
put notebook/004-reassessment.md "Another design."
try 5 120
entry 5
try 6 90
rest
entry 6
