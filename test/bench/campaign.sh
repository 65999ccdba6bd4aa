#!/usr/bin/env bash
# The campaign's own cost for each run: 200 short runs (one score by a scripted referee) in a campaign on one device,
# less the same 200 from a plain loop of vk-run. The report is left out of both. As root with sshd, also 40 over ssh.
set -eu
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../engine/helpers.bash
. "$ROOT/test/engine/helpers.bash"
# shellcheck source=../campaign/helpers.bash
. "$ROOT/test/campaign/helpers.bash"
# shellcheck source=common.bash
. "$ROOT/test/bench/common.bash"
enter_scratch() { cd "$scratch"; }
export BATS_TEST_TMPDIR=$scratch VK_LOCKS=$scratch VK_CACHE=$scratch/cache
enter_campaign

loop() {
    for cycle in {1..100}; do
        for method in a b; do vk-run --method $method --cycle "$cycle" --agent ./agent --results plain; done
    done
}

# tell WHAT RUNS FOLDER SECONDS
tell() {
    [ "$(vk-status "$3" | grep -c finished)" = "$2" ]
    awk "BEGIN { printf \"$1: $2 runs in %.1f s; %.3f s a run, of which the campaign's own %.3f s\n\", $4, $4 / $2,
        $4 / $2 - $plain / 200 }"
}

plain=$(seconds log loop 2>/dev/null)
tell "plain loop" 200 plain "$plain"
tell campaign 200 results "$(seconds log campaign --methods 'a b' --cycles 100 2>/dev/null)"
echo "seconds to find that nothing is missing: $(seconds log campaign --methods 'a b' --cycles 100 2>/dev/null)"

PATH=$PATH:/usr/sbin
[ "$(id -u)" = 0 ] && command -v sshd >/dev/null || exit 0
trap 'remove_machines; rm -rf "$scratch"' EXIT
add_host alpha
tell "over ssh" 40 far "$(seconds log on home vk-campaign --methods 'a b' --cycles 20 --agent ./agent --results far \
    --hosts alpha --ssh "$SSH" 2>/dev/null)"
