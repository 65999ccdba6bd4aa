# shellcheck shell=bash
try 1 100
rest "Direction 1: wider tiles." "**Direction 2**: a deeper pipeline."
try 2 120
