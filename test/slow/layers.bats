#!/usr/bin/env bats
# The check of `make lint` that holds includes to the table in CONTRIBUTING.md.
# shellcheck disable=SC2154
load ../helpers

# including FILE HEADER: checks a file that has just that include.
including() {
    mkdir -p "${1%/*}"
    echo "#include $2" >"$1"
    "$ROOT/test/layers.sh" "$1"
}

@test "a folder may include only what its row names, however the path is spelled" {
    cp "$ROOT/CONTRIBUTING.md" .
    mkdir -p pipeline/{base,launch,score}
    touch pipeline/{base,launch,score}/a.h
    including pipeline/launch/deep/x.c '"base/a.h"'
    including bin/x.c '"score/a.h"'
    including pipeline/base/x.c '<glib.h>'
    for header in '"launch/a.h"' '<launch/a.h>' '"../launch/a.h"' '"base/../launch/a.h"'; do
        run -1 including pipeline/base/x.c "$header"
        contains "$output" "pipeline/base/x.c:1: pipeline/base/ may not use pipeline/launch/a.h"
    done
    run -1 including pipeline/launch/x.h '"score/a.h"'
    run -1 including kernels/x.cu '"../pipeline/base/a.h"'
    run -1 including pipeline/new/x.c '"base/a.h"'
    contains "$output" "no row for pipeline/new/"
}
