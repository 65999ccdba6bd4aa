# shellcheck shell=bash
try 1 100
try 2 90
rest
try 3 120
