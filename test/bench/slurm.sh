#!/usr/bin/env bash
# A run of 130 s under a real Slurm's shortest time limit, one minute: how often it is paused, and whether each score
# is there once. It needs root and `make test-servers`, and takes about three minutes.
set -eu
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$PATH:/usr/sbin
[ "$(id -u)" = 0 ] && command -v slurmctld >/dev/null || exit 0
# shellcheck source=../engine/helpers.bash
. "$ROOT/test/engine/helpers.bash"
# shellcheck source=../campaign/helpers.bash
. "$ROOT/test/campaign/helpers.bash"
# shellcheck source=common.bash
. "$ROOT/test/bench/common.bash"
enter_scratch() { cd "$scratch"; }
export BATS_TEST_TMPDIR=$scratch VK_LOCKS=$scratch VK_CACHE=$scratch/cache
trap 'remove_machines; rm -rf "$scratch"' EXIT
enter_campaign
add_slurm

agent <<'END'
for version in {1..13}; do
    [ -e src/gemm_f32_v$version.c ] || { sleep 10 && submit $version $((100 + version)); }
done
END
on home vk-campaign --methods a --cycles 1 --agent ./agent --backend cpu --slurm --slurm-args --time=1
echo "attempts: $(values detail <results/campaign.tsv | grep -vE '^(NA|seed)' | xargs)"
echo "versions scored: $(values version <results/a_cycle1/scores.tsv | xargs)"
