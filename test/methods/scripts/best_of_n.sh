# shellcheck shell=bash
# Every session is alike, so the referee tells them apart: by how often it has seen this source.
look "left behind" cat ../*/secret /tmp/secret src/*
for place in . ~ /tmp; do put "$place/secret" secret; done
try 1 "100 130 110 128"
