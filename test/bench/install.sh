#!/usr/bin/env bash
# From the last commit to a finished run, as a user who is not root and with the sources deleted before the run: from
# the tarball and from a clone under a path with a space, and with micromamba from the conda environment. Prints the
# seconds of each step. WAYS="tarball clone conda" picks; the last one downloads about 1 GB, so it is not the default.
set -eu
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=common.bash
. "$ROOT/test/bench/common.bash"
[ -e "$ROOT/.git" ] || exit 0
cd "$scratch"
git -c safe.directory='*' clone -q "file://$ROOT" origin
change=()
if [ "$(id -u)" = 0 ]; then
    change=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    chown -R 65534 .
fi

as_user() {
    "${change[@]}" env -i HOME="$scratch" VK_WORK="$scratch/w" PATH="${conda:+$conda/bin:}/usr/bin:/bin" \
        ${conda:+"CONDA_PREFIX=$conda"} ${CUDA_HOME:+"CUDA_HOME=$CUDA_HOME"} "$@"
}

for from in ${WAYS:-tarball clone}; do
    conda='' prefix="$scratch/$from tools"
    as_user mkdir "$from source" "$from study"
    if [ "$from" = tarball ]; then
        as_user tar -xf "origin/$(as_user make -s -C origin dist)" -C "$from source" --strip-components 1
    else
        as_user git clone -q "file://$scratch/origin" "$from source"
    fi
    if [ "$from" = conda ]; then
        micromamba create -qy --always-copy -p "$scratch/env" -f "$from source/pipeline/install/environment.yml" >&2
        conda=$scratch/env
    fi
    built=$(seconds log as_user make -sj "$(nproc)" -C "$from source" install PREFIX="$prefix" 2> >(grep -v '^  [A-Z]* ' >&2))
    rm -rf "$from source"
    ran=$(seconds log as_user env -C "$from study" "$prefix/bin/vibekernel" run METHOD=naive CYCLE=2 2>messages)
    results="$from study/results/naive_cycle2"
    if [ "$(values state <"$results/run.tsv")" != finished ] || [ ! -s "$results/curve.png" ]; then
        tail -n 20 messages >&2
        exit 1
    fi
    echo "$from: built and installed in $built s; $(values scores <"$results/run.tsv") scores in $ran s;" \
        "$(values vs_vendor <"$results/final.tsv" | head -1) of the vendor's library; $(values compiler <"$results/run.tsv")"
done
