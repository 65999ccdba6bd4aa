# shellcheck shell=bash
look playbook grep -c '^[1-6]\. ' guides/playbook.md
version=0
for script in 100 100.5 102 102.5 101 fail 102.9 "100 100" 150; do
    try $((++version)) "$script"
done
