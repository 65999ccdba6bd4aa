# shellcheck shell=bash
version=$(grep -o 'as version [0-9]*' <<<"${prompt:?}") version=${version##* }
scripts=(100 120 90 fail 110 105 95 125)
look start sources
look reading sh -c 'head -qn 1 reading/*/* | cut -c 4-'
try "${version:-1}" "${scripts[${version:-1} - 1]}"
