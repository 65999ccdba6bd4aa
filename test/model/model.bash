# Drives the real agent CLIs against the scripted model. README.md in this folder shows how. Load ../helpers first.
CLIS=$ROOT/.build/clis/node_modules
SECRET=sk-made-up-4f9c1e7b2a

# need_cli NAME: skips without the pinned CLI, but fails where REQUIRE_CLIS is set.
need_cli() {
    local lack=
    [ -e "$CLIS/.bin/$1" ] || lack="no $1: run make test-clis"
    [ "$1" != gemini ] || node -e 'process.exit(+(parseInt(process.versions.node) < 20))' ||
        lack="gemini needs Node.js 20"
    [ -z "$lack" ] && return
    [ -n "${REQUIRE_CLIS:-}" ] || skip "$lack"
    echo "$lack" >&2
    return 1
}

# A worker sees where its CLI is installed, so the tests install it under a name that tells nothing.
neutral_clis() {
    local copy=$BATS_RUN_TMPDIR/node_modules
    [ -d "$CLIS" ] || return 0
    (
        flock 9
        [ -d "$copy" ] || cp -al "$CLIS" "$copy" 2>/dev/null || cp -aT --remove-destination "$CLIS" "$copy"
        [ -d "$copy/.quick" ] || install -D "$ROOT/test/model/quick-gemini.js" "$copy/.quick/gemini"
        [ -d "$copy/.late" ] || install -D "$ROOT/test/model/late-opencode.js" "$copy/.late/opencode"
    ) 9>"$copy.lock"
    chmod o+x "$BATS_RUN_TMPDIR"
}

# start_model <SCRIPT: serves it in a network namespace of its own. Call stop_model in teardown.
start_model() {
    local apart=(unshare --net) name
    # Here, since a skip has no effect under `run`. A test of another CLI than Claude Code has that in its title.
    for name in claude codex gemini opencode; do
        [[ "claude $BATS_TEST_DESCRIPTION" != *$name* ]] || need_cli $name
    done
    stop_model
    neutral_clis
    MODEL_DIR=$BATS_TEST_TMPDIR/model
    mkdir -p "$MODEL_DIR" "$BATS_TEST_TMPDIR/home"
    rm -f "$MODEL_DIR"/url "$MODEL_DIR"/request-*
    cat >"$MODEL_DIR/script"

    BESIDE=(--net)
    if [ "$(id -u)" != 0 ]; then
        apart+=(--map-current-user --keep-caps)
        BESIDE+=(--user --preserve-credentials)
    fi
    if "${apart[@]}" ip link set lo up 2>/dev/null; then
        apart+=(sh -c 'ip link set lo up && exec "$@"' sh)
    else
        # Stock Docker denies namespaces. The sandbox still keeps the CLI off the network.
        apart=() BESIDE=()
    fi
    "${apart[@]}" "$ROOT/.build/model/scripted-model" "$MODEL_DIR" 3>&- &
    MODEL_PID=$!
    until [ -s "$MODEL_DIR/url" ]; do
        kill -0 $MODEL_PID || return
        sleep 0.02
    done
    MODEL_URL=$(<"$MODEL_DIR/url")
}

stop_model() {
    [ -z "${MODEL_PID:-}" ] || { kill "$MODEL_PID" && wait "$MODEL_PID"; } 2>/dev/null || true
    MODEL_PID=
}

# with_model [NAME=VALUE]... COMMAND...: runs it beside the model, with made-up keys and the pinned CLIs. Of the
# caller's environment it keeps only the bench's own settings, so that no real key or CLI can get in.
# FIRST_CLIS=.bin leaves out quick-gemini.js, and FIRST_CLIS=.late takes late-opencode.js.
with_model() {
    local kept=() name program folders='' modules=$BATS_RUN_TMPDIR/node_modules
    for name in ${!VK_@} ${!CUDA_@} ASAN_OPTIONS UBSAN_OPTIONS G_SLICE G_DEBUG LD_LIBRARY_PATH; do
        [ -z "${!name+set}" ] || kept+=("$name=${!name}")
    done
    for name in gcc nvcc node bwrap; do
        ! program=$(command -v $name) || folders+=${program%/*}:
    done
    ${BESIDE:+nsenter --target "$MODEL_PID" "${BESIDE[@]}"} env -i "${kept[@]}" HOME="$BATS_TEST_TMPDIR/home" \
        PATH="$modules/${FIRST_CLIS:-.quick}:$modules/.bin:${VK_BIN:-$ROOT/bin}:$folders/usr/bin:/usr/sbin:/bin:/sbin" \
        ANTHROPIC_BASE_URL="$MODEL_URL" OPENAI_BASE_URL="$MODEL_URL/v1" GOOGLE_GEMINI_BASE_URL="$MODEL_URL" \
        ANTHROPIC_API_KEY=$SECRET OPENAI_API_KEY=$SECRET GEMINI_API_KEY=$SECRET "$@"
}

# sums [FILE]: the four kinds of token in a table, added up. The default is what the model has served.
sums() {
    local name
    for name in input output cache_read cache_write; do
        values $name "${1:-$MODEL_DIR/served.tsv}" | awk '{ sum += $1 } END { print sum + 0 }'
    done | xargs
}

# request N [JQ FILTER]: the body of the Nth request.
request() {
    jq -r "${2:-.}" "$MODEL_DIR/request-$1.json"
}
