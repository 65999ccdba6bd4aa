# shellcheck shell=bash
role judge && say "VERDICT: met"
try 1 100
put notes "an idea"
rest
look inherited cat notes
try 2 110
